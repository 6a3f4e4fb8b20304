import errno
import os
from pathlib import Path

import pytest
from kit import FILE, STEP, UUID_A, UUID_B, UUID_C, lock, pipeline, write

import spade_logic

TEXT = """\
name: forêt  # about @a
blocks:
  - id: &first '@a'   # the source
    name: demo.file
    args: {tag: "@a", same: *first}
  - id: "@b"
    name: demo.join
    inputs: [*first, {block: @a, output: out}]
"""
LOCK = f'# ours\nbindings:\n    "@a": {UUID_A}  # old\n    "@b": {UUID_B}\n'


@pytest.fixture(autouse=True)
def _files(_apart_from_the_user):
    write("p.yaml", TEXT)
    write("p.lock.yaml", LOCK)


def files():
    return {path.name: path.read_bytes() for path in Path().glob("*.y*ml")}


@pytest.mark.parametrize(("end", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig")])
def test_only_the_code_changes(run, end, encoding):
    def saved(text):
        return text.replace("\n", end).encode(encoding)

    write("p.yaml", saved(TEXT))
    write("p.lock.yaml", saved(LOCK))
    said = "Renamed @a to @z\nWrote p.yaml\nWrote p.lock.yaml\n"
    assert run("rename", "p.yaml", "@a", "z") == (0, said, "")
    after = TEXT.replace("'@a'", "'@z'").replace("block: @a", 'block: "@z"')
    assert files() == {
        "p.yaml": saved(after.replace("same: *first", 'same: "@a"')),
        "p.lock.yaml": saved(LOCK.replace("@a", "@z")),
    }


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("@a", "@b", "p.yaml:6:9: @b is already used"),
        ("@a", "@my-code", '"@my-code" is not a short code; try @my_code'),
        ("@gone", "@z", "the pipeline has no code @gone"),
    ],
)
def test_refusals_change_nothing(run, old, new, cause):
    before = files()
    code, _, err = run("rename", "p.yaml", old, new)
    assert (code, cause in err, files()) == (1, True, before)


@pytest.mark.parametrize("name", ["p.yaml", "p.lock.yaml"])
def test_neither_is_written_if_one_is_read_only(run, name):
    before = files()
    Path(name).chmod(0o444)
    code, _, err = run("rename", "p.yaml", "@a", "@z")
    assert (code, f"{name}: the file is read-only" in err, files()) == (1, True, before)
    assert len(os.listdir()) == 2


def test_references_that_an_arg_shares_are_refused(run):
    text = pipeline(FILE, '{id: "@b", name: x, inputs: &all ["@a"], args: {names: *all}}')
    write("p.yaml", text)
    assert "an alias shares" in run("rename", "p.yaml", "@a", "@z").err
    assert Path("p.yaml").read_text() == text


def test_a_shared_lockfile_is_refused(run):
    write("p.yml", pipeline(FILE))
    assert "p.yml shares the lockfile and uses @a" in run("rename", "p.yaml", "@a", "@z").err


def test_a_crash_between_the_writes_loses_nothing(monkeypatch):
    def replace_pipeline_only(draft, target, replace=os.replace):
        if target.endswith(".lock.yaml"):
            raise KeyboardInterrupt
        replace(draft, target)

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(os, "replace", replace_pipeline_only)
        spade_logic.rename("p.yaml", "@a", "@z")
    assert (b"@z" in files()["p.yaml"], Path("p.lock.yaml").read_text()) == (True, LOCK)
    assert spade_logic.rename(Path("p.yaml"), "@a", "@z").wrote == ["p.lock.yaml"]
    assert Path("p.lock.yaml").read_text() == LOCK.replace("@a", "@z")


@pytest.mark.parametrize("failing", ["fsync", "chmod"])
def test_neither_is_replaced_until_both_are_ready(run, monkeypatch, failing):
    calls, real, before = [], getattr(os, failing), files()

    def fail_the_second(*arguments):
        calls.append(real(*arguments))
        if len(calls) == 2:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, failing, fail_the_second)
    code, _, err = run("rename", "p.yaml", "@a", "@z")
    assert (code, err) == (
        1,
        "Error: p.lock.yaml:1:1: cannot write p.lock.yaml: No space left on device\n",
    )
    assert (files(), len(os.listdir())) == (before, 2)


def test_a_failed_second_replacement_says_how_to_finish(run, monkeypatch):
    def replace_pipeline_only(draft, target, replace=os.replace):
        if target.endswith(".lock.yaml"):
            raise OSError(errno.EPERM, "Operation not permitted", draft)
        replace(draft, target)

    monkeypatch.setattr(os, "replace", replace_pipeline_only)
    err = run("rename", "p.yaml", "@a", "@z").err
    assert "cannot write p.lock.yaml: Operation not permitted; p.yaml is written" in err


