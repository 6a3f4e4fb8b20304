id: geo.clip
version: 1.0.0
kind: standard
network: false
description: Keep the part of a raster inside an outline.
entrypoint: handler
inputs:
  source:
    type: file
    format: GeoTIFF
    description: The raster to cut.
  boundary:
    type: file
    format: GeoJSON
    description: The outline to cut along.
outputs:
  raster:
    type: file
    format: GeoTIFF
