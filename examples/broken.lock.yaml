pipeline: broken
version: "1.0"
bindings:
    "@cliped": 01a2e020-e799-7118-ba05-db210efa63ea
    "@clipped": 01a2e020-e799-766e-8256-70149c9de6c9
    "@dem": 01a2e020-e799-7f72-be73-a9a1d883bbae
    "@relief": 01a2e020-e799-72c4-971a-e5e15f64643f
    "@slope": 01a2e020-e799-7eb3-bdbd-2055a779452e
    "@valley": 01a2e020-e799-7d3a-83f8-746702086e6c
