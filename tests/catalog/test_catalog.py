import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from kit import FILE, install, pipeline, write

from spade_logic.catalog import catalog


def manifest(output):
    return f"id: demo.file\nversion: 1.0.0\noutputs:\n  {output}: {{type: file}}\n"


def outputs(run, *options):
    return list(json.loads(run("blocks", "demo.file", "--format=json", *options).out)[0]["outputs"])


def test_registry_takes_the_greatest_version_as_text_and_the_first_on_a_tie(run):
    versions = ("0.10.0", "newest"), ("0.9.0", "first"), ("0.9.0", "second")
    install("spade", *(("demo.file", version, manifest(name)) for version, name in versions))
    write("p.yaml", pipeline(FILE))
    assert outputs(run) == ["first"]
    assert 'though the newer "0.10.0" is installed' in run("check", "p.yaml").err
    assert sorted(os.listdir("spade")) == ["blocks", "registry.db"]


def test_registry_is_read_while_spade_writes(run):
    install("spade", ("demo.file", "1", manifest("out")))
    with closing(sqlite3.connect("spade/registry.db")) as spade:
        spade.execute("UPDATE block_registry_entries SET collection_version = '2'")
        spade.commit()
        spade.execute("DELETE FROM block_registry_entries")
        assert run("blocks", "demo.file").out.startswith("demo.file 2 ")


def test_locked_or_corrupt_registry_is_a_message(run, monkeypatch):
    monkeypatch.setattr(catalog, "_BUSY_SECONDS", 0.01)
    install("spade", ("demo.file", "1", manifest("out")))
    write("p.yaml", pipeline(FILE))
    with closing(sqlite3.connect("spade/registry.db")) as spade:
        spade.executescript("PRAGMA locking_mode=EXCLUSIVE; DELETE FROM block_registry_entries")
        assert "cannot read Spade's registry: database is locked" in run("check", "p.yaml").err
    write("spade/registry.db", "not a database " * 20)
    code, _, err = run("check", "p.yaml")
    assert (code, "file is not a database" in err) == (1, True)


def test_broken_manifest_troubles_only_its_users(run):
    install("spade", ("demo.file", "1", manifest("out")), ("demo.bad", "1", "inputs: [a]"))
    write("p.yaml", pipeline(FILE))
    write("q.yaml", pipeline(FILE.replace("demo.file", "demo.bad")))
    assert run("check", "p.yaml", "p.yaml").code == 0
    assert run("check", "q.yaml").err.startswith('Error: loading manifest for "demo.bad": ')


def test_option_beats_settings_which_beat_the_registry(run):
    install("spade", ("demo.file", "1", manifest("installed")))
    write("mine/blocks/file.yaml", manifest("configured"))
    write("all/demo/blocks/file.yaml", manifest("given"))
    write("spade-logic.toml", 'blocks = "mine"')
    assert outputs(run) == ["configured"]
    assert outputs(run, "--blocks", "all", "--blocks", "mine") == ["given"]


def test_with_no_blocks_it_says_how_to_supply_them(run):
    write("p.yaml", pipeline(FILE))
    code, _, err = run("check", "p.yaml")
    assert (code, "Pass --blocks PATH" in err, Path("p.lock.yaml").exists()) == (2, True, False)


@pytest.mark.usefixtures("examples")
def test_snapshot_stands_in_for_its_blocks(run):
    write(
        "collection/blocks/odd.yaml", 'id: geo.odd\ndescription: "\\N \\U000e0001 🚀 \\\\ud83d"\n'
    )
    assert run("blocks", "--snapshot", "s.json").out == "Wrote s.json (12 block types)\n"
    for command in ["blocks", "--format=json"], ["check", "broken.yaml", "--format=full"]:
        assert run(*command, "--blocks", "s.json") == run(*command)


def test_stored_snapshot_of_version_1_opens(run):
    ports = {
        "inputs": {"on": {"type": "string"}},
        "outputs": {"z": {"type": "file"}, "a": {"type": "json"}},
    }
    write("s.json", json.dumps({"spade_logic_snapshot": 1, "block_types": {"demo.file": ports}}))
    assert outputs(run, "--blocks", "s.json") == ["z", "a"]
    write("s.json", json.dumps({"spade_logic_snapshot": 2}))
    assert "upgrade spade-logic" in run("blocks", "--blocks", "s.json").err


@pytest.mark.usefixtures("examples")
def test_snapshot_never_replaces_another_kind_of_file(run):
    before = Path("terrain.yaml").read_text()
    assert run("blocks", "--snapshot", "terrain.yaml").code == 2
    assert Path("terrain.yaml").read_text() == before


def test_the_projects_own_snapshot_is_refreshed_from_the_registry(run):
    install("spade", ("demo.file", "1", manifest("fresh")))
    write("s.json", json.dumps({"spade_logic_snapshot": 1}))
    write("spade-logic.toml", 'blocks = "s.json"')
    run("blocks", "--snapshot", "s.json")
    assert outputs(run) == ["fresh"]
