name: watershed-terrain
version: "1.0"
blocks:
  - id: "@dem"
    name: data.read
    args:
      uri: s3://survey/dem.tif
  - id: "@basin"
    name: data.read
    args:
      uri: data/basin.geojson
      format: GeoJSON
  - id: "@utm"
    name: gdal.warp
    inputs: ["@dem"]
    args:
      target_crs: 32619
      resampling: bilnear
  - id: "@clip"
    name: gdal.clip_raster_by_vector
    inputs: ["@utm", "@basin"]
    args:
      crop_to_cutline: yes
      all_touched: no
  - id: "@fill"
    name: gdal.fill_nodata
    inputs: ["@clip.raster"]
    args:
      max_distance: 1e6
  - id: "@slope"
    name: gdal.slope
    inputs:
      - block: "@fill"
        output: result
    args:
      slope_format: degrees
  - id: "@shade"
    name: gdal.hillshade
    inputs: ["@fill"]
    args:
      multidirectional: true
      altitud: 30
  - id: "@steep"
    name: gdal.calc
    inputs: ["@slope"]
    args:
      expression: "(A > 30) * 1"
      output_type: uint8
  - id: "@clean"
    name: gdal.sieve
    inputs: ["@steep"]
    args: {threshold: "8", connectedness: 8}
  - id: "@zones"
    name: gdal.polygonize
    inputs: ["@clean"]
  - id: "@cog"
    name: gdal.translate
    inputs: ["@shade"]
    args: {output_format: GeoTIFF}
  - id: "@save_zones"
    name: data.write
    inputs: ["@zones"]
    args: {uri: "s3://survey/out/zones.geojson", overwrite: yes}
  - id: "@save_shade"
    name: data.write
    inputs: ["@cog"]
    args: {uri: "s3://survey/out/shade.tif"}
