"""`check --hook`, called as a plain Git hook would call it."""

import pytest
from kit import FILE, STEP, UUID_A, lock, pipeline, write
from repositories import commit_everything, git


@pytest.fixture(autouse=True)
def _repository(demo):
    write("p.yaml", pipeline(FILE))
    write("p.lock.yaml", lock(a=UUID_A))
    commit_everything()


def test_it_fails_until_new_bindings_are_staged(run):
    write("p.yaml", pipeline(FILE, STEP))
    git("add", "p.yaml")
    for options in [], [], ["--locked"]:
        code, _, err = run("check", "--hook", "p.yaml", *options)
        assert (code, "p.lock.yaml has bindings that are not staged" in err) == (1, True)
    assert run("check", "--hook", "p.yaml", "--no-write").code == 0
    git("add", "p.lock.yaml")
    assert run("check", "--hook", "p.yaml").code == 0


def test_an_unstaged_comment_in_a_lockfile_stops_nothing(run):
    write("p.lock.yaml", "# Ours.\n" + lock(a=UUID_A))
    assert run("check", "--hook", "p.yaml").code == 0


def test_a_shallow_clone_needs_no_merge_base(run, monkeypatch, tmp_path):
    git("branch", "old")
    git("rm", "-q", "p.lock.yaml")
    commit_everything()
    git("clone", "-q", "--depth=1", "--no-single-branch", tmp_path.as_uri(), "clone")
    monkeypatch.chdir("clone")
    assert git("merge-base", "origin/old", "HEAD", check=False).returncode == 1
    monkeypatch.setenv("PRE_COMMIT_FROM_REF", "origin/old")
    monkeypatch.setenv("PRE_COMMIT_TO_REF", "HEAD")
    code, _, err = run("check", "--hook", "--locked")
    assert (code, "@a has no binding" in err) == (1, True)
