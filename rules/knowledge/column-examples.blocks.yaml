# Block types for the examples of the rules about columns. column-examples.dl has their facts.
spade_logic_snapshot: 1
block_types:
  table.estimate:
    inputs: {group_by: {type: string}}
    outputs: {estimates: {type: file}}
  table.report:
    inputs: {rselected: {type: string}, cselected: {type: string}, pselected: {type: string}}
    outputs: {estimates: {type: file}}
  table.census:
    inputs: {table: {type: string}, variables: {type: string}}
    outputs: {table: {type: file}}
  table.select:
    inputs: {table: {type: file}, columns: {type: string}, mode: {type: string}}
    outputs: {result: {type: file}}
  table.filter:
    inputs: {table: {type: file}, expression: {type: string}}
    outputs: {result: {type: file}}
  table.mutate:
    inputs: {table: {type: file}, expressions: {type: string}}
    outputs: {result: {type: file}}
  table.group:
    inputs: {table: {type: file}, group_by: {type: string}, aggregations: {type: string}}
    outputs: {result: {type: file}}
  table.join:
    inputs: {left: {type: file}, right: {type: file}, "on": {type: string}, how: {type: string}}
    outputs: {result: {type: file}}
  table.pivot:
    inputs:
      table: {type: file}
      direction: {type: string}
      id_columns: {type: string}
      names_from: {type: string}
      values_from: {type: string}
    outputs: {result: {type: file}}
  table.parse:
    inputs: {table: {type: file}, has_header: {type: boolean}}
    outputs: {result: {type: file}}
  table.summary:
    inputs: {data: {type: file}, columns: {type: string}}
    outputs: {result: {type: json}}
  table.test:
    inputs: {data: {type: file}, value_column: {type: string}, group_column: {type: string}}
    outputs: {result: {type: json}}
  table.histogram:
    inputs: {labels: {type: string}}
    outputs: {table: {type: file}}
  table.project:
    inputs: {points: {type: file}, x_field: {type: string}, y_field: {type: string}}
    outputs: {points: {type: file}}
  table.contour:
    inputs: {field_name: {type: string}}
    outputs: {vectors: {type: file}}
  table.burn:
    inputs: {vectors: {type: file}, attribute: {type: string}}
    outputs: {raster: {type: file}}
  table.query:
    inputs:
      source: {type: file}
      where: {type: string}
      sql: {type: string}
      output_format: {type: string}
    outputs: {vectors: {type: file}}
  table.overlay:
    inputs: {a: {type: file}, b: {type: file}}
    outputs: {vectors: {type: file}}
  table.update:
    inputs: {a: {type: file}, b: {type: file}}
    outputs: {vectors: {type: file}}
  table.halve:
    inputs: {table: {type: file}, notes: {type: file}, first: {type: string}, second: {type: string}}
    outputs: {one: {type: file}, two: {type: file}, rest: {type: file}}
