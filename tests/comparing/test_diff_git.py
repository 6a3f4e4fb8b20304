import json
import os
from pathlib import Path

import pytest
from kit import UUID_A, UUID_B, UUID_C, lock, pipeline, write
from repositories import commit_everything, git

import spade_logic

SOURCE = '{id: "@a", name: geo.read}'
STEP = '{id: "@b", name: geo.step, inputs: ["@a"]}'
TYPES = {
    "geo.read": {"version": "1.0.0", "outputs": {"out": {"type": "file"}}},
    "geo.step": {"version": "1.0.0", "inputs": {"src": {"type": "file"}}},
}
UPGRADED = {"version": "2.0.0", "inputs": {"src": {"type": "file"}, "size": {"type": "number"}}}
RULE = """\
# rule: banned
#
# No block is of a banned type.

# finding: banned(Block: block)
# message: {Block} is banned
banned(Block) <= block(Block, "TYPE")
"""


def snapshot(path="blocks.json", **changed):
    types = {**TYPES, **{f"geo.{name}": each for name, each in changed.items()}}
    write(path, json.dumps({"spade_logic_snapshot": 1, "block_types": types}))


@pytest.fixture(autouse=True)
def _repository():
    snapshot()
    write("spade-logic.toml", 'blocks = ["blocks.json"]\n')
    write("my flows/é.yaml", pipeline(SOURCE, STEP))
    write("my flows/é.lock.yaml", lock(a=UUID_A, b=UUID_B))
    write("other.yaml", pipeline(f"{{id: {UUID_C}, name: geo.read}}"))
    write("chart.yaml", "a: {{ b }}\n{{- end }}")
    commit_everything()


def summary(*paths, revision="HEAD", **setup):
    files = spade_logic.diff_git(revision, *paths, **setup).files
    return {each.path: (each.status, *(block.run for block in each.blocks)) for each in files}


def test_a_clean_tree_has_no_difference_and_stays_clean(run):
    assert run("diff", "--git", "HEAD") == (0, "No difference in 2 pipelines.\n", "")
    assert git("status", "--porcelain").stdout == ""


def test_an_upgrade_shows_its_signatures_and_the_pipelines_that_it_breaks(run):
    snapshot(step=UPGRADED)
    code, out, _ = run("diff", "--git", "HEAD")
    assert (code, out.splitlines()[:6]) == (
        1,
        [
            "Block type geo.step: changed",
            "  version: 1.0.0 -> 2.0.0",
            "  input size: added, number",
            "  used in my flows/é.yaml",
            "",
            "my flows/é.yaml: changed, and no longer valid",
        ],
    )
    assert 'block @b missing required arg "size" [missing-arg]' in out
    assert "runs: @b (a change in its type's version)" in out and "other.yaml" not in out
    assert summary("my flows", blocks="blocks.json") == {
        "my flows/é.yaml": ("changed", "cached", "runs")
    }


def test_the_old_side_has_its_own_lockfile_from_any_folder(monkeypatch):
    write("my flows/é.lock.yaml", lock(a=UUID_C, b=UUID_B))
    commit_everything()
    monkeypatch.chdir("my flows")
    assert summary(revision="HEAD~") == {"é.yaml": ("changed", "cached", "runs")}
    assert summary("é.yaml") == {"é.yaml": ("unchanged", "cached", "cached")}


def test_the_old_side_has_its_own_settings_manifests_and_rules():
    write("spade-logic.toml", 'blocks = ["geo", "blocks.json"]\nrules = ["policies"]\n')
    write("geo/blocks/read.yaml", json.dumps({"id": "geo.read", **TYPES["geo.read"]}))
    write("policies/banned.dl", RULE.replace("TYPE", "geo.read"))
    commit_everything()
    git("rm", "-rq", "policies", "geo", "blocks.json")
    snapshot("new.json", read={**TYPES["geo.read"], "version": "1.1.0"})
    write("spade-logic.toml", 'blocks = ["new.json"]\n')
    (file,) = spade_logic.diff_git("HEAD", "my flows").files
    assert [each.rule for each in file.gone_findings] == ["banned"]
    assert file.signatures == (("geo.read", (("version", "", "1.0.0", "1.1.0"),)),)
    assert [each.run for each in file.blocks] == ["runs", "may run"]


def test_blocks_that_the_revision_lacks_come_from_the_working_tree():
    git("rm", "-q", "--cached", "blocks.json", "spade-logic.toml")
    git("commit", "-qm", "Untrack")
    assert summary("other.yaml") == {"other.yaml": ("unchanged", "cached")}


