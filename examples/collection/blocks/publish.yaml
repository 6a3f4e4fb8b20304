id: geo.publish
version: 1.0.0
kind: standard
network: true
description: Upload one file.
entrypoint: handler
inputs:
  file:
    type: file
    description: What to upload.
  uri:
    type: string
    description: Where to put it.
  overwrite:
    type: boolean
    description: Whether to replace what is there.
outputs:
  receipt:
    type: json
