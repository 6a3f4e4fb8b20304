pipeline: mapped
version: "1.0"
bindings:
    "@dem": 01a2e020-e79d-77d0-b23b-ea9fc2463fc5
    "@each_tile": 01a2e020-e79d-7777-8dc3-6d22bab421b6
    "@mosaic": 01a2e020-e79d-77a8-b026-32e5d4bcdc00
    "@slope": 01a2e020-e79d-79ff-b817-e863f9adf033
    "@tiles": 01a2e020-e79d-7b26-8aaf-9cedfa92df31
