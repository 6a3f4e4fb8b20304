"""The built-in rules hold to their examples and stay plain, and an edit to them is noticed."""

import json
import re
from pathlib import Path

from kit import ROOT

from spade_logic.auditing.figures import figures
from spade_logic.auditing.golden import golden_path, headings
from spade_logic.auditing.scope import Scope
from spade_logic.checking.project import Project
from spade_logic.checking.settings import Options
from spade_logic.rulebook.rule_files import open_rulebook

GRAPH_FILES = ("shared/wiring.dl", "shared/graph.dl", "shared/contexts.dl", "spade/cycle.dl")


def audit_of_copy(run):
    code, out, err = run("audit", "--rules=copy", "--format=json")
    record = json.loads(out)
    assert (code, err) == (not record["passed"], "")
    return record


def test_copy_passes_with_the_same_golden_files(run):
    run("rules", "--copy", "copy")
    code, out, _ = run("audit", "--rules=copy", "--update")
    assert (code, "Updated" in out) == (0, False), out


def test_every_report_is_pinned_without_a_machine_path():
    for path in {golden_path(each.place.path) for each in headings(open_rulebook().examples)}:
        assert not re.search(rf"{re.escape(str(ROOT))}|/tmp\w*/", Path(path).read_text("utf-8"))


def test_deleting_the_version_7_clause_fails(run):
    run("rules", "--copy", "copy")
    rule = Path("copy/spade/invalid-binding.dl")
    text, count = re.subn(r'invalid_binding\(.*\n.*!= "version 7".*\n\)\n', "", rule.read_text())
    rule.write_text(text)
    (failure,) = audit_of_copy(run)["examples"]["failures"]
    assert count == 1
    assert any(line[0] == "-" and "version 4" in line for line in failure["details"])


def test_deleted_rule_files_leave_only_their_names_behind(run):
    run("rules", "--copy", "copy")
    Path("copy/safety/null-arg.dl").unlink()
    Path("copy/spade/unknown-output.dl").unlink()
    record = audit_of_copy(run)
    assert {"no finding is called unknown_output", "no rule is called unknown-output"} <= {
        each["message"].partition(";")[0] for each in record["static"]
    }
    assert not [each for each in record["examples"]["failures"] if "/safety/n" in each["path"]]


def test_rules_stay_plain():
    sizes = figures(Scope(Project(Options(), open_rulebook())))
    widths = {int(width): count for width, count in sizes["relations_by_width"].items()}
    assert sum(sizes["clauses_by_file"][str(ROOT / "rules" / name)] for name in GRAPH_FILES) <= 35
    assert max(widths) <= 6
    assert widths[2] + widths[3] > sum(widths.values()) / 2
    assert sizes["blanks_per_clause"] <= 0.8
