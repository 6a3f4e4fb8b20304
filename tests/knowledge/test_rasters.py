"""Chains of Spade's gdal blocks. Their labels follow runs of those blocks on GDAL 3.10.3."""

import json
from functools import cache

import pytest
from kit import pipeline
from real_blocks import REAL, needs_real

import spade_logic

pytestmark = needs_real
ARGS = {
    "calc": {"expression": "A"},
    "contour": {"interval": 50},
    "location_info": {"x": 550700, "y": 4179300},
    "raster_histogram": {"breaks": "0,100"},
}


@cache
def defaults():
    goal = "default_value(Type, Arg, Kind, Value)"
    rows = map(dict.values, spade_logic.load(blocks=REAL).query(goal))
    found = {}
    for name, arg, kind, value in rows:
        is_word = kind in ("null", "boolean")
        found.setdefault(name, {})[arg] = json.loads(value) if is_word else value
    return found


def step(number, text):
    """A block from its type and `arg=value` pairs, or from the name of a file to read."""
    name, *pairs = text.split()
    if name.startswith("/"):
        name, pairs = "data.read_collection" if "*" in name else "data.read", [f"uri={name}"]
    full = name if "." in name else f"gdal.{name}"
    args = {**defaults().get(full, {}), **ARGS.get(name, {})}
    written = {arg: json.dumps(value) for arg, value in args.items()}
    written |= dict(pair.split("=", 1) for pair in pairs)
    listed = ", ".join(f"{arg}: {value}" for arg, value in written.items())
    source = f'"@b{number - 1}"' if number else ""
    return f'{{id: "@b{number}", name: {full}, inputs: [{source}], args: {{{listed}}}}}'


DEGREES, METRES = "/a.tif | warp target_crs=EPSG:4326", "/a.tif | warp target_crs=EPSG:32610"
COVER = "data.nlcd year=2021 product=land_cover"


@pytest.mark.parametrize(
    ("chain", "expected"),
    [
        (f"{DEGREES} | slope", "error crs-units"),
        (f"{DEGREES} | slope scale=111120", ""),
        (f"{DEGREES} resolution=30", "error crs-units"),
        (f"{DEGREES} | location_info", "error coordinates"),
        (f"{METRES} | location_info", ""),
        (f"{DEGREES} | raster_histogram", "warning unfit-data"),
        (f"{METRES} | retile | tile_index", "warning lost-crs"),
        (f"{METRES} | contour | vector_translate target_crs=EPSG:4326", ""),
        ("/a.tif | warp target_crs=ESRI:102003 | contour", "warning lost-crs"),
        ("/a.tif | warp target_crs=EPSG:99999", "error unknown-crs"),
        ("/*.tif | build_vrt | hillshade", "error unfit-data"),
        ("/*.tif | build_vrt | info", "warning lost-parts"),
        ("/*.tif | build_vrt | info compute_stats=true", "error unfit-data"),
        ("/a.tif | translate output_format=ENVI | tpi", "error unfit-data"),
        ("/a.tif | translate output_format=COG | sieve", "error unfit-data"),
        ("/a.tif | translate output_format=COG | translate | sieve", ""),
        ("/a.tif | translate output_format=GPKG | vector_info", "error unfit-data"),
        ("/a.tif | hillshade | translate output_format=PNG | tile", "error unfit-data"),
        ("/a.tif | hillshade | translate output_format=WEBP", "error unfit-data"),
        ("/a.tif | hillshade | tile", ""),
        ("/a.tif | slope | tile", "error unfit-data"),
        ("/a.tif | slope | contour band=2", "error unfit-data"),
        ("/a.tif | aspect | translate output_type=Byte", "warning cell-range"),
        ("/a.tif | slope | translate output_format=PNG", ""),
        ("/a.tif | slope | calc expression=A<5", "warning nodata-as-data"),
        ("/a.tif | slope | calc expression=sqrt(A)", "error nodata-as-data"),
        ("/a.tif | hillshade | calc expression=A+300", "error band-formula"),
        ("/a.tif | calc expression=A/A.max()", "error band-formula"),
        ("/a.tif | retile | map_raster_tiles | hillshade | reduce_mosaic", "warning unfit-data"),
        ("/a.tif | translate scale_min=0 scale_max=0", "warning suspect-value"),
        ("/a.csv | grid algorithm=average", "warning suspect-value"),
        ("/a.csv | grid algorithm=average:radius=200", ""),
        ("/a.csv | grid | warp target_crs=EPSG:3857", "warning unfit-data"),
        ("/a.tif | contour | hillshade", "error format-mismatch"),
        (f"{COVER} | warp resampling=bilinear", "warning blended-classes"),
        (f"{COVER} | warp resampling=mode", ""),
    ],
)
def test_a_chain_gets_the_finding_that_its_run_earns(chain, expected):
    blocks = (step(number, text) for number, text in enumerate(chain.split(" | ")))
    found = spade_logic.check_text(pipeline(*blocks), blocks=REAL).findings
    assert " ".join(f"{each.level} {each.rule}" for each in found) == expected
