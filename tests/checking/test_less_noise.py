"""One slip gives one report, and advice that cannot apply is left out."""

import pytest
from kit import FILE, STEP, pipeline, write
from repositories import commit_everything, git

TUNED = '{id: "@a", name: demo.tuned}'


def test_a_blocks_missing_args_are_one_report_only_in_the_full_format(run, demo):
    path = write("p.yaml", pipeline(TUNED, TUNED.replace("@a", "@b")))
    full = run("check", path, "--format", "full").err
    assert full.count("error[missing-arg]") == 2
    assert 'block @b missing required args "size", "label", "fast"\n' in full
    assert "= hint: add size, a number, to args; size: Cells along one edge.\n" in full
    assert "failed with 2 error(s)" in full
    assert run("check", path).err.count("missing required arg ") == 6
    assert run("check", path, "--format", "concise").out.count("missing-arg") == 6


@pytest.mark.parametrize("staged", [False, True])
@pytest.mark.parametrize(("type_name", "proposed"), [("demo.step", True), ("demo.merge", False)])
def test_a_rename_is_proposed_only_within_a_type(run, demo, staged, type_name, proposed):
    run("lock", write("p.yaml", pipeline(FILE, STEP)))
    commit_everything()
    successor = f'{{id: "@c", name: {type_name}, inputs: ["@a"]}}'
    write("p.yaml", pipeline(FILE, successor, '{id: "@d", name: demo.folder}'))
    if staged:
        git("add", "p.yaml")
    assert ("rename p.yaml @b @c" in run("lock", "p.yaml").out) == proposed


def test_advice_on_a_rename_does_not_claim_to_know_the_old_type(run, demo):
    run("lock", write("p.yaml", pipeline(FILE, STEP)))
    write("p.yaml", pipeline(FILE, STEP.replace("@b", "@c")))
    assert "If you only renamed it, and its type is the same, keep" in run("lock", "p.yaml").out
