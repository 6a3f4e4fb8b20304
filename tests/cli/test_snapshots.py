import json
from pathlib import Path

from kit import DEMO, install, write


def saved():
    return json.loads(Path("s.json").read_text())["block_types"]


def project(*types):
    write("mine/blocks/own.yaml", "id: mine.own\n")
    snapshot = {"spade_logic_snapshot": 1, "block_types": {t: {"version": "1"} for t in types}}
    write("s.json", json.dumps(snapshot))
    write("spade-logic.toml", 'blocks = ["mine", "s.json"]')


def test_a_refresh_without_spade_loses_nothing(run):
    project("geo.clip", "mine.own")
    code, _, err = run("blocks", "--snapshot", "s.json")
    assert (code, err.startswith("Kept 1 block type (geo.clip)")) == (0, True)
    assert {name: each["version"] for name, each in saved().items()} == {
        "geo.clip": "1",
        "mine.own": "",
    }


def test_a_refresh_replaces_the_installed_collections_and_keeps_the_rest(run):
    project("geo.clip", "geo.gone", "far.away")
    install("spade", ("geo.clip", "2", "id: geo.clip\n"), ("geo.new", "2", "id: geo.new\n"))
    err = run("blocks", "--snapshot", "s.json").err
    assert list(saved()) == ["far.away", "geo.clip", "geo.new", "mine.own"]
    assert (saved()["geo.clip"]["version"], "Dropped 1 block type (geo.gone)" in err) == ("2", True)


def test_a_word_lists_every_type_that_has_it(run):
    def listed(word):
        return [each["id"] for each in json.loads(run("blocks", word, *options).out)]

    options = "--blocks", DEMO, "--format=json"
    assert listed("DEMO") == [name for name in listed("") if name.startswith("demo.")] != []
    assert listed("fetc") == ["demo.fetch"]
    assert "did you mean demo.fetch?" in run("blocks", "demo.fecth", *options).err