def test_a_linked_snapshot_is_followed_into_the_past():
    os.rename("blocks.json", "real.json")
    os.symlink("real.json", "blocks.json")
    commit_everything()
    snapshot("real.json", step=UPGRADED)
    assert summary("my flows") == {"my flows/é.yaml": ("changed", "cached", "runs")}


def test_files_that_are_added_deleted_and_moved():
    git("mv", "my flows", "flows")
    os.remove("other.yaml")
    os.remove("chart.yaml")
    write("new.yaml", pipeline(SOURCE))
    assert summary() == {
        "new.yaml": ("added", "runs"),
        "flows/é.yaml": ("unchanged", "cached", "cached"),
        "other.yaml": ("deleted",),
    }
    assert summary("other.yaml") == {"other.yaml": ("deleted",)}
    assert not Path("new.lock.yaml").exists()


def test_a_move_that_git_does_not_see_is_followed_by_its_uuids():
    os.rename("my flows", "flows")
    os.rename("other.yaml", "moved.yaml")
    assert summary() == {
        "moved.yaml": ("unchanged", "cached"),
        "flows/é.yaml": ("unchanged", "cached", "cached"),
    }


def test_a_file_that_does_not_load_is_trouble_and_stops_no_other(run):
    write("other.yaml", "name: p\nblocks: [")
    commit_everything()
    write("other.yaml", pipeline(SOURCE))
    write("my flows/é.yaml", pipeline(SOURCE))
    code, out, err = run("diff", "--git", "HEAD")
    assert (code, "removed @b" in out, err[:27]) == (2, True, "Error: at HEAD: other.yaml:")


@pytest.mark.parametrize("path", ["blocks.json", "team/a.dl"])
def test_an_error_in_the_past_names_the_file_of_the_revision(run, path):
    write("spade-logic.toml", 'blocks = ["blocks.json"]\nrules = ["team"]\n')
    write("team/a.dl", RULE)
    sound = Path(path).read_text()
    write(path, "{")
    commit_everything()
    write(path, sound)
    assert run("diff", "--git=HEAD").err.startswith(f"Error: at HEAD: {path}:1:")


@pytest.mark.parametrize(
    "arguments",
    [["--git=nothing"], ["--git=--all"], ["--git=HEAD", "no.yaml"], ["--git=HEAD", "blocks.json"]],
)
def test_trouble_is_exit_2(run, arguments):
    code, out, err = run("diff", *arguments)
    assert (code, out, err[:7]) == (2, "", "Error: ")


def test_three_dots_compare_with_the_commit_where_the_branch_began(run):
    git("branch", "trunk")
    git("checkout", "-q", "trunk")
    os.remove("other.yaml")
    commit_everything()
    git("checkout", "-q", "-")
    assert summary(revision="trunk")["other.yaml"][0] == "added"
    for name in "trunk...", "trunk...HEAD":
        assert run("diff", "--git", name).code == 0
    assert "check out trunk first" in run("diff", "--git", "HEAD...trunk").err
    git("checkout", "-q", "--orphan", "apart")
    git("commit", "-qm", "Start anew")
    code, _, err = run("diff", "--git", "trunk...")
    assert (code, "git fetch --unshallow" in err) == (2, True)


def test_the_index_is_left_as_it_is(run):
    os.utime("other.yaml", (1, 1))
    index = Path(".git/index").read_bytes()
    assert (run("diff", "--git=HEAD").code, Path(".git/index").read_bytes()) == (0, index)


def test_what_a_sparse_checkout_leaves_out_is_not_deleted():
    git("sparse-checkout", "set", "elsewhere")
    assert summary() == {"other.yaml": ("unchanged", "cached")}
    git("sparse-checkout", "set", "--no-cone", "/*", "!*.lock.yaml")
    assert {status for status, *_ in summary().values()} == {"unchanged"}


def test_a_submodule_is_compared_with_the_commit_that_the_revision_names(run, monkeypatch):
    write("part/p.yaml", pipeline(f"{{id: {UUID_C}, name: geo.read}}"))
    with monkeypatch.context() as inside:
        inside.chdir("part")
        commit_everything()
    commit_everything()
    assert run("diff", "--git=HEAD") == (0, "No difference in 3 pipelines.\n", "")
    write("part/p.yaml", pipeline(f"{{id: {UUID_C}, name: geo.read, args: {{a: 1}}}}"))
    git("-C", "part", "commit", "-qam", "Change")
    assert summary()["part/p.yaml"] == ("changed", "runs")
    git("update-index", "--cacheinfo", f"160000,{'1' * 40},part")
    git("commit", "-qm", "Name a commit that was never fetched")
    assert "lacks its old commit" in run("diff", "--git=HEAD").err
    assert run("diff", "--git=HEAD", "other.yaml").code == 0
