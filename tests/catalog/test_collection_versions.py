"""A pin names the version of a collection, whatever its manifests say."""

import pytest
from kit import pipeline, write

import spade_logic

MANIFEST = "id: geo.read\nversion: 1.0.0\n"


def unmet(version, blocks):
    text = pipeline(f'{{id: "@a", name: geo.read, version: {version}}}')
    return [each.rule for each in spade_logic.check_text(text, blocks=blocks).findings]


@pytest.mark.parametrize(
    ("folder", "files", "version"),
    [
        ("geo", {"pyproject.toml": '[project]\r\nname = "geo"\r\nversion = "2.3.0"\r\n'}, "2.3.0"),
        ("geo", {"Cargo.toml": '[package]\nversion = "0.4.0"', "package.json": "{}"}, "0.4.0"),
        ("geo", {"package.json": '{"x": {"version": "9"}, "version": "3.0.0"}'}, "3.0.0"),
        ("geo", {"package.json": "[broken"}, "0.1.0"),
        ("geo", {"go.mod": "module geo"}, "0.1.0"),
        ("geo", {"DESCRIPTION": "Version: 5.0.0"}, "0.1.0"),
        ("blocks/geo/0.7.0", {}, "0.7.0"),
    ],
)
def test_a_folder_and_its_snapshot_have_the_collections_version(run, folder, files, version):
    for name, text in {"blocks/read.yaml": MANIFEST, **files}.items():
        write(f"{folder}/{name}", text.encode())
    run("blocks", "--blocks", folder, "--snapshot", "saved.json")
    for blocks in folder, "saved.json":
        assert unmet(version, blocks) == []
        assert unmet("1.0.0", blocks) == ["version-pin"]


def test_the_collections_version_leaves_a_written_digest_as_it_is(run):
    write("geo/blocks/read.yaml", MANIFEST)
    before = run("blocks", "geo.read", "--blocks", "geo").out.splitlines()[-1]
    assert unmet("1.0.0", "geo") == []
    write("geo/pyproject.toml", 'version = "2.0.0"')
    assert run("blocks", "geo.read", "--blocks", "geo").out.splitlines()[-1] == before
