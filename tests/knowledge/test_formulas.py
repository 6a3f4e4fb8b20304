"""Formulas are parsed, and never run."""

import json
import os
import sys

import pytest
from kit import ROOT, pipeline

import spade_logic

EXAMPLE_TYPES = [ROOT / "rules" / "knowledge" / "trait-examples.blocks.yaml"]


def messages(formula):
    args = f"formula: {json.dumps(formula)}, cell_type: Float32, nodata: 0"
    text = pipeline(f'{{id: "@a", name: known.calc, args: {{{args}}}}}')
    found = spade_logic.check_text(text, blocks=EXAMPLE_TYPES, select="band-formula").findings
    return [each.message for each in found]


def test_a_formula_is_never_run():
    [message] = messages("A + open('made', 'w').write('x')")
    assert 'uses "open"' in message
    assert not os.path.exists("made")


@pytest.mark.parametrize(
    "formula",
    [
        " A * 2\n",
        "A * 1e999 + " + "9" * 400,
        "A.astype('\\d')",
        "(lambda cell: cell * 2)(A)",
        "-" * 5000 + "A",
        "A" + " + 1" * 3000,
    ],
    ids=lambda formula: formula[:20],
)
def test_an_odd_or_huge_formula_has_no_finding(formula):
    assert messages(formula) == []


@pytest.mark.parametrize("formula", ["", "A\0", "A = 1", "A ≥ 1"])
def test_text_that_does_not_parse_is_no_formula(formula):
    [message] = messages(formula)
    assert "is not a formula" in message


def test_a_pipeline_without_a_formula_or_a_crs_loads_neither_reader(monkeypatch):
    for module in "spade_logic.facts.formulas", "spade_logic.support.crs":
        monkeypatch.setitem(sys.modules, module, None)
    text = pipeline('{id: "@a", name: known.shade, args: {scale: 1, z_factor: 1}}')
    found = spade_logic.check_text(text, blocks=EXAMPLE_TYPES).findings
    assert [each.rule for each in found] == ["incompatible-input"]
