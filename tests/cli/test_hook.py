"""The hook under real pre-commit and Git. It runs this checkout, so nothing is installed."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from kit import COMMAND, FILE, ROOT, UUID_A, lock, pipeline, write
from repositories import commit_everything, environment, git

pytest.importorskip("pre_commit")
SOURCE = "id: mine.source\noutputs: {out: {type: file}}\n"
SNAPSHOT = '{"spade_logic_snapshot": 1, "block_types": {"demo.file": {}}}'
SETTINGS = 'blocks = ["blocks.json", "mine"]\nrules = ["policies"]\n'
RULE = """\
# rule: banned
#
# No block is of a banned type.

# finding: banned(Block: block)
# message: {Block} is banned
banned(Block) <= block(Block, "TYPE")
"""


def configure(*arguments):
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    entry = hook["entry"].replace("spade-logic", shlex.join(COMMAND), 1)
    local = {**hook, "entry": entry, "language": "system", "args": list(arguments)}
    config = {"repos": [{"repo": "local", "hooks": [local]}]}
    write(".pre-commit-config.yaml", yaml.safe_dump(config))


def pre_commit(*arguments):
    command = [sys.executable, "-m", "pre_commit", *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=environment())


def commit(*paths):
    """Whether the commit of these paths went through, and what the hook said."""
    git("add", "-A", "--", *paths)
    done = git("commit", "-m", "Change", check=False)
    return done.returncode == 0, done.stderr


@pytest.fixture(autouse=True)
def _repository(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path_factory.getbasetemp() / "pre-commit"))
    write("spade-logic.toml", SETTINGS)
    write("blocks.json", SNAPSHOT)
    write("mine/blocks/source.yaml", SOURCE)
    write("mine/blocks/other.yaml", "id: mine.other\n")
    write("policies/banned.dl", RULE.replace("TYPE", "none"))
    write("my flows/a.yaml", pipeline(FILE))
    write("my flows/a.lock.yaml", lock(a=UUID_A))
    write("my flows/b.yaml", pipeline(f"{{id: {UUID_A}, name: mine.source}}"))
    configure()
    commit_everything()
    assert pre_commit("install").returncode == 0


@pytest.mark.parametrize(
    ("path", "text", "said"),
    [
        ("my flows/a.lock.yaml", "<<<<<<< ours\na: 1\n=======\n>>>>>>> theirs\n", "a.lock.yaml"),
        ("my flows/a.lock.yaml", None, "Git does not track my flows/a.lock.yaml"),
        ("blocks.json", SNAPSHOT.replace("file", "other"), "my flows/a.yaml:3"),
        ("spade-logic.toml", 'blocks = ["mine"]', "my flows/a.yaml:3"),
        ("spade-logic.toml", None, "no block manifests"),
        ("policies/banned.dl", RULE.replace("TYPE", "demo.file"), "@a is banned"),
        ("mine/blocks/source.yaml", SOURCE + "inputs: {n: {type: number}}", "my flows/b.yaml:3"),
        ("mine/blocks/source.yaml", None, "my flows/b.yaml:3"),
        ("my flows/b.yaml", "name: p\nblocks: [", "my flows/b.yaml:"),
    ],
)
@pytest.mark.slow
def test_a_commit_of_one_file_that_breaks_a_pipeline_fails(path, text, said):
    if text is None:
        os.remove(path)
    else:
        write(path, text)
    passed, output = commit(path)
    assert (passed, said in output) == (False, True), output


def test_a_new_lockfile_must_be_committed_too():
    write("new.yaml", pipeline(FILE))
    for _ in "written", "already there":
        passed, output = commit("new.yaml")
        assert (passed, "Git does not track new.lock.yaml" in output) == (False, True)
    assert commit("new.lock.yaml")[0]


def test_a_finding_has_its_file_line_and_short_code():
    configure("--locked", "--select=spade")
    write("my flows/a.yaml", pipeline('{id: "@a", name: demo.file, inputs: ["@a"]}'))
    passed, output = commit(".")
    assert (passed, "my flows/a.yaml:3:" in output, "@a" in output) == (False, True, True)
    assert UUID_A not in output


@pytest.mark.slow
def test_other_yaml_and_pipelines_that_it_does_not_affect_stop_no_commit():
    write("old/broken.yaml", pipeline(FILE, FILE))
    commit_everything()
    write("chart/templates/service.yaml", "name: {{ .Values.name }}\n{{- if .Values.x }}\n")
    write(".semaphore/semaphore.yml", "blocks: [{name: Test, task: {}}]\n")
    write("mine/README.md", "Our blocks.\n")
    os.remove("my flows/b.yaml")
    passed, output = commit(".")
    assert passed, output
    assert pre_commit("run", "--all-files").returncode == 1
    write("spade-logic.toml", SETTINGS + 'exclude = ["old/"]\n')
    assert commit("spade-logic.toml")[0]


@pytest.mark.slow
def test_a_deletion_counts_in_a_range_of_commits():
    Path("mine/blocks/source.yaml").unlink()
    commit_everything()
    assert "my flows/b.yaml:3" in pre_commit("run", "--from-ref=HEAD~", "--to-ref=HEAD").stdout
