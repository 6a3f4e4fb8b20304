id: geo.each
version: 1.0.0
kind: map
network: false
description: Run the blocks that follow once for each file.
entrypoint: handler
inputs:
  files:
    type: collection
    description: The files to go through.
outputs:
  item:
    type: expansion
