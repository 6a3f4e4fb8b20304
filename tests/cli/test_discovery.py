import json
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest
from kit import DEMO, FILE, UUID_A, lock, pipeline, write
from repositories import git

from spade_logic.checking.discovery import Candidate, discover

pytestmark = pytest.mark.usefixtures("demo")
MANIFEST = "id: geo.cut\nversion: 1.0.0\ninputs: {}\noutputs: {}\n"
OTHER_YAML = [
    'kind: Service\nmetadata:\n  name: {{ include "name" . }}\n{{- if .Values.x }}\n',
    "blocks:\n{% for each in steps %}\n  - name: {{ each }}\n{% endfor %}\n",
    "blocks: [{name: Test, task: {}}]\n",
    "version: v1.0\nname: CI\nblocks:\n  - {name: Node.js, task: {jobs: []}}\n",
    "blocks: [{type: section, text: Hello}]\n",
    "site: x\nblocks: {header: {width: 3}}\n",
]
BROKEN_PIPELINES = [
    "blocks: [",
    'name: p\nblocks:\n  - id: "@a"\n   name: demo.file\n',
    'name: p\nblokcs:\n  - id: "@a"\n   inputs: [\n',
    f"name: p\nblocks:\n  - id: {UUID_A}\n    name: demo.fetch\n    args: {{{{ uri }}}}\n",
    '{"name": "p", "blocks": [',
    "name: p\nblocks:\n",
    f"name: p\nblokcs: [{{id: {UUID_A}, name: demo.file}}]\n",
    "name: p\nblocks: [{id: a, name: file}]\n",
    "name: p\nblocks: [{name: demo.step, inputs: [], note: x}]\n",
    'name: p\nblocks: {"@a": {name: demo.file}}\n',
]


def checked(run, *arguments):
    out = run("check", *arguments, "--no-write", "--format=json").out
    return [each["path"] for each in json.loads(out)["files"]]


@pytest.mark.parametrize("text", OTHER_YAML)
def test_other_yaml_is_passed_over(run, text):
    write("p.yaml", pipeline(FILE))
    write("other.yaml", text)
    assert checked(run, ".") == checked(run, "p.yaml", "other.yaml", "--only-pipelines")
    assert checked(run, ".") == ["p.yaml"]


@pytest.mark.parametrize("text", BROKEN_PIPELINES)
@pytest.mark.parametrize("path", ["d/p.yaml", "d/blocks/p.yaml"])
def test_a_broken_pipeline_is_never_passed_over(run, text, path):
    write("d/good.yaml", pipeline(FILE))
    write(path, text)
    for arguments in ["d"], [path, "--only-pipelines"]:
        code, out, _ = run("check", *arguments, "--no-write", "--format=concise")
        assert (code, path in out) == (1, True)


@pytest.mark.parametrize("text", ["", "a: [", "name: p\n"])
def test_whatever_has_a_lockfile_is_a_pipeline(run, text):
    write("p.yaml", text)
    write("p.lock.yaml", lock(a=UUID_A))
    assert run("check", "p.yaml", "--only-pipelines").code == 1


def test_a_broken_link_in_a_walk_fails(run):
    write("good.yaml", pipeline(FILE))
    os.symlink("gone.yaml", "p.yaml")
    assert run("check", ".", "--no-write").code == 1


def test_a_lockfile_among_the_paths_stands_for_its_pipeline(run):
    for name in "a.yaml", "b.yml":
        write(name, pipeline(FILE))
    write("a.lock.yaml", lock(a=UUID_A))
    write("b.lock.yaml", "<<<<<<< ours\nbindings: [\n")
    assert checked(run, "a.lock.yaml", "a.yaml", "b.lock.yaml") == ["a.yaml", "b.yml"]
    code, _, err = run("check", "a.yaml", "nope.lock.yaml")
    assert (code, "nope.lock.yaml" in err and "No such file" in err) == (1, True)


