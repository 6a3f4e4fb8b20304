name: broken
version: "1.0"
description: Three mistakes. Spade reports the first alone, and never the last.

blocks:
  - id: "@dem"
    name: geo.read_raster
    args:
      uri: s3://survey/elevation.tif

  - id: "@valley"
    name: geo.read_boundary
    args:
      uri: s3://survey/valley.geojson

  - id: "@relief"
    name: geo.hillshade
    inputs: ["@cliped"]
    args:
      azimuth: 315

  - id: "@slope"
    name: geo.slope
    inputs: ["@clipped"]
    args:
      unit: degrees

  - id: "@clipped"
    name: geo.clip
    inputs:
      - {block: "@dem", output: raster}
      - {block: "@valley", output: outline}
