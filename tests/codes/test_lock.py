import json
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from kit import FILE, STEP, UUID_A, UUID_B, UUID_C, lock, pipeline, write
from repositories import commit_everything, git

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


def test_renew_changes_one_uuid_and_nothing_else(run):
    text = f'bindings:\n    "@b": &u {UUID_B}  # why\n    "@a": {UUID_A}\n    "@old": *u\n'
    write("p.lock.yaml", text)
    code, out, _ = run("lock", "p.yaml", "--renew", "b")
    new = bindings()["@b"]
    assert (code, out) == (0, f"Renewed @b: {new}, in place of {UUID_B}\nWrote p.lock.yaml\n")
    assert (new != UUID_B, new[14]) == (True, "7")
    assert Path("p.lock.yaml").read_text() == text.replace(UUID_B, new).replace("*u", UUID_B)
    assert spade_logic.lock("p.yaml", renew="@a").wrote == ["p.lock.yaml"]
    assert bindings()["@a"] != UUID_A


def test_renew_takes_a_block_that_is_written_as_a_uuid():
    text = pipeline(FILE, STEP).replace('"@a"', UUID_A)
    write("p.yaml", text.replace(f"[{UUID_A}]", f"[{UUID_A.upper()}]"))
    new = spade_logic.lock("p.yaml", renew=[UUID_A]).notes[0].split()[-1]
    assert Path("p.yaml").read_text() == text.replace(UUID_A, new) != text


@pytest.mark.parametrize(
    ("path", "said"), [("p.yaml", "the pipeline has no code @gone"), (".", "takes one pipeline")]
)
def test_renew_refuses_what_it_cannot_find(run, path, said):
    code, _, err = run("lock", path, "--renew=@gone")
    assert (code != 0, said in err, Path("p.lock.yaml").exists()) == (True, True, False)


def test_two_used_codes_never_stay_on_one_uuid(run):
    write("p.lock.yaml", lock(a=UUID_A, b=UUID_A))
    code, _, err = run("lock", "p.yaml")
    assert (code, err.endswith("spade-logic lock p.yaml --renew @b\n")) == (1, True)
    assert run("lock", "p.yaml", "--renew", "@b").code == 0
    assert bindings()["@a"] == UUID_A != bindings()["@b"]


def files_for(*codes):
    return pipeline(*(f'{{id: "@{code}", name: demo.file}}' for code in codes))


RENAMED = {"cc": UUID_A, "c": UUID_B}, {"c": UUID_A, "d": UUID_D}
MERGES = {
    "renamed and reused": (*RENAMED, {"cc": UUID_A, "c": UUID_B, "d": UUID_D}),
    "renewed": ({"c": UUID_B}, {"c": UUID_A, "d": UUID_D}, {"c": UUID_B, "d": UUID_D}),
    "renamed": ({"cc": UUID_A}, {"c": UUID_A, "d": UUID_D}, {"cc": UUID_A, "d": UUID_D}),
    "pruned but used": ({"e": UUID_B}, RENAMED[1], {"c": UUID_A, "d": UUID_D, "e": UUID_B}),
}


@pytest.mark.parametrize("turn", [1, -1])
@pytest.mark.parametrize("name", MERGES)
def test_a_merge_takes_each_sides_changes_from_gits_base(name, turn):
    *sides, merged = MERGES[name]
    ours, theirs = sides[::turn]
    write("p.lock.yaml", lock(c=UUID_A))
    commit_everything()
    git("checkout", "-qb", "theirs")
    write("p.lock.yaml", lock(**theirs))
    git("commit", "-qam", "Theirs")
    git("checkout", "-q", "-")
    write("p.lock.yaml", lock(**ours))
    git("commit", "-qam", "Ours")
    assert git("merge", "theirs", check=False).returncode
    write("p.yaml", files_for(*merged))
    assert not [note for note in spade_logic.lock("p.yaml").notes if "bound on both" in note]
    assert bindings() == {f"@{code}": uuid for code, uuid in merged.items()}


@pytest.mark.parametrize("style", ["--diff3", "-q"])
@pytest.mark.parametrize("turn", [1, -1])
def test_a_reused_code_is_merged_outside_a_repository_too(style, turn):
    write("base", lock(c=UUID_A))
    for name, side in zip(["p.lock.yaml", "theirs"], RENAMED[::turn], strict=True):
        write(name, lock(**side))
    assert git("merge-file", style, "p.lock.yaml", "base", "theirs", check=False).returncode
    write("p.yaml", files_for("cc", "c", "d"))
    spade_logic.lock("p.yaml")
    assert bindings() == {"@cc": UUID_A, "@c": UUID_B, "@d": UUID_D}


@pytest.mark.parametrize("pruned", ["p.yaml", "fork/q.yaml"])
def test_prune_spares_a_pipeline_that_is_linked_to_the_lockfile(run, pruned):
    write("p.lock.yaml", lock(a=UUID_A, b=UUID_B, c=UUID_C, d=UUID_D))
    write("fork/q.yaml", files_for("c"))
    Path("fork/q.lock.yaml").symlink_to("../p.lock.yaml")
    git("init", "-q")
    assert run("lock", "--prune", pruned).code == 0
    assert (list(bindings()), Path("fork/q.lock.yaml").is_symlink()) == (["@a", "@b", "@c"], True)
