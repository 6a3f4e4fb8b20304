import errno
import os
import re
import subprocess
import uuid
from pathlib import Path

import pytest
import yaml
from kit import COMMAND, FILE, STEP, UUID_A, UUID_B, UUID_C, lock, pipeline, write

pytestmark = pytest.mark.usefixtures("demo")
VALID = 'Pipeline "p" is valid.\n'


@pytest.fixture(autouse=True)
def _pipeline(_apart_from_the_user):
    write("p.yaml", pipeline(FILE, STEP))


def bindings(path="p.lock.yaml"):
    return yaml.safe_load(Path(path).read_bytes())["bindings"]


def test_new_lockfile(run):
    write("d/a.b.yml", "version: 1.10\n" + pipeline(STEP, FILE))
    assert run("check", "./d/a.b.yml") == (0, "Wrote d/a.b.lock.yaml\n" + VALID, "")
    found = bindings("d/a.b.lock.yaml")
    header = 'pipeline: p\nversion: "1.10"\n'
    assert Path("d/a.b.lock.yaml").read_text() == header + lock(a=found["@a"], b=found["@b"])
    assert {uuid.UUID(each).version for each in found.values()} == {7}
    assert run("check", "d/a.b.yml") == (0, VALID, "")


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_rewrite_keeps_everything_else(run, end):
    before = f'# ours\npipeline: old\nbindings:\n    # why\n    "@a": {UUID_A}  # kept\nNEW'
    before += f'    "@gone": {UUID_C}\nowner: x\n'
    path = write("p.lock.yaml", before.replace("NEW", "").replace("\n", end).encode())
    path.chmod(0o640)
    run("check", "p.yaml")
    after = before.replace("NEW", f'    "@b": {bindings()["@b"]}\n')
    assert path.read_bytes() == after.replace("\n", end).encode()
    assert path.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# note\n",
        "{}",
        "bindings:\n",
        "bindings: {}\n",
        "pipeline: p",
        '{"pipeline": "p"}',
        "{a:$b, x: }",
        "&anchor key:",
        "---\n",
    ],
)
def test_lockfile_without_bindings_gains_them(run, text):
    write("p.lock.yaml", text)
    assert run("check", "p.yaml").code == 0
    assert list(bindings()) == ["@a", "@b"]


@pytest.mark.parametrize(
    ("text", "first_line"),
    [
        (
            lock(a="not-a-uuid"),
            'binding "@a" in p.lock.yaml is not a valid UUID: invalid UUID length: 10',
        ),
        (
            lock(x=UUID_A.replace("-7", "-4")),
            'binding "@x" in p.lock.yaml is not a valid UUID: version 4',
        ),
        ("bindings: [a]\n", "parsing p.lock.yaml: line 1, column 11: bindings must be a mapping"),
    ],
)
def test_bad_lockfile_is_left_alone(run, text, first_line):
    write("p.lock.yaml", text)
    code, out, err = run("check", "p.yaml")
    first, second = err.splitlines()
    assert (code, out, Path("p.lock.yaml").read_text()) == (1, "", text)
    assert first.startswith(f"invalid lockfile: {first_line}")
    assert second == "To regenerate the lockfile from scratch, delete p.lock.yaml."


def test_locked_and_no_write(run):
    assert run("check", "--no-write", "p.yaml") == (0, VALID, "")
    write("p.lock.yaml", lock(a=UUID_A))
    code, _, err = run("check", "--locked", "p.yaml")
    assert (code, bindings()) == (1, {"@a": UUID_A})
    assert "p.yaml:4:10: @b has no binding in p.lock.yaml" in err
    write("p.lock.yaml", lock(a=UUID_A, b=UUID_B))
    assert run("check", "--locked", "p.yaml") == (0, VALID, "")


def test_malformed_code_writes_no_lockfile(run):
    write("p.yaml", pipeline(STEP.replace("@a", "@a-1")))
    code, out, err = run("check", "p.yaml")
    assert (code, out, Path("p.lock.yaml").exists()) == (1, "", False)
    assert err.startswith("Pipeline validation failed with 2 error(s):")
    assert err.splitlines()[3].startswith('Error: invalid short code "@a-1": ')


@pytest.mark.slow
def test_simultaneous_checks_report_what_is_on_disk():
    write("p.yaml", pipeline('{id: "@b", name: demo.step}'))
    checks = [
        subprocess.Popen([*COMMAND, "check", "p.yaml"], stdout=-1, stderr=-1) for _ in range(8)
    ]
    outputs = [b"".join(check.communicate()).decode() for check in checks]
    assert {re.search(r"block (\S+)", each)[1] for each in outputs} == {bindings()["@b"]}
    assert sum("Wrote" in each for each in outputs) == 1
    assert sorted(os.listdir()) == ["p.lock.yaml", "p.yaml", "spade-logic.toml"]


@pytest.mark.parametrize(("call", "number"), [("fsync", errno.ENOSPC), ("replace", errno.EROFS)])
def test_failed_write_leaves_the_old_file(run, monkeypatch, call, number):
    def fail(*arguments):
        raise OSError(number, os.strerror(number))

    write("p.lock.yaml", lock(a=UUID_A))
    monkeypatch.setattr(os, call, fail)
    code, _, err = run("check", "p.yaml")
    assert (code, bindings()) == (1, {"@a": UUID_A})
    assert f"cannot write the lockfile: {os.strerror(number)}" in err
    assert sorted(os.listdir()) == ["p.lock.yaml", "p.yaml", "spade-logic.toml"]


def test_kill_during_a_write_leaves_the_old_file(run):
    write("p.lock.yaml", lock(a=UUID_A))
    dying = (
        "import os; os.replace = lambda *_: os.kill(os.getpid(), 9); import spade_logic.__main__"
    )
    assert subprocess.run([COMMAND[0], "-c", dying, "check", "p.yaml"]).returncode == -9
    assert bindings() == {"@a": UUID_A}
    assert run("check", "p.yaml").code == 0
    assert sorted(os.listdir()) == ["p.lock.yaml", "p.yaml", "spade-logic.toml"]


def test_linked_lockfile_stays_a_link(run):
    Path("p.lock.yaml").symlink_to(write("real/x.yaml", lock(a=UUID_A)))
    run("check", "p.yaml")
    assert Path("p.lock.yaml").is_symlink()
    assert list(bindings("real/x.yaml")) == ["@a", "@b"]
