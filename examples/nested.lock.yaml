pipeline: nested
version: "1.0"
bindings:
    "@each_scene": 01a2e020-e79f-74da-9239-6aff6d2e6592
    "@each_tile": 01a2e020-e79f-7f02-b66b-c801227be7e4
    "@mosaic": 01a2e020-e79f-72be-b380-18eee92ad1e0
    "@relief": 01a2e020-e79f-746c-bd4a-bf0c1566b2cd
    "@scene": 01a2e020-e79f-75c5-935d-b5346be1fd32
    "@scenes": 01a2e020-e79f-7589-a7fb-7d34bbfedd79
    "@tiles": 01a2e020-e79f-7e94-8e38-cc2bc478d9a1
