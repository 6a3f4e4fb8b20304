"""The built-in rules hold to their examples and stay plain, and an edit to them is noticed."""

import json
import re
from pathlib import Path

import pytest
from kit import ROOT

from spade_logic.auditing.expectations import golden_path, headings
from spade_logic.auditing.scope import Scope, figures
from spade_logic.checking.project import Project
from spade_logic.checking.settings import Options
from spade_logic.rulebook.rule_files import open_rulebook

GRAPH_FILES = ("shared/wiring.dl", "shared/graph.dl", "shared/contexts.dl", "spade/cycle.dl")


def test_every_report_is_pinned_without_a_machine_path():
    for path in {golden_path(each.place.path) for each in headings(open_rulebook().examples)}:
        assert not re.search(rf"{re.escape(str(ROOT))}|/tmp\w*/", Path(path).read_text("utf-8"))


def test_a_copy_has_the_same_rules_and_golden_files(run):
    def contents(root):
        files = (each for each in Path(root).rglob("*") if each.is_file())
        return {each.relative_to(root): each.read_bytes() for each in files}

    run("rules", "--copy", "copy")
    # The comparison is a program of its own, which only `diff` runs.
    assert contents("copy") == {
        path: data
        for path, data in contents(ROOT / "rules").items()
        if path.parts[0] != "comparison"
    }


@pytest.mark.slow
def test_an_audit_of_an_edited_copy_reports_each_edit(run):
    run("rules", "--copy", "copy")
    rule = Path("copy/spade/invalid-binding.dl")
    text, count = re.subn(r'invalid_binding\(.*\n.*!= "version 7".*\n\)\n', "", rule.read_text())
    rule.write_text(text)
    Path("copy/safety/null-arg.dl").unlink()
    Path("copy/spade/unknown-output.dl").unlink()

    code, out, err = run("audit", "--rules=copy", "--format=json")

    record = json.loads(out)
    assert (count, code, err, record["passed"]) == (1, 1, "", False)
    assert {"no finding is called unknown_output", "no rule is called unknown-output"} <= {
        each["message"].partition(";")[0] for each in record["static"]
    }
    failures = record["examples"]["failures"]
    assert not [each for each in failures if "/safety/n" in each["path"]]
    (failure,) = [each for each in failures if "invalid-binding" in each["path"]]
    assert any(line[0] == "-" and "version 4" in line for line in failure["details"])


def test_rules_stay_plain():
    sizes = figures(Scope(Project(Options(), open_rulebook())))
    widths = {int(width): count for width, count in sizes["relations_by_width"].items()}
    assert sum(sizes["clauses_by_file"][str(ROOT / "rules" / name)] for name in GRAPH_FILES) <= 35
    assert max(widths) <= 6
    assert widths[2] + widths[3] > sum(widths.values()) / 2
    assert sizes["blanks_per_clause"] <= 0.8