def test_gitignore_files_count_from_the_repositorys_root_down(run, monkeypatch):
    write(".gitignore", "kept.yaml\n")
    write("repo/.git/HEAD", "")
    write("repo/.gitignore", "\ufeffbuild/\r\n*.gen.yaml\r\n/d/top.yaml\r\n".encode())
    write("repo/d/.gitignore", "!wanted.gen.yaml\n")
    for name in "kept", "top", "build/p", "a.gen", "wanted.gen", "sub/top":
        write(f"repo/d/{name}.yaml", pipeline(FILE))
    monkeypatch.chdir("repo/d")
    assert checked(run, ".") == ["kept.yaml", "wanted.gen.yaml", "sub/top.yaml"]
    assert checked(run, "build", "a.gen.yaml") == ["build/p.yaml", "a.gen.yaml"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("odd", ["[a-Z]", "[[:digit:]]", "[x&&y]", "\\", "!"])
def test_an_odd_pattern_does_not_stop_the_others(run, odd):
    write(".gitignore", f"{odd}\nbuild/\n")
    for name in "p", "build/p":
        write(f"{name}.yaml", pipeline(FILE))
    assert checked(run, ".") == ["p.yaml"]


def test_a_file_that_git_tracks_is_not_ignored(run):
    write("spade-logic.toml", f"blocks = '{DEMO}'\nexclude = ['old.yaml']\n")
    write(".gitignore", "runs/\n*.gen.yaml\n")
    tracked = ["d/a.gen.yaml", "d/runs/b.yaml", "d/runs/old.yaml", "d/runs/.hidden/c.yaml"]
    for name in *tracked, "d/runs/untracked.yaml":
        write(name, pipeline(FILE))
    git("init", "-q")
    git("add", "--force", *tracked)
    assert checked(run, ".") == checked(run, "d") == tracked[:2]


def test_a_fix_leaves_ignored_files_alone(run):
    text = pipeline("{id: @a, name: demo.file}")
    write(".gitignore", "build\n")
    write("build/p.yaml", text)
    code, _, err = run("check", ".", "--fix")
    assert (code, ".gitignore" in err) == (1, True)
    assert (os.listdir("build"), Path("build/p.yaml").read_text()) == (["p.yaml"], text)


def test_gits_own_lists_of_ignored_files_count(run, monkeypatch):
    for name in "kept", "local", "d/local", "global", "nested/local", "build/p", "build/deep/p":
        write(f"{name}.yaml", pipeline(FILE))
    git("init", "-q")
    git("init", "-q", "nested")
    git("config", "core.excludesFile", str(write("ignore", "global.yaml").resolve()))
    write(".git/info/exclude", "local.yaml\nbuild/\n")
    assert checked(run, ".") == ["kept.yaml", "nested/local.yaml"]
    assert checked(run, "d", "kept.yaml") == ["kept.yaml"]
    assert checked(run, "build") == ["build/p.yaml", "build/deep/p.yaml"]
    assert checked(run, "build/deep") == ["build/deep/p.yaml"]


@pytest.mark.parametrize("variables", ["hook", "folder", "folder and tree"])
def test_a_tracked_file_is_found_when_the_environment_names_the_repository(
    run, monkeypatch, variables
):
    write(".gitignore", "*.gen.yaml\n")
    for name in "a.gen", "b.gen":
        write(f"sub/{name}.yaml", pipeline(FILE))
    git("init", "-q")
    git("add", "--force", "sub/a.gen.yaml")
    if variables != "hook":
        os.rename(".git", ".elsewhere")
    if variables == "folder and tree":
        monkeypatch.setenv("GIT_WORK_TREE", ".")
    monkeypatch.setenv("GIT_DIR", os.path.abspath(".git") if variables == "hook" else ".elsewhere")
    assert checked(run, "sub") == ["sub/a.gen.yaml"]


def test_a_named_file_starts_no_process(run, monkeypatch):
    write("p.yaml", pipeline(FILE))
    git("init", "-q")
    monkeypatch.delattr(subprocess, "run")
    assert run("check", "p.yaml").code == 0


@pytest.mark.parametrize("seed", range(25))
def test_a_walk_ignores_what_git_does(seed):
    chance = random.Random(seed)
    folders = ["", "a/", "b/", "a/a/", "a/b/", "b/a/", "a/b/a/"]
    for name in (f"{folder}{stem}.yaml" for folder in folders for stem in "xy"):
        write(name, "")
    steps = ["a", "b", "*", "**", "x.yaml", "*.yaml", "[xa]*", "?"]
    for folder in chance.sample(folders[:5], 3):
        patterns = (
            chance.choice(["", "!"])
            + chance.choice(["", "", "/"])
            + "/".join(chance.choices(steps, k=chance.choice([1, 1, 2, 3])))
            + chance.choice(["", "", "/"])
            for _ in range(4)
        )
        write(f"{folder}.gitignore", "\n".join([*patterns, "# x.yaml", "\\", "!", "[z"]))
    outside = [entry.path for entry in discover(["."]) if isinstance(entry, Candidate)]
    git("init", "-q")
    by_git = git("ls-files", "--others", "--exclude-per-directory=.gitignore", "*.yaml").stdout
    walked = [entry.path for entry in discover(["."]) if isinstance(entry, Candidate)]
    assert sorted(walked) == sorted(outside) == by_git.split()


def test_exclude_holds_for_walks_and_tools_but_not_for_a_name(run):
    write("spade-logic.toml", f"blocks = '{DEMO}'\nexclude = ['./old', 'draft-*', '!draft-b*']\n")
    write("old/spade-logic.toml", f"blocks = '{DEMO}'\n")
    names = ["d/draft-a.yaml", "d/draft-b.yaml", "d/old/p.yaml", "old/p.yaml"]
    for name in names:
        write(name, pipeline(FILE))
    assert checked(run, ".") == checked(run, "d") == names[1:3]
    assert checked(run, *names, "--only-pipelines") == names[1:3]
    assert checked(run, *names) == names


def test_pathspec_is_imported_only_for_a_pattern():
    write("d/p.yaml", pipeline(FILE))
    script = (
        "import sys; from spade_logic.checking.discovery import discover;"
        "discover(['d']); print('pathspec' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"False"


def test_a_collections_folder_is_checked_with_its_pipelines(run):
    write("geo/blocks/cut.yaml", MANIFEST)
    write("geo/R/cut.R", "")
    collection = "geo/blocks: Collection is valid. 1 block(s) checked.\n"
    assert run("check", "geo") == (0, collection, "")
    write("geo/examples/p.yaml", pipeline(FILE))
    pipelines = 'geo/examples/p.yaml: Pipeline "p" is valid.\n'
    assert run("check", "geo", "--no-write") == (0, collection + pipelines, "")
    assert run("check", "geo", "--select=collection") == (0, collection, "")
    assert run("check", "geo", "--diff") == (0, "", "")
    write("geo/blocks/cut2.yaml", "id: [")
    code, out, err = run("check", "geo", "--no-write")
    assert (code, out, err.count("cut2.yaml")) == (1, pipelines, 1)
    assert err.endswith("1 collection and 1 pipeline checked: 1 invalid.\n")


def test_manifests_without_code_are_a_collection_only_if_they_are_alone(run):
    write("geo/blocks/cut.yaml", MANIFEST)
    assert "entrypoint file R/cut.R does not exist" in run("check", "geo").err
    write("geo/p.yaml", pipeline(FILE))
    assert checked(run, "geo") == ["geo/p.yaml"]


@pytest.mark.parametrize(
    ("name", "text", "rule"),
    [
        ("cut.yaml", MANIFEST + "netwrok: true\n", "unknown-manifest-key"),
        ("cut.yaml", MANIFEST + "kind: mapper\n", "unknown-kind"),
        ("copy.yaml", MANIFEST + "entrypoint: cut\n", "duplicate-manifest-id"),
        ("trim.yml", MANIFEST, "ignored-manifest"),
    ],
)
def test_faults_that_spade_passes_in_a_collection(run, name, text, rule):
    write("blocks/cut.yaml", MANIFEST)
    write("R/cut.R", "")
    write(f"blocks/{name}", text)
    for path in [], ["."]:
        code, _, err = run("check", *path, "--strict")
        assert (code, f"blocks/{name}:" in err, f"[{rule}]" in err) == (1, True, True)
        assert run("check", *path, "--select=spade").code == 0
