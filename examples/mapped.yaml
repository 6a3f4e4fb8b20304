name: mapped
version: "1.0"
description: Slope of a large raster, one tile at a time.

blocks:
  - id: "@dem"
    name: geo.read_raster
    args:
      uri: s3://survey/elevation.tif

  - id: "@tiles"
    name: geo.tile
    inputs: ["@dem"]
    args:
      size: 512

  - id: "@each_tile"
    name: geo.each
    inputs: ["@tiles"]

  - id: "@slope"
    name: geo.slope
    inputs: ["@each_tile"]
    args:
      units: percent

  - id: "@mosaic"
    name: geo.mosaic
    inputs: ["@slope"]
