"""Pipelines beside a collection's blocks/ folder, and the `format` setting."""

import subprocess

import pytest
from kit import DEMO, FILE, install, pipeline, write

import spade_logic

MANIFEST = """\
    id: team.clean
    version: 1.0.0
    inputs: {table: {type: file}}
    outputs: {out: {type: file}}
"""
MIXED = pipeline(FILE, '{id: "@b", name: team.clean, inputs: ["@a"]}')


@pytest.fixture
def collection():
    write("blocks/clean.yaml", MANIFEST)
    write("R/clean.R", "")
    write("pipelines/p.yaml", MIXED)


def test_own_types_come_on_top_of_the_installed_ones(run, collection):
    stale = "id: team.clean\ninputs: {old: {type: directory}}"
    source = "id: demo.file\noutputs: {out: {type: file}}"
    install("spade", ("team.clean", "0.1.0", stale), ("demo.file", "1.0.0", source))
    assert run("check", ".").code == 0
    assert spade_logic.check("pipelines/p.yaml").valid
    assert 'input "old"' in run("check", "pipelines/p.yaml", "--select", "spade").err


def test_own_types_come_on_top_of_named_blocks(run, collection):
    assert run("check", "pipelines/p.yaml", "--blocks", DEMO).code == 0
    exact = run("check", "pipelines/p.yaml", "--blocks", DEMO, "--select", "spade")
    assert '"team.clean" not found' in exact.err


def test_own_types_need_no_registry(run, collection):
    assert '"demo.file" not found' in run("check", "pipelines/p.yaml").err


def test_a_broken_own_manifest_troubles_only_its_users(run, collection, demo):
    write("blocks/clean.yaml", "id: team.clean\ninputs: [")
    assert run("check", write("q.yaml", pipeline(FILE))).code == 0


def test_a_collection_outside_the_repository_is_not_its_own(run, collection, demo):
    write("pipelines/.git", "")
    assert '"team.clean" not found' in run("check", "pipelines/p.yaml").err


def test_diff_and_the_hook_see_a_changed_own_manifest(run, collection, demo):
    run("lock", "pipelines/p.yaml")
    for command in "init -q", "add .", "-c user.name=a -c user.email=a@b commit -qm first":
        subprocess.run(["git", *command.split()], check=True)
    write("blocks/clean.yaml", MANIFEST.replace("table: {type: file}", "table: {type: directory}"))
    assert "incompatible-input" in run("check", "--hook", "blocks/clean.yaml").err
    compared = run("diff", "--git", "HEAD")
    assert compared.code == 1 and "incompatible-input" in compared.out


def test_the_format_setting_yields_to_the_command_line(run):
    write("repo/spade-logic.toml", f"blocks = ['{DEMO}']\nformat = 'concise'")
    path = write("repo/p.yaml", pipeline('{id: "@a", name: demo.step}'))
    for checked in path, "repo":
        assert "repo/p.yaml:3:" in run("check", checked, "--no-write").out
    for option in ("--format", "spade"), ("--select", "spade"), ("--diff",):
        assert run("check", path, "--no-write", *option).err.startswith("Pipeline validation")


def test_an_unknown_format_is_refused(run):
    write("spade-logic.toml", "format = 'long'")
    code, _, err = run("check", write("p.yaml", pipeline(FILE)))
    assert code == 2 and "spade-logic.toml:1:1: format must be one of spade, full" in err
