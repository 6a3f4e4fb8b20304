"""Pipelines of Spade's own blocks, model-labelled from their source."""

from pathlib import Path

import pytest
from kit import pipeline, write
from real_blocks import REAL, needs_real

import spade_logic

pytestmark = needs_real
BLOCKS = [REAL / name for name in ("base", "data", "fiadb", "gdal", "stats")]


def block(code, name, inputs="", args=""):
    return f'{{id: "@{code}", name: {name}, inputs: [{inputs}], args: {{{args}}}}}'


def read(code, uri, inputs=""):
    return block(code, "data.read", inputs, f'uri: "{uri}", format: ""')


def save(code, source, uri):
    return block(code, "data.write", f'"@{source}"', f'uri: "{uri}", overwrite: true')


def clip(first, second):
    inputs = f'{{block: "@{first}", output: file}}, {{block: "@{second}", output: file}}'
    args = "crop_to_cutline: true, all_touched: false"
    return block("clip", "gdal.clip_raster_by_vector", inputs, args)


def translate(args):
    return block("t", "gdal.translate", '"@dem"', f'output_type: "", width: 0, height: 0, {args}')


def convert(source, driver):
    args = f'output_format: {driver}, target_crs: "", where: "", sql: ""'
    return block("v", "gdal.vector_translate", f'"@{source}"', args)


def mapped(end, *middle):
    return [block("each", "base.map_range", "", f"start: 0, end: {end}, step: 1"), *middle]


DEM, AREA = read("dem", "/in/r.tif"), read("area", "/in/b.geojson")
UNSCALED = "scale_min: null, scale_max: null"
MERGE = block("merge", "gdal.merge", '"@each"', "resampling: near, output_format: GTiff")
TILES = [
    block("all", "data.read_collection", "", 'uri: /in/*.tif, format: "", max_items: 0'),
    block("each", "base.map_files", '"@all"'),
]
MOSAIC = block("mosaic", "gdal.reduce_mosaic", '"@merge"', "resampling: near")
STACK = block("stack", "base.reduce_stack", '"@row"', "strict: false")
ROW = block("row", "base.csv_to_parquet", '"@each"', "delimiter: ':', has_header: false")


def found(blocks):
    return spade_logic.check_text(pipeline(*blocks), blocks=BLOCKS).findings


@pytest.mark.parametrize(
    ("blocks", "rules"),
    [
        ([block("a", "gdal.srs_info", "", "crs: 4326")], ""),
        ([DEM, translate(f"output_format: GTiff, {UNSCALED}")], ""),
        ([DEM, save("w", "dem", "/o.tif"), block("s", "data.stat", '"@w"', "uri: /o.tif")], ""),
        ([DEM, save("w", "dem", "/in/r.tif")], ""),
        ([read("p", "/in/p.csv"), convert("p", "GPKG")], ""),
        ([read("g", "/in/g.gpkg"), block("i", "gdal.info", '"@g"', "compute_stats: false")], ""),
        ([DEM, AREA, clip("area", "dem")], "implicit-input"),
        ([DEM, AREA, clip("dem", "area")], "crossed-inputs"),
        ([read("a", "/in/a"), read("b", "/in/b"), clip("a", "b")], "implicit-input"),
        ([*TILES, MERGE, MOSAIC], "collection-per-item"),
        ([DEM, save("a", "dem", "/o.tif"), save("b", "dem", "file:///o.tif")], "write-conflict"),
        ([DEM, save("w", "dem", "/o.tif"), read("r", "/o.tif")], "unordered-read"),
        ([AREA, block("s", "gdal.tpi", '"@area"')], "format-mismatch"),
        ([AREA, convert("area", "ESRI Shapefile"), save("w", "v", "/o.shp")], "lost-parts"),
        ([AREA, convert("area", "Parquet"), save("w", "v", "/result.csv")], "format-mismatch"),
        (
            [
                DEM,
                translate(f"output_format: COG, {UNSCALED}"),
                block("s", "stats.summary", '"@t"', 'columns: ""'),
            ],
            "format-mismatch",
        ),
        (mapped(10, ROW, STACK), "format-mismatch"),
        (mapped(11, ROW, STACK), "format-mismatch reduce-order"),
    ],
)
def test_what_runs_passes_and_what_does_not_is_found(blocks, rules):
    assert sorted(each.rule for each in found(blocks)) == rules.split()