@pytest.mark.parametrize("named", ["p.yaml", "link.yaml", "d/far.yaml"])
def test_each_name_of_a_linked_pipeline_keeps_its_uuids(run, named):
    os.symlink("p.yaml", "link.yaml")
    write("link.lock.yaml", lock(a=UUID_C))
    os.mkdir("d")
    os.symlink("../link.yaml", "d/far.yaml")
    assert run("rename", named, "@a", "@z").code == 0
    assert Path("p.lock.yaml").read_text() == LOCK.replace("@a", "@z")
    assert (Path("link.lock.yaml").read_text(), os.listdir("d")) == (lock(z=UUID_C), ["far.yaml"])


@pytest.mark.usefixtures("demo")
def test_a_fix_that_renames_moves_the_binding_under_each_name(run):
    write("p.yaml", pipeline(FILE.replace("@a", "@a-1")))
    os.symlink("p.yaml", "link.yaml")
    for name, uuid in ("p", UUID_A), ("link", UUID_C):
        write(f"{name}.lock.yaml", lock(**{"a-1": uuid}))
    assert "+++ b/p.lock.yaml" in run("check", "--diff", "link.yaml").out
    assert run("check", "--fix", "link.yaml").code == 0
    assert Path("p.lock.yaml").read_text() == lock(a_1=UUID_A)
    assert Path("link.lock.yaml").read_text() == lock(a_1=UUID_C)


@pytest.mark.usefixtures("demo")
def test_a_fix_takes_no_binding_from_another_pipeline(run):
    write("p.yaml", pipeline(FILE.replace("@a", "@a-1")))
    write("p.yml", pipeline(FILE.replace("@a", "@a_1")))
    write("p.lock.yaml", bindings := lock(**{"a-1": UUID_A, "a_1": UUID_B}))
    assert run("check", "--fix", "p.yaml").code == 1
    assert Path("p.lock.yaml").read_text() == bindings


def test_a_result_shows_no_credential():
    write("p.yaml", TEXT.replace("tag:", "token: hunter2, tag:"))
    change = spade_logic.rename("p.yaml", "a", "z")
    assert ("hunter2" in change.text, "hunter2" in f"{change} {change!r}") == (True, False)


def test_a_lockfile_that_another_pipeline_has_through_a_link_is_refused(run):
    write("d/q.yaml", pipeline(FILE))
    os.symlink("../p.lock.yaml", "d/q.lock.yaml")
    assert "p.yaml shares the lockfile and uses @a" in run("rename", "d/q.yaml", "@a", "@z").err


def test_converting_through_a_link_loses_no_uuid(run):
    write("p.yaml", pipeline(FILE, STEP))
    os.symlink("p.yaml", "link.yaml")
    assert (
        "p.lock.yaml binds @a to another"
        in run("convert", "link.yaml", "--to=uuids", "--write").err
    )
    write("p.yaml", pipeline(f"{{id: {UUID_C}, name: demo.file}}"))
    assert run("convert", "link.yaml", "--to=codes", "--write").code == 0
    assert f'"@file": {UUID_C}' in Path("p.lock.yaml").read_text()


def test_an_unused_binding_gives_way(run):
    write("p.lock.yaml", lock(a=UUID_A, b=UUID_B, z=UUID_C))
    assert f"in place of {UUID_C}" in run("rename", "p.yaml", "@a", "@z").out
    assert Path("p.lock.yaml").read_text() == lock(z=UUID_A, b=UUID_B)


@pytest.mark.usefixtures("demo")
class TestAdviceFromCheck:
    def test_after_a_rename_by_hand(self, run):
        write("p.yaml", pipeline(FILE, STEP).replace("@a", "@z"))
        command = run("check", "p.yaml").out.splitlines()[1].partition("with: ")[2]
        assert command == "spade-logic rename p.yaml @a @z"
        assert run(*command.split()[1:]).code == 0
        assert Path("p.lock.yaml").read_text() == LOCK.replace("@a", "@z")

    def test_after_a_file_is_moved(self, run):
        os.unlink("p.yaml")
        write("new name.yaml", pipeline(FILE, STEP))
        assert "with: mv p.lock.yaml 'new name.lock.yaml'\n" in run("check", "new name.yaml").out

    @pytest.mark.parametrize(
        ("bindings", "options"),
        [
            (lock(a=UUID_A), ()),
            (lock(x=UUID_A, y=UUID_B), ()),
            (lock(a=UUID_A, x=UUID_B), ("--select", "spade")),
        ],
    )
    def test_none_without_one_clear_cause(self, run, bindings, options):
        write("p.yaml", pipeline(FILE, STEP))
        write("p.lock.yaml", bindings)
        write("q.lock.yaml", lock(other=UUID_C))
        assert run("check", "p.yaml", *options).out == 'Wrote p.lock.yaml\nPipeline "p" is valid.\n'
