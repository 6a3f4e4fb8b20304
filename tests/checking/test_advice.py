"""Hints and fixes are worked out only as far as they are shown, and shared only where equal."""

import pytest
from kit import FILE, pipeline, write

import spade_logic
from spade_logic.checking.checker import check_pipeline
from spade_logic.checking.project import Workspace
from spade_logic.checking.settings import Options
from spade_logic.documents.source import Source

pytestmark = pytest.mark.usefixtures("demo")


def step(name, reference):
    return f'{{id: "@{name}", name: demo.step, inputs: ["@{reference}"]}}'


@pytest.fixture
def verdict():
    text = pipeline(FILE, step("first", "a"), step("b", "frist"), step("c", "firts"))
    return check_pipeline(Workspace(Options()).project_in("."), Source.of_text("p.yaml", text))


def test_hinted_findings_lack_only_the_fixes(verdict):
    assert [len(each.fixes) for each in verdict.findings] == [1, 1]
    assert verdict.hinted_findings == [each._replace(fixes=()) for each in verdict.findings]


def test_findings_on_lines_are_whole(verdict):
    first, second = verdict.findings
    assert verdict.findings_on_lines(second.line, second.line) == [second]
    assert verdict.findings_on_lines(1, first.line) == [first]


def test_a_hint_on_a_reference_names_the_source_in_each_block():
    rule = """\
# rule: traced
# level: warning
# finding: traced(Block: block, Index: index)
# message: a reference
# at: Block inputs Index
#
# No block has a reference.

# hint: it leads to {Index:source}
traced(Block, Index) <= reference(Block, Index, _)
"""
    write("traced.dl", rule)
    text = pipeline(FILE, step("b", "a"), step("c", "b"))
    found = spade_logic.check_text(text, rules="traced.dl", select="traced").findings
    assert [each.hints for each in found] == [("it leads to @a",), ("it leads to @b",)]
