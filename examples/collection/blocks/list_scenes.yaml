id: geo.list_scenes
version: 1.0.0
kind: standard
network: true
description: Download every scene of one year.
entrypoint: handler
inputs:
  uri:
    type: string
    description: The folder that holds the scenes.
  year:
    type: number
    description: The year in which they were taken.
outputs:
  scenes:
    type: collection
    format: GeoTIFF
