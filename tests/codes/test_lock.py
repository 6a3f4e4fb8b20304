import json
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from kit import FILE, STEP, UUID_A, UUID_B, UUID_C, lock, pipeline, write

import spade_logic

UUID_D = UUID_C[:-1] + "d"
CONFLICT = f"""\
bindings:
    "@a": {UUID_A}
<<<<<<< HEAD
    "@b": {UUID_B}  # ours
    "@z": {UUID_D}
BASE=======
    "@b": {UUID_C}  # theirs
    # why c
    "@c": {UUID_C}  # new
>>>>>>> topic
"""
RESOLVED = f"""\
bindings:
    "@a": {UUID_A}
    "@b": {UUID_B}  # ours
    # why c
    "@c": {UUID_C}  # new
    "@z": {UUID_D}
# theirs
"""


@pytest.fixture(autouse=True)
def _pipeline(_apart_from_the_user):
    write("p.yaml", pipeline(FILE, STEP))


def bindings(path="p.lock.yaml"):
    return yaml.safe_load(Path(path).read_bytes())["bindings"]


def test_folders_are_locked_without_manifests(run):
    write("d/q.yml", pipeline(FILE))
    write("d/bad.yaml", pipeline('{id: "@a-1", name: x}'))
    code, out, err = run("lock", ".")
    assert (code, out) == (1, "Wrote p.lock.yaml\nWrote d/q.lock.yaml\n")
    assert (list(bindings()), '"@a-1" is not a short code' in err) == (["@a", "@b"], True)
    assert run("lock", "p.yaml") == (0, "Nothing to change for p.yaml\n", "")


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "base",
    ["", f'||||||| base\n    "@old": {UUID_C}\n', "||||||| b\n<<<<<<<<< x\n=========\n>>>>>>>>>\n"],
)
def test_both_sides_are_kept(run, base, end):
    path = write("p.lock.yaml", CONFLICT.replace("BASE", base).replace("\n", end).encode())
    code, out, _ = run("lock", "p.lock.yaml")
    assert (code, path.read_bytes()) == (0, RESOLVED.replace("\n", end).encode())
    assert f"@b is bound on both sides; kept ours, {UUID_B}, not theirs, {UUID_C}" in out


@pytest.mark.skipif(not shutil.which("git"), reason="needs Git")
@pytest.mark.parametrize("style", ["--diff3", "--zdiff3", "-q"])
@pytest.mark.parametrize("base", ["", lock(a=UUID_A)])
def test_conflicts_as_git_writes_them(style, base):
    write("base", base)
    write("p.lock.yaml", lock(a=UUID_A, b=UUID_B))
    write("theirs", "pipeline: p\n" + lock(a=UUID_A, c=UUID_C))
    assert subprocess.run(["git", "merge-file", style, "p.lock.yaml", "base", "theirs"]).returncode
    assert spade_logic.lock("p.yaml").wrote == ["p.lock.yaml"]
    assert Path("p.lock.yaml").read_text() == "pipeline: p\n" + lock(a=UUID_A, b=UUID_B, c=UUID_C)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CONFLICT.replace("BASE=======\n", ""), ":9:1: the conflict markers do not pair up"),
        (CONFLICT.replace("BASE", "").replace(">>>>>>> topic", ""), ":3:1: the conflict markers"),
        (CONFLICT.replace("BASE", "").replace(f"{UUID_C}  # new", "x"), ":9:1: their side"),
        (lock(a="x"), 'binding "@a" is not a valid UUID'),
    ],
)
def test_doubt_changes_nothing(run, text, cause):
    write("p.lock.yaml", text)
    code, _, err = run("lock", "p.yaml", "--prune")
    assert (code, cause in err, Path("p.lock.yaml").read_text()) == (1, True, text)


