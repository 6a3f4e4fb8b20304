# Block types for the examples of the rules about data. trait-examples.dl has their facts.
spade_logic_snapshot: 1
block_types:
  known.warp:
    inputs:
      source: {type: file}
      target_crs: {type: string}
      resolution: {type: number}
      resampling: {type: string}
    outputs: {raster: {type: file}}
  known.translate:
    inputs:
      source: {type: file}
      output_format: {type: string}
      cell_type: {type: string}
      width: {type: number}
      stretch: {type: boolean}
    outputs: {raster: {type: file}}
  known.shade:
    inputs: {source: {type: file}, scale: {type: number}, z_factor: {type: number}}
    outputs: {raster: {type: file}}
  known.calc:
    inputs:
      source: {type: file}
      formula: {type: string}
      cell_type: {type: string}
      nodata: {type: number}
    outputs: {raster: {type: file}}
  known.probe:
    inputs:
      source: {type: file}
      x: {type: number}
      y: {type: number}
      band: {type: number}
      by: {type: string}
  known.trace: {inputs: {source: {type: file}}, outputs: {vectors: {type: file}}}
  known.burn:
    inputs: {source: {type: file}, vectors: {type: file}}
    outputs: {raster: {type: file}}
  known.publish: {inputs: {source: {type: file}, profile: {type: string}}}
  known.stretch:
    inputs:
      low: {type: number}
      high: {type: number}
      from: {type: number}
      to: {type: number}
      method: {type: string}
  known.open: {version: "1", inputs: {source: {type: file, format: GeoTIFF}}}
  known.gather:
    version: "1"
    inputs: {parts: {type: collection}}
    outputs: {out: {type: collection}}
  known.plain:
    inputs: {source: {type: file}, vectors: {type: file}}
    outputs: {vectors: {type: file}}
