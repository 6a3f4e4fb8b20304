id: geo.tile
version: 1.0.0
kind: standard
network: false
description: Cut a raster into square tiles.
entrypoint: handler
inputs:
  source:
    type: file
    format: GeoTIFF
    description: The raster to cut.
  size:
    type: number
    description: Cells along one edge of a tile.
outputs:
  tiles:
    type: collection
    format: GeoTIFF
