import json

import pytest
from kit import EXAMPLES


@pytest.fixture
def listed(run):
    def types(*arguments):
        found = run("blocks", *arguments, "--blocks", EXAMPLES / "collection", "--format=json")
        return [each["id"].removeprefix("geo.") for each in json.loads(found.out)]

    return types


def test_words_are_found_in_descriptions_and_ports(listed):
    assert listed("Steepness") == ["slope"]
    assert listed("geojson") == ["clip", "read_boundary"]
    assert listed("geojson", "rasters") == ["clip"]
    assert listed("boundary") == ["read_boundary", "clip"]
    assert listed("clipping") == listed("clipped") == listed("clip") != []


def test_types_fit_by_type_and_by_format(listed):
    assert listed("--after", "geo.read_boundary") == ["clip", "each", "publish"]
    assert listed("--after", "geo.list_scenes") == ["mosaic", "each"]
    before = listed("--before", "geo.slope")
    assert before[-1] == "each" and "mosaic" in before
    assert not {"read_boundary", "summarise", "tile"} & set(before)
    assert listed("--after", "geo.tile", "--before", "geo.slope") == ["mosaic", "each"]
    assert listed("--after", "geo.read_boundary", "--before", "geo.slope") == ["clip"]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("--after geo.publish", "No installed block takes what geo.publish gives: json."),
        ("--before geo.read_raster", "takes: only args."),
        ("--after geo.raster", "like name: geo.read_raster"),
        ("geo.scenes", "like name: geo.list_scenes"),
        ("cloud.upload_file", "spec/uploads.md"),
    ],
)
def test_a_dead_end_is_explained(run, arguments, said):
    code, _, err = run("blocks", *arguments.split(), "--blocks", EXAMPLES / "collection")
    assert code == 1 and said in err
