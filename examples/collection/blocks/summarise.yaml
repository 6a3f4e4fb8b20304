id: geo.summarise
version: 1.0.0
kind: standard
network: false
description: Tabulate the values of a raster.
entrypoint: handler
inputs:
  source:
    type: file
    format: GeoTIFF
    description: The raster to describe.
outputs:
  table:
    type: file
    format: CSV
  report:
    type: json
