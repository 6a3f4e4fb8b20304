"""A guess mends a misspelling and nothing else, and a default never hides a mistake."""

from pathlib import Path

import pytest
from kit import FILE, findings, pipeline, write

from spade_logic.support.nearest import is_misspelling

pytestmark = pytest.mark.usefixtures("demo")

MISSPELT = """colums columns, szie size, unit units, url uri, targetCrs target_crs, nodata no_data,
    traget-crs target_crs, @cliped @clipped, @DEM @dem, gdal.wrap gdal.warp, sa as, bnad2 band2,
    resolusionn resolution, GTif GTiff, bIlinaer bilinear"""
OTHER = """drop_columns columns, no_overwrite overwrite, nooverwrite overwrite, 2020 2021,
    band1 band2, @step @step2, 1.5 15, -5 5, src_crs dst_crs, min_x max_x, xres yres, minx miny,
    x_res y_res, exclude include, unsigned signed, decrease increase, n_bands bands, gte lte,
    median mean, !overwrite overwrite, @dem_a @dem_b, base.join base.left_join, desc asc"""


@pytest.mark.parametrize(("pairs", "expected"), [(MISSPELT, True), (OTHER, False)], ids=["y", "n"])
def test_what_counts_as_a_misspelling(pairs, expected):
    assert [each for each in pairs.split(",") if is_misspelling(*each.split()) != expected] == []


def fixed(run, text, *options):
    write("p.yaml", text)
    out = run("check", "--fix", *options, "p.yaml").out
    return Path("p.yaml").read_text(), out


@pytest.mark.parametrize(
    "block",
    [
        '{id: "@t", name: demo.tuned, args: {size: 1, label: a, not_fast: true}}',
        '{id: "@t", name: demo.step, inputs: ["@a2"]}',
        '{id: "@t", name: demo.step, inputs: [{block: "@a", output: without}]}',
    ],
)
def test_a_similar_name_stays_a_hint(run, block):
    text = pipeline(FILE, block)
    assert "did you mean" in repr(findings(text))
    assert fixed(run, text, "--unsafe-fixes")[0] == text


@pytest.mark.parametrize(("written", "meant"), [("@tmix", "@tmix"), ("@tmaxx", "@tmax")])
def test_no_guess_is_made_between_equally_near_names(run, written, meant):
    sources = (FILE.replace("@a", code) for code in ("@tmin", "@tmax"))
    text = pipeline(*sources, '{id: "@t", name: demo.step, inputs: ["%s"]}')
    assert fixed(run, text % written, "--unsafe-fixes")[0] == text % meant


def test_defaults_are_safe_unless_an_arg_is_stray(run):
    write("own.dl", '+ arg_default("demo.tuned", "label", "none")\n')
    block = '{id: "@%s", name: demo.tuned, args: {size: 1, fast: true%s}}'
    text = pipeline(block % ("a", ""), block % ("b", ", title: x"))
    after = text.replace("true}", "true, label: none}")
    assert fixed(run, text, "--rules=own.dl") == (
        after,
        "Fixed 1 finding in p.yaml\nWrote p.lock.yaml\n",
    )
    assert fixed(run, text, "--rules=own.dl", "--unsafe-fixes")[0] == after


def test_each_guess_is_listed(run):
    tuned = "{id: @t, name: demo.tuend, args: {szie: 1, label: a, fast: true}}"
    _, out = fixed(run, pipeline(FILE, tuned), "--unsafe-fixes")
    assert out.splitlines()[:3] == [
        "Fixed 3 findings in p.yaml",
        "Guessed at p.yaml:4: `demo.tuend` -> `demo.tuned` [unknown-block-type]",
        "Guessed at p.yaml:4: `szie` -> `size` [missing-arg]",
    ]
