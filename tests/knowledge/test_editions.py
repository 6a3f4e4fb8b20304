"""Facts outlive a new version of their block, as warnings."""

import shutil
from pathlib import Path

import pytest
from kit import install, pipeline, write
from real_blocks import REAL, needs_real

import spade_logic

MANIFEST = """\
id: geo.slope
version: 1.0.0
inputs:
  units: {type: string, description: The units.}
  scale: {type: number}
"""
# The digest is as release 0.2.0 printed it.
TEAM = """\
+ block_signature("geo.slope@1.0.0", "92f8cc9f")
+ arg_choices("geo.slope@1.0.0", "units", "degrees, percent")
+ arg_above("geo.slope", "scale", 0)
"""
SLOPE = pipeline('{id: "@a", name: geo.slope, args: {units: radians, scale: 0}}')
NOTE = "(going by facts about geo.slope 1.0.0; the installed manifest differs)"


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    return write(tmp_path_factory.mktemp("rules") / "team.dl", TEAM)


@pytest.mark.parametrize(
    ("installed", "old", "new", "expected"),
    [
        ("1.0.0", "", "", [("error", False), ("error", False)]),
        ("1.0.1", "1.0.0", "1.0.1", [("warning", True), ("error", False)]),
        ("1.0.1", "", "", [("warning", True), ("error", False)]),
        ("1.0.1", "The units.", "Any units.", [("error", False)]),
    ],
)
def test_a_teams_digest_outlives_a_new_version(team, installed, old, new, expected):
    install("spade", ("geo.slope", installed, MANIFEST.replace(old, new)))
    found = spade_logic.check_text(SLOPE, rules=team).findings
    assert [(each.level, each.message.endswith(NOTE)) for each in found] == expected


def test_settings_can_keep_such_a_finding_an_error(team):
    install("spade", ("geo.slope", "1.0.1", MANIFEST))
    write("spade-logic.toml", '[levels]\narg-value = "error"\n')
    found = spade_logic.check(write("p.yaml", SLOPE), rules=team).findings
    assert [each.level for each in found] == ["error", "error"]


FAULTY = pipeline(
    '{id: "@dem", name: data.read, args: {uri: dem.tif, format: ""}}',
    '{id: "@slope", name: gdal.slope, inputs: ["@dem"], args: {scale: 1, slope_format: radians}}',
    '{id: "@a", name: data.write, inputs: ["@slope"], args: {uri: /a.tif, overwrite: true}}',
    '{id: "@b", name: data.write, inputs: ["@slope"], args: {uri: /a.tif, overwrite: null}}',
    '{id: "@c", name: data.read, args: {uri: /a.tif, format: null}}',
)


@needs_real
def test_a_bump_of_every_collection_turns_each_error_into_a_warning():
    for name in "data", "gdal":
        for path in Path(shutil.copytree(REAL / name, f"bumped/{name}")).glob("blocks/*.yaml"):
            path.chmod(0o644)
            path.write_text(path.read_text("utf-8").replace("0.1.0", "0.1.1"), "utf-8")
    before = spade_logic.check_text(FAULTY, blocks=REAL).findings
    after = spade_logic.check_text(FAULTY, blocks="bumped")
    assert len(before) >= 4
    assert {each.level for each in before} == {"error"}
    assert [each.message.partition(" (going by")[0] for each in after.findings] == [
        each.message for each in before
    ]
    assert all(each.level == "warning" and " 0.1.0; " in each.message for each in after.findings)
    assert after.valid
    assert len(spade_logic.load(write("p.yaml", FAULTY), blocks="bumped").query("valid()")) == 1


@needs_real
def test_the_recorded_port_digests_are_those_of_the_real_manifests():
    types = spade_logic.load(blocks=REAL)
    actual = types.query("exact_edition(Type, Edition) & port_digest(Type, _, Digest)")
    recorded = types.query(
        'exact_edition(Type, Edition) & block_ports(Edition, _All) & split(_All, ", ", _, Digest)'
    )
    assert list(recorded) == list(actual)
