name: forest-tables
version: "1.0"
blocks:
  - id: "@area"
    name: fiadb.area
    args: {state: ME, year: 2022, group_by: County, units: metric}
  - id: "@carbon"
    name: fiadb.carbon
    args: {state: ME, group_by: county, land_basis: timber}
  - id: "@area_pq"
    name: base.csv_to_parquet
    inputs: ["@area"]
  - id: "@joined"
    name: base.join
    inputs:
      - {block: "@area_pq", output: result}
      - {block: "@carbon"}
    args: {on: county, how: full outer}
  - id: "@totals"
    name: base.aggregate
    inputs: ["@joined"]
    args:
      aggregations:
        - {column: ESTIMATE, function: sum}
  - id: "@picked"
    name: base.select_columns
    inputs: ["@joined"]
    args:
      columns: [county, ESTIMATE]
  - id: "@wide"
    name: base.pivot
    inputs: ["@picked"]
    args: {direction: wide, id_columns: county, names_from: county, values_from: ESTIMATE, fill: 0}
  - id: "@tsv"
    name: base.parquet_to_csv
    inputs: ["@wide"]
    args: {delimiter: '\t', include_header: on}
  - id: "@test"
    name: stats.t_test
    inputs: ["@picked"]
    args: {value_column: ESTIMATE, alternative: two-sided, conf_level: 95}
  - id: "@save"
    name: data.write
    inputs: ["@totals"]
    args: {uri: /out/result.csv, overwrite: true}
  - id: "@save2"
    name: data.write
    inputs: ["@tsv"]
    args: {uri: /out/result.csv, overwrite: true}
  - id: "@save_test"
    name: data.write
    inputs: ["@test"]
    args: {uri: /out/test.json, overwrite: true}
  - id: "@size"
    name: data.stat
    args: {uri: /out/result.csv}
