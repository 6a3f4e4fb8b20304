"""Writing a pipeline: finding block types, asking which of them fit, and adding a block."""
