id: geo.read_raster
version: 1.0.0
kind: standard
network: true
description: Download one raster.
entrypoint: handler
inputs:
  uri:
    type: string
    description: Where the raster is stored.
outputs:
  raster:
    type: file
    format: GeoTIFF
