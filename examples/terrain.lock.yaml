pipeline: terrain
version: "1.0"
bindings:
    "@clipped": 01a2e020-e7a0-7f37-a8e9-7efe6dd0fc9d
    "@dem": 01a2e020-e7a0-7d90-af3f-f3455231c87c
    "@relief": 01a2e020-e7a0-7da4-a24c-801fc57bcff7
    "@slope": 01a2e020-e7a0-7b48-8685-352a617fe140
    "@upload": 01a2e020-e7a0-7ece-ab23-98d33a7413d9
    "@valley": 01a2e020-e7a0-7b03-a20f-b33bf131eefa
