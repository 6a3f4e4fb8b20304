id: geo.slope
version: 1.0.0
kind: standard
network: false
description: Work out the steepness of each cell.
entrypoint: handler
inputs:
  source:
    type: file
    format: GeoTIFF
    description: Elevations.
  units:
    type: string
    description: Either degrees or percent.
outputs:
  raster:
    type: file
    format: GeoTIFF