def test_an_unclosed_map_points_at_the_merge():
    [finding] = found([*TILES, MERGE])
    assert finding.hints == (
        "@merge (gdal.merge) runs once for each item; in its place, these reduces would fit: "
        "base.reduce_collection, gdal.reduce_mosaic, gdal.reduce_vrt",
    )


def test_a_json_output_is_said_to_fit_no_installed_block():
    [finding] = found([block("a", "gdal.srs_info", "", "crs: WGS84"), save("w", "a", "/a.json")])
    assert "no installed block takes an output of type json" in finding.hints


# What --unsafe-fixes leaves in each draft, and the edits that those messages ask for.
LEFT = {
    "terrain": (
        "arg-value unknown-output",
        {"uri: data/": "uri: /data/", "output: result": "output: raster"},
    ),
    "tables": (
        "arg-type arg-value arg-value arg-value format-mismatch format-mismatch "
        "incompatible-input unordered-read write-conflict",
        {
            "land_basis: timber,": "land_basis: timberland,",
            "how: full outer": "how: outer",
            "[county, ESTIMATE]": '"county, ESTIMATE"',
            'inputs: ["@picked"]\n    args: {value': 'inputs: ["@area"]\n    args: {value',
            "conf_level: 95": "conf_level: 0.95",
            '["@totals"]\n    args: {uri: /out/result.csv': (
                '["@totals"]\n    args: {uri: /out/totals.parquet'
            ),
            '["@test"]\n    args: {uri: /out/test.json': '["@area"]\n    args: {uri: /out/area.csv',
            "name: data.stat": 'name: data.stat\n    inputs: ["@save2"]',
        },
    ),
    "tiles": (
        "arg-value arg-value arg-value cache-twins incompatible-input lost-parts unclosed-map "
        "unfit-data unfit-data unfit-data",
        {
            "file://data": "file:///data",
            "gdal.tri": "gdal.hillshade",
            "algorithm: Riley": (
                "azimuth: 315, altitude: 45, z_factor: 1, scale: 111120, multidirectional: false"
            ),
            "resampling: nearest": "resampling: near",
            "name: data.prism": "name: data.read_collection",
            'variable: ppt, start: "2020-01-01", end: "2020-12-31", cadence: month, ': "",
            'resolution: "4km"': 'uri: "/rain/*.tif", format: "", max_items: 0',
            "lakes.shp": "lakes.gpkg",
            "gdal.merge": "gdal.reduce_mosaic",
            "average, output_format: GTiff": "average",
            'inputs: ["@tracts"]': 'inputs: ["@lakes"]',
            '"@outside"\n    name: gdal.vector_difference': (
                '"@outside"\n    name: gdal.vector_erase'
            ),
        },
    ),
}


@pytest.mark.parametrize("name", LEFT)
def test_a_first_draft_is_mended_by_fixes_and_messages(run, name):
    rules, edits = LEFT[name]
    draft = write(
        "p.yaml", Path(__file__).with_name("drafts").joinpath(f"{name}.yaml").read_bytes()
    )
    run("check", draft, "--blocks", REAL, "--fix", "--unsafe-fixes")
    left = spade_logic.check(draft, blocks=BLOCKS).findings
    assert sorted(each.rule for each in left) == rules.split()
    text = draft.read_text("utf-8")
    for old, new in edits.items():
        assert text.count(old) == 1
        text = text.replace(old, new)
    assert spade_logic.check_text(text, blocks=BLOCKS).findings == []