@pytest.mark.usefixtures("demo")
def test_check_names_the_command(run):
    write("p.lock.yaml", CONFLICT.replace("BASE", ""))
    first, second = run("check", "p.yaml").err.splitlines()
    assert first.startswith("invalid lockfile: parsing p.lock.yaml: ")
    assert first.endswith("spade-logic lock p.yaml")
    assert second == "To regenerate the lockfile from scratch, delete p.lock.yaml."
    [finding] = spade_logic.check("p.yaml").findings
    assert finding.hints == ("keep the UUIDs of both sides with: spade-logic lock p.yaml",)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (lock(a=UUID_A, gone=UUID_C, b=UUID_B, bad="x"), lock(a=UUID_A, b=UUID_B)),
        (lock(gone=f"&u {UUID_A}", a="*u", b=UUID_B), lock(a=UUID_A, b=UUID_B)),
        (
            json.dumps({"bindings": {"@x": UUID_C, "@a": UUID_A, "@b": UUID_B, "@y": UUID_D}}),
            json.dumps({"bindings": {"@a": UUID_A, "@b": UUID_B}}),
        ),
        (
            json.dumps({"bindings": {"@a": UUID_A, "@b": UUID_B, "@y": UUID_D}}, indent=2),
            json.dumps({"bindings": {"@a": UUID_A, "@b": UUID_B}}, indent=2),
        ),
    ],
)
def test_prune(run, before, after):
    write("p.lock.yaml", before)
    assert run("lock", "--prune", "p.yaml").out.startswith("Dropped @")
    assert Path("p.lock.yaml").read_text() == after


@pytest.mark.parametrize(("key", "slip"), [("blocks:", "block:"), ('id: "@b"', 'Id: "@b"')])
def test_prune_drops_nothing_after_a_slip_that_hides_a_code(run, key, slip):
    write("p.yaml", pipeline(FILE, STEP).replace(key, slip))
    write("p.lock.yaml", lock(a=UUID_A, b=UUID_B))
    code, _, err = run("lock", "--prune", "p.yaml")
    assert (code, "bindings may still be needed" in err) == (1, True)
    assert Path("p.lock.yaml").read_text() == lock(a=UUID_A, b=UUID_B)


@pytest.mark.usefixtures("demo")
@pytest.mark.parametrize(
    "command",
    ["rename p.yaml a x", "convert p.yaml --to uuids", "graph p.yaml", "diff p.yaml p.yaml"],
)
def test_every_command_names_lock_for_a_conflict(run, command):
    write("p.lock.yaml", CONFLICT.replace("BASE", ""))
    assert run(*command.split()).err.endswith(" with: spade-logic lock p.lock.yaml\n")


def test_prune_spares_a_pipeline_that_shares_the_lockfile(run):
    write("p.yml", pipeline('{id: "@c", name: demo.file}'))
    write("p.lock.yaml", lock(a=UUID_A, b=UUID_B, c=UUID_C, d=UUID_D))
    assert run("lock", "--prune", "p.yaml").out == f"Dropped @d: {UUID_D}\nWrote p.lock.yaml\n"


@pytest.mark.parametrize(
    "expected",
    [
        'bindings: {"@a": <a>, "@b": B}  # flow\n',
        'bindings: {  # one\n  "@a": <a>,\n  # two\n  "@b": B,  # three\n  # four\n}\n',
        'x: &u B\nbindings: &all\n  "@a": <a>\n  "@b": *u\n',
        'bindings:\n  "@a": <a>\n  "@b": &u B\nx: *u\n',
        'x: &all\n  "@a": <a>\n  "@b": B\nbindings: *all\n',
        '{\n  "bindings": {\n    "@a": "<a>",\n    "@b": "B"\n  }\n}\n',
    ],
)
def test_a_new_binding_is_only_inserted(run, expected):
    expected = expected.replace("B", UUID_B)
    before = expected.replace('{"@a": <a>, ', "{")
    write("p.lock.yaml", "".join(line for line in before.splitlines(True) if "<a>" not in line))
    assert run("lock", "p.yaml").code == 0
    assert Path("p.lock.yaml").read_text() == expected.replace("<a>", bindings()["@a"])


@pytest.mark.parametrize(
    "text",
    [
        "bindings: {}  # one\n# two\n",
        "bindings:  # one\n  # two\n",
        "bindings: # one\n  {} # two",
        "bindings: { # one\n} # two\n",
        "bindings: ~ # one\n# two\n",
        "{ # one\n} # two\n",
        "{pipeline: p, # one\n bindings: null} # two\n",
        f'x: &x {{"@a": {UUID_A}}} # one\nbindings:\n  <<: *x # two\n',
    ],
)
def test_comments_survive_the_first_bindings(run, text):
    write("p.lock.yaml", text)
    assert (run("lock", "p.yaml").code, sorted(bindings())) == (0, ["@a", "@b"])
    assert all(each in Path("p.lock.yaml").read_text() for each in ("# one", "# two"))
