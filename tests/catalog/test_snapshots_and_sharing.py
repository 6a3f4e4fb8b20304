import json

import pytest
from kit import DEMO, FILE, install, pipeline, write

from spade_logic.catalog.catalog import ManifestError, open_catalog
from spade_logic.checking.project import Workspace
from spade_logic.checking.settings import Options


def snapshot(**types):
    return json.dumps({"spade_logic_snapshot": 1, "block_types": types}, indent=4)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_snapshot_is_read_as_json(encoding):
    text = snapshot(a={"description": "🚀 /", "version": 1.5, "network": True})
    write("s.json", text.replace("/", "\\/").encode(encoding))
    manifest = open_catalog(["s.json"]).find("a")
    assert (manifest.description, manifest.version, manifest.network) == ("🚀 /", "1.5", True)


def test_a_fault_after_an_escaped_emoji_has_its_place():
    write("s.json", snapshot(a={"description": "🚀"}, b={"inputs": [1]}))
    with pytest.raises(ManifestError, match=r"s\.json:8:23: inputs must be a mapping"):
        open_catalog(["s.json"]).find("b")


def test_broken_json_is_reported_as_json(run):
    write("s.json", snapshot(a={"description": "🚀"}).replace("        }", "        ]"))
    assert "s.json:6:9: invalid JSON" in run("blocks", "--blocks", "s.json").err


def test_a_snapshot_keeps_the_version_that_a_manifest_states(run):
    install("spade", ("demo.file", "0.2.0", "{id: demo.file, version: 0.1.0}"))
    run("blocks", "--snapshot", "s.json")
    manifest = open_catalog(["s.json"]).find("demo.file")
    assert (manifest.version, manifest.own_version) == ("0.2.0", "0.1.0")


def test_settings_files_share_what_they_name():
    write("s.yaml", DEMO.read_bytes())
    write("a/spade-logic.toml", 'blocks = "../s.yaml"')
    write("b/deep/spade-logic.toml", 'blocks = "../../s.yaml"')
    write("c/spade-logic.toml", 'blocks = ["own", "../s.yaml"]\nstrict = true')
    write("c/own/blocks/x.yaml", "id: own.x")
    workspace = Workspace(Options())
    first, equal, other = map(workspace.project_in, ("a", "b/deep", "c"))
    assert first is equal
    assert other.book is first.book
    assert other.catalog.find("demo.file") is first.catalog.find("demo.file")
    assert other.catalog.find("own.x") and not first.catalog.find("own.x")


@pytest.mark.usefixtures("demo")
def test_pyyaml_without_libyaml_says_what_to_install(run, monkeypatch):
    monkeypatch.setattr("yaml.__with_libyaml__", False)
    monkeypatch.delattr("yaml.CBaseLoader")
    write("p.yaml", pipeline(FILE))
    code, _, err = run("check", "p.yaml")
    assert (code, "install libyaml" in err) == (2, True)
