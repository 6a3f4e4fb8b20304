# Block types for the examples of the rules that rest on knowledge. examples.dl has their facts.
spade_logic_snapshot: 1
block_types:
  known.read:   {inputs: {uri: {type: string}, label: {type: string}}, outputs: {out: {type: file}}}
  known.glob:   {inputs: {uri: {type: string}}, outputs: {out: {type: collection}}}
  known.write:  {inputs: {file: {type: file}, uri: {type: string}}, outputs: {log: {type: json}}}
  known.dump:
    inputs: {files: {type: collection}, uri: {type: string}}
    outputs: {log: {type: json}}
  known.update: {inputs: {uri: {type: string}}}
  known.upload: {network: true, inputs: {file: {type: file}}, outputs: {link: {type: file}}}
  known.notify: {network: true, outputs: {log: {type: json}}}
  known.table:
    inputs: {table: {type: file}, separator: {type: string}}
    outputs: {out: {type: file}}
  known.parse:  {inputs: {table: {type: file}, separator: {type: string}}}
  known.count:
    kind: map
    inputs: {start: {type: number}, end: {type: number}, step: {type: number}}
    outputs: {each: {type: expansion}}
  known.list:
    kind: map
    inputs: {values: {type: string}, note: {type: string}}
    outputs: {each: {type: expansion}}
  known.pair_map:
    kind: map
    inputs: {a: {type: file}, b: {type: file}}
    outputs: {each: {type: expansion}}
  known.two:
    outputs: {outline: {type: file, format: GeoJSON}, image: {type: file, format: GeoTIFF}}
  known.shapes: {outputs: {one: {type: file, format: Shapefile}}}
  known.export:
    inputs: {output_format: {type: string}}
    outputs: {out: {type: directory}}
  known.blend:
    inputs:
      top: {type: file, format: GeoTIFF}
      base: {type: file, format: GeoJSON}
      parts: {type: collection, format: GeoTIFF}
  known.paint: {inputs: {source: {type: file, format: GeoTIFF}, palette: {type: file}}}
  known.pick:
    inputs:
      strict: {type: string}
      loose: {type: string}
      short: {type: string}
      alike: {type: string}
      code: {type: string}
      count: {type: number}
  known.forms:
    inputs:
      text: {type: string}
      names: {type: string, description: Comma-separated columns.}
      tab: {type: string}
      edges: {type: string}
      crs: {type: string}
      region: {type: string}
      formulas: {type: string}
      several: {type: string}
      scalars: {type: string}
      totals: {type: string}
      free: {type: string}
  known.numbers:
    inputs:
      whole: {type: number}
      share: {type: number}
      size: {type: number, description: Cells along one edge.}
      lenient: {type: number}
      nonzero: {type: number}
      name: {type: string}
  known.r: {inputs: {mean: {type: number}}}
  known.rust: {inputs: {mean: {type: number}}}
  known.switches:
    inputs: {truthy: {type: boolean}, lazy: {type: boolean}, plain: {type: boolean}}
  known.pairs:
    inputs:
      mode: {type: string}
      key: {type: string}
      angle: {type: number}
      fill: {type: string}
      low: {type: number}
      high: {type: number}
      first: {type: string}
      last: {type: string}
      edges: {type: string}
      labels: {type: string}
  known.signed:
    version: "1"
    network: true
    inputs:
      method: {type: string, description: "One of slow, slower."}
      mine: {type: string}
      dropped: {type: string}
      free: {type: string, description: "One of this, that (default)."}
      scale: {type: number}
      limit: {type: number}
    outputs: {log: {type: json}}
  known.stale:
    version: "2"
    inputs: {method: {type: string}}
  known.bumped:
    version: "2"
    inputs: {method: {type: string}, size: {type: number}}
  known.revised:
    version: "2"
    inputs: {method: {type: string}, shape: {type: string, description: "Now any shape."}}
    outputs: {log: {type: json}}
  known.rewired:
    version: "2"
    inputs: {method: {type: string}}
    outputs: {log: {type: file}}
  known.described:
    inputs:
      method: {type: string, description: "One of fast, exact. Defaults to auto."}
      shape: {type: string, description: "One of round, square (default)."}
      extra: {type: string, description: "Either a or b. Empty (default) skips it."}
      angle: {type: number, description: "In degrees (default 315)."}
      limit: {type: number, description: "Leave unset to skip."}
