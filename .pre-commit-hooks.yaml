- id: spade-logic
  name: spade-logic
  description: Check the Spade pipelines that a commit affects. Other YAML files are skipped.
  entry: spade-logic check --hook
  language: python
  # Any file may be a snapshot or a rule, and a commit that only deletes one names no file.
  types: []
  always_run: true
  require_serial: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
