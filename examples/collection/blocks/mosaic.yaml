id: geo.mosaic
version: 1.0.0
kind: reduce
network: false
description: Join rasters into one.
entrypoint: handler
inputs:
  parts:
    type: collection
    format: GeoTIFF
    description: The rasters to join.
outputs:
  raster:
    type: file
    format: GeoTIFF
