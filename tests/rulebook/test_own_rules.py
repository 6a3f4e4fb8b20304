import os
import re
from pathlib import Path

import pytest
from kit import FILE, pipeline, write

pytestmark = pytest.mark.usefixtures("demo")
RULE = """\
# rule: no-fetch
# message: {Block} fetches {Value:q}
no_fetch(Block, Name, Value) <= arg(Block, Name, Value)
"""
FOUND = 'p.yaml:3:46: error: @a fetches "é" [no-fetch]\n'


@pytest.fixture(autouse=True)
def _pipeline(_apart_from_the_user):
    write("p.yaml", pipeline('{id: "@a", name: demo.fetch, args: {uri: é}}'))


def concise(run, *options):
    return run("check", "p.yaml", "--no-write", "--format=concise", *options)


@pytest.mark.parametrize(
    "saved", [RULE.encode(), RULE.replace("\n", "\r\n").encode("utf-8-sig"), RULE.encode("utf-16")]
)
def test_own_rule_gets_its_place_for_free(run, saved):
    write("mine/r.dl", saved)
    assert concise(run, "--rules", "mine") == (1, FOUND, "")


def test_settings_name_rules_and_levels(run):
    write("mine/r.dl", RULE)
    with open("spade-logic.toml", "a") as settings:
        settings.write('rules = ["mine"]\n[levels]\nno-fetch = "warning"\n')
    assert concise(run) == (0, FOUND.replace("error", "warning"), "")
    assert concise(run, "--ignore", "custom") == (0, "", "")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("<= arg", "<= agr", "3:33: unknown relation agr; did you mean arg?"),
        ("no_fetch", "no_fecth", "1:9: rule no-fetch needs a clause with the head no_fetch"),
        ("{Block}", "{Blok}", "2:12: message uses the unknown variable Blok; did you mean Block?"),
        ("{Block}", "{Block.__class__}", "2:12: message uses the unknown variable Block.__class__"),
        ("# message", "# mesage", "2:3: a rule header has no field mesage; did you mean message?"),
        ("# rule", "# rul", "1:3: no header key rul; did you mean rule?"),
        ("no-fetch\n", "no-fetch\n# level: fatal\n", "2:10: a level is error or warning"),
        ("no-fetch\n", "cycle\n", "1:9: cycle is already a rule"),
        ("\nno_", '\n+ pin(1, "x")\nno_', "3:3: no clause may add to pin"),
        ("\nno_", "\nhelper(B) <= block(B, _)\nno_", "3:1: unknown relation helper; declare it"),
    ],
)
def test_fault_in_a_rule_file_is_an_error_with_its_place(run, old, new, message):
    write("r.dl", RULE.replace(old, new))
    code, out, err = concise(run, "--rules", "r.dl")
    assert (code, out) == (2, "")
    assert err.startswith(f"Error: r.dl:{message}")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--rules", "empty"], "no rules in empty"),
        (["--rules", "absent"], "no rules at absent"),
        (["--select", "safty"], "no rule or group is called safty; did you mean safety?"),
        (["--select", "cycle", "--ignore", "spade"], "no rule is left to check"),
    ],
)
def test_nothing_passes_silently(run, options, message):
    os.mkdir("empty")
    code, _, err = concise(run, *options)
    assert (code, err.startswith(f"Error: {message}")) == (2, True)


@pytest.mark.slow
def test_deleting_a_clause_from_a_copy_changes_the_verdict(run):
    write("p.yaml", pipeline(FILE.replace("demo.file", "demo.fetch")))
    run("rules", "--copy", "copy")
    assert concise(run, "--rules", "copy").code == 1
    path = Path("copy/spade/missing-arg.dl")
    path.write_text(re.sub(r"(?ms)^missing_arg\(.*?^\)\n", "", path.read_text()))
    assert concise(run, "--rules", "copy") == (0, "", "")
    assert run("rules", "--copy", "copy").code == 2


@pytest.mark.slow
def test_the_cache_never_changes_a_result(run, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    rule = write("r.dl", RULE)
    assert concise(run, "--rules", "r.dl").out == FOUND
    for entry in Path("cache/spade-logic").iterdir():
        entry.write_bytes(entry.read_bytes().replace(b"fetches", b"damages"))
    assert concise(run, "--rules", "r.dl").out == FOUND
    written = rule.stat()
    write(rule, RULE.replace("fetches", "gathers"))
    os.utime(rule, ns=(written.st_atime_ns, written.st_mtime_ns))
    assert concise(run, "--rules", "r.dl").out == FOUND.replace("fetches", "gathers")
    monkeypatch.setenv("XDG_CACHE_HOME", str(rule.resolve()))
    assert concise(run, "--rules", "r.dl").out == FOUND.replace("fetches", "gathers")


def test_pipeline_rules_leave_a_collection_alone(run):
    write("r.dl", "# rule: empty\n# message: no blocks\nempty() <= ~block(_, _)\n")
    write("blocks/a.yaml", "{id: x.a, version: 1, inputs: {}, outputs: {}}")
    write("R/a.R", "")
    assert run("check", "--rules", "r.dl").code == 0
    assert run("check", "--rules", "r.dl", "--select", "empty").code == 2


@pytest.mark.parametrize(
    "body",
    [
        'block(B, _) & kind(_, "map")',
        'block(B, _) & kind("demo.range", _)',
        "block(B, T) & beside_a_map(T)\n# relation: beside_a_map(T: type)\n"
        'beside_a_map(T) <= kind(T, _) & kind(_, "map")',
    ],
)
@pytest.mark.slow
def test_a_rule_sees_types_that_the_pipeline_does_not_use(run, body):
    write("r.dl", f"# rule: mine\n# message: found\nmine(B) <= {body}\n")
    assert concise(run, "--rules", "r.dl").out.endswith("found [mine]\n")
