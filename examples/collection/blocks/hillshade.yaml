id: geo.hillshade
version: 1.0.0
kind: standard
network: false
description: Shade a surface as the sun would.
entrypoint: handler
inputs:
  source:
    type: file
    format: GeoTIFF
    description: Elevations.
  azimuth:
    type: number
    description: The direction of the sun, in degrees from north.
outputs:
  raster:
    type: file
    format: GeoTIFF
