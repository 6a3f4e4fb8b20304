- id: spade-logic
  name: spade-logic
  description: Check Spade pipelines. Other YAML files are skipped.
  entry: spade-logic check --only-pipelines
  language: python
  types: [yaml]
  require_serial: true
