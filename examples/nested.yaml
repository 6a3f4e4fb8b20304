name: nested
version: "1.0"
description: Shade every tile of every scene, then put it all back together.

blocks:
  - id: "@scenes"
    name: geo.list_scenes
    args:
      uri: s3://survey/scenes/
      year: 2024

  - id: "@each_scene"
    name: geo.each
    inputs: ["@scenes"]

  - id: "@tiles"
    name: geo.tile
    inputs: ["@each_scene"]
    args:
      size: 4096

  - id: "@each_tile"
    name: geo.each
    inputs: ["@tiles"]

  - id: "@relief"
    name: geo.hillshade
    inputs: ["@each_tile"]
    args:
      azimuth: 270

  - id: "@scene"
    name: geo.mosaic
    inputs: ["@relief"]

  - id: "@mosaic"
    name: geo.mosaic
    inputs: ["@scene"]
