"""YAML files, read into pipelines, manifests and lockfiles."""
