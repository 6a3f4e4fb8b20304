# The block types that the rules' examples use. Any *.blocks.yaml among rule files adds to them.
spade_logic_snapshot: 1
block_types:
  demo.file:   {outputs: {out: {type: file}}}
  demo.files:  {outputs: {out: {type: collection}}}
  demo.folder: {outputs: {out: {type: directory}}}
  demo.json:   {outputs: {out: {type: json}}}
  demo.pair:   {outputs: {second: {type: file}, first: {type: file}}}
  demo.bundle: {outputs: {data: {type: file}, report: {type: json}, tree: {type: directory}}}
  demo.twins:
    outputs: {a: {type: file}, b: {type: file}, c: {type: directory}, d: {type: directory}}
  demo.step:   {version: "1.0.0", inputs: {src: {type: file}}, outputs: {out: {type: file}}}
  demo.walk:   {inputs: {tree: {type: directory}}, outputs: {out: {type: file}}}
  demo.merge:  {inputs: {parts: {type: collection}}, outputs: {out: {type: file}}}
  demo.join:
    inputs: {a: {type: file}, b: {type: file}}
    outputs: {out: {type: file}}
  demo.triple:
    inputs: {c: {type: file}, a: {type: file}, b: {type: file}}
    outputs: {out: {type: file}}
  demo.pack:
    inputs: {src: {type: file}, tree: {type: directory}}
    outputs: {out: {type: file}}
  demo.tuned:
    inputs:
      size: {type: number, description: Cells along one edge.}
      label: {type: string}
      fast: {type: boolean}
    outputs: {out: {type: file}}
  demo.fetch: {network: true, inputs: {uri: {type: string}}, outputs: {out: {type: file}}}
  demo.old: {version: "0.9.0", other_versions: ["0.10.0", "0.8.0"], outputs: {out: {type: file}}}
  demo.new: {version: "0.9.0", other_versions: ["0.8.0"], outputs: {out: {type: file}}}

  demo.range:  {kind: map, outputs: {each: {type: expansion}}}
  demo.map:    {kind: map, inputs: {items: {type: collection}}, outputs: {each: {type: expansion}}}
  demo.split:  {kind: map, inputs: {src: {type: file}}, outputs: {each: {type: expansion}}}
  demo.reduce: {kind: reduce, inputs: {items: {type: collection}}, outputs: {out: {type: file}}}
  demo.bad_map:    {kind: map, outputs: {out: {type: file}}}
  demo.bad_reduce: {kind: reduce, inputs: {src: {type: file}}, outputs: {out: {type: file}}}

  demo.raster: {outputs: {out: {type: file, format: GeoTIFF}}}
  demo.vector: {outputs: {out: {type: file, format: GeoJSON}}}
  demo.stats:  {inputs: {table: {type: file, format: CSV}}}
  demo.load:   {inputs: {table: {type: file, format: Parquet}}}
  demo.parquet_to_csv:
    inputs: {table: {type: file, format: Parquet}}
    outputs: {out: {type: file, format: CSV}}
  demo.summarise:
    inputs: {table: {type: file, format: Parquet}}
    outputs: {out: {type: file, format: CSV}}
  demo.mosaic:
    kind: reduce
    inputs: {tiles: {type: collection, format: GeoTIFF}}
    outputs: {out: {type: file, format: GeoTIFF}}
  demo.tiles:
    kind: map
    inputs: {src: {type: file}}
    outputs: {each: {type: expansion, format: CSV}}
  demo.clip:
    inputs: {source: {type: file, format: GeoTIFF}, boundary: {type: file, format: GeoJSON}}
  demo.paint:
    inputs: {source: {type: file, format: GeoTIFF}, palette: {type: file}}
  demo.stamp:
    inputs: {mark: {type: file}, image: {type: file, format: GeoTIFF}}
  demo.diff:
    inputs: {old: {type: file, format: GeoTIFF}, new: {type: file, format: GeoTIFF}}

  # Stand-ins for the types and collections that rules mention by name.
  data.read:            {inputs: {format: {type: string}}, outputs: {out: {type: file}}}
  data.read_collection: {inputs: {format: {type: string}}, outputs: {out: {type: collection}}}
  data.write:           {inputs: {file: {type: file}}, outputs: {out: {type: file}}}
  base.reduce_collection:
    kind: reduce
    inputs: {items: {type: collection}}
    outputs: {out: {type: collection}}
  base.table:  {inputs: {table: {type: file, format: Parquet}}}
  gdal.raster: {inputs: {source: {type: file, format: GeoTIFF}}}
  gdal.vector: {inputs: {source: {type: file, format: GeoJSON}}}
  gdal.points: {inputs: {source: {type: file, format: CSV}}}
  gdal.convert:
    inputs: {output_format: {type: string}}
    outputs: {out: {type: file, format: GeoTIFF}, log: {type: json}}
