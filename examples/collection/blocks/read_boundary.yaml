id: geo.read_boundary
version: 1.0.0
kind: standard
network: true
description: Download the outline of an area.
entrypoint: handler
inputs:
  uri:
    type: string
    description: Where the outline is stored.
outputs:
  outline:
    type: file
    format: GeoJSON
