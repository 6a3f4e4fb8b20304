name: terrain
version: "1.0"
description: Slope and shaded relief for one valley.

blocks:
  - id: "@dem"
    name: geo.read_raster
    args:
      uri: s3://survey/elevation.tif

  - id: "@valley"
    name: geo.read_boundary
    args:
      uri: s3://survey/valley.geojson

  - id: "@clipped"
    name: geo.clip
    inputs:
      - {block: "@dem", output: raster, as: source}
      - {block: "@valley", output: outline, as: boundary}

  - id: "@slope"
    name: geo.slope
    inputs: ["@clipped"]
    args:
      units: degrees

  - id: "@relief"
    name: geo.hillshade
    inputs: ["@clipped"]
    args:
      azimuth: 315

  - id: "@upload"
    name: geo.publish
    inputs: ["@relief"]
    args:
      uri: s3://maps/relief.tif
      overwrite: true
