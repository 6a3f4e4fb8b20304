name: climate-tiles
version: "1.0"
blocks:
  - {id: "@aoi", name: data.read, args: {uri: "file://data/aoi.geojson", format: ""}}
  - {id: "@lakes", name: data.read, args: {uri: "gs://geo/lakes.shp", format: ""}}
  - id: "@tiles"
    name: data.usgs_3dep
    inputs: ["@aoi"]
    args: {resolution: 10}
  - {id: "@each", name: base.map_files, inputs: ["@tiles"]}
  - {id: "@rough", name: gdal.tri, inputs: ["@each"], args: {algorithm: riley}}
  - {id: "@mosaic", name: gdal.merge, inputs: ["@rough"], args: {resampling: mean}}
  - id: "@web"
    name: gdal.tile
    inputs: ["@mosaic"]
    args: {zoom: 12, resampling: nearest}
  - id: "@rain"
    name: data.prism
    args: {variable: ppt, start: 2020-01-01, end: 2020-12-31, cadence: month}
  - id: "@tracts"
    name: data.census_tiger
    args: {year: "2020", layer: tract, state: 23}
  - {id: "@tract_info", name: gdal.vector_info, inputs: ["@tracts"]}
  - id: "@land"
    name: gdal.vector_difference
    inputs: [{block: "@aoi", output: file, as: a}, {block: "@lakes", output: file, as: b}]
  - id: "@outside"
    name: gdal.vector_difference
    inputs: [{block: "@aoi", output: file, as: b}, {block: "@lakes", output: file, as: a}]
  - id: "@mask"
    name: gdal.rasterize
    inputs: [{block: "@land", output: vectors}, {block: "@mosaic", output: raster}]
  - {id: "@keep", name: data.write_collection, inputs: ["@rain"], args: {uri: "s3://geo/rain/"}}
