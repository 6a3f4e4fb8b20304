"""Checks against Spade's own material, where ../shared has it."""

import json
import re

import jsonschema
import pytest
from kit import ROOT, write

import spade_logic

SHARED = ROOT.parent / "shared"
BLOCKS = SHARED / "conformance" / "collections"
pytestmark = pytest.mark.skipif(not SHARED.is_dir(), reason="needs ../shared")


def test_each_violation_in_the_manual_prints_its_error(run):
    manual = (SHARED / "spade-docs" / "pipeline-validation.txt").read_text("utf-8")
    pattern = r"Example of a violation:\n\n(.*?)\nReal .*?\n\n"
    pattern += r"((?:Pipeline validation failed|Error: block).*?\n)\n"
    examples = re.findall(pattern, manual, re.S)
    assert len(examples) == 7
    for text, documented in examples:
        write("p.yaml", text)
        code, _, err = run("check", "p.yaml", "--blocks", BLOCKS)
        anonymous = [re.sub(r"[0-9a-f-]{36}", "ID", each) for each in (err, documented)]
        assert (code, anonymous[0][: len(anonymous[1])]) == (1, anonymous[1])


def test_real_pipelines_have_only_their_known_faults():
    loaded = spade_logic.load(SHARED / "conformance" / "pipelines", blocks=BLOCKS)
    found = [
        (row["file"].rpartition("/")[2], row["Rule"]) for row in loaded.query("finding(Rule, _)")
    ]
    assert len(loaded.query("pipeline(_, _)")) == 93
    placeholders = [
        (path.name, "arg-value")
        for path in sorted((SHARED / "conformance" / "pipelines").glob("*.yaml"))
        if "uri: __FIXTURES_DIR__" in path.read_text("utf-8")
    ]
    warnings = [(f"base_map_{name}.yaml", "map-into-reduce") for name in ("list", "range")]
    # PRISM's files lose their headers and VRTs their sources. A scale from 0 to 0 saturates.
    lost = "data_prism", "gdal_build_vrt", "gdal_map_translate_reduce_vrt"
    saturated = "gdal_map_translate_reduce_vrt", "gdal_raster_chain", "gdal_tile", "gdal_translate"
    faults = [(f"{name}.yaml", "lost-parts") for name in lost]
    faults += [(f"{name}.yaml", "suspect-value") for name in saturated]
    assert (found, len(placeholders)) == (sorted(warnings + faults + placeholders), 4)


@pytest.mark.usefixtures("examples")
def test_sarif_meets_its_schema(run):
    write("empty.yaml", "")
    report = json.loads(
        run("check", "broken.yaml", "empty.yaml", "terrain.yaml", "--format=sarif").out
    )
    jsonschema.validate(report, json.loads((SHARED / "sarif-schema-2.1.0.json").read_text("utf-8")))
    assert len(report["runs"][0]["results"]) == 4
