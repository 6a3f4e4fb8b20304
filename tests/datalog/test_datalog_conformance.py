"""The core cases of the datalog-conformance package, translated into the rule language.

Its defeasible/ folder is another logic, and is not run. SKIPPED lists the other files left out.
"""

import json
import re
from pathlib import Path

import datalog_conformance
import pytest
import yaml
from datalog_conformance.runner import YamlTestRunner
from datalog_conformance.schema import TestCase as Case
from kit import ENGINES

from spade_logic.datalog.engines.model import Model
from spade_logic.datalog.engines.solvers import solvers
from spade_logic.datalog.language.builder import as_clause
from spade_logic.datalog.language.lowering import validate
from spade_logic.datalog.language.parser import parse
from spade_logic.datalog.language.syntax import Atom, Clause, variables
from spade_logic.datalog.passes.arranging import arrange
from spade_logic.support.errors import Place, RuleError

CASES = Path(datalog_conformance.__file__).parent / "_tests"
SKIPPED = {
    "souffle_example_hmmer": "a 3 MB benchmark",
    "souffle_example_lubm": "a 17 MB benchmark",
}
# The suite has several names for one refusal.
REFUSALS = {
    "arity_mismatch": "takes",
    "cyclic_negation": "negation through recursion",
    "unbound_variable": "unsafe variable",
    "safety_violations": "unsafe variable",
    "SafetyViolationError": "unsafe variable",
}


def cases():
    for folder in "basic", "negation", "recursion", "errors":
        for path in sorted((CASES / folder).glob("*.yaml")):
            if path.stem not in SKIPPED:
                suite = yaml.load(path.read_bytes(), yaml.CSafeLoader)
                for entry in suite.get("tests", [suite]):
                    shared = {key: suite[key] for key in ("source", "tags") if key in suite}
                    yield pytest.param(Case.from_dict({**shared, **entry}), id=entry["name"])


def translated(rule):
    """There, any bare word is a variable, and any name may be a relation's."""

    def word(found):
        text, opening = found[1], found[2]
        if text == "not":
            return "~"
        return f"r_{text}(" if opening else text if text == "_" else f"V{text}"

    parts = re.split(r'("[^"]*")', rule.strip().rstrip("."))
    parts[::2] = [re.sub(r"\b([A-Za-z_]\w*)(\s*\()?", word, part) for part in parts[::2]]
    head, _, body = "".join(parts).partition(":-")
    return f"{head} <= {re.sub(r'[)] *,', ') &', body)}" if body else f"+ {head}"


def with_projections(clause):
    """In the cases taken from Nemo, a variable found only in a negation means any value."""
    bound = variables(*(atom for atom in clause.atoms if not atom.negated))
    body = list(clause.body)
    for at, atom in enumerate(body):
        if atom.negated and not set(variables(atom)) <= set(bound):
            kept = tuple(each for each in variables(atom) if each in bound)
            helper = Atom(f"some{atom.place.line}_{at}", kept, atom.place)
            yield Clause(helper, (atom._replace(negated=False),), atom.place)
            body[at] = helper._replace(negated=True)
    yield clause._replace(body=tuple(body))


class Evaluator:
    def __init__(self, engine, expected_error):
        self.engine = engine
        self.expected_error = expected_error

    def evaluate(self, given):
        try:
            return self.model(given)
        except RuleError as error:
            if REFUSALS.get(self.expected_error, "\0") in error.reason:
                error.code = self.expected_error
            raise

    def model(self, given):
        place = Place("case")
        clauses = [
            Clause(Atom(f"r_{name}", tuple(map(value, row)), place), (), place)
            for name, rows in given.facts.items()
            for row in rows
        ]
        for rule in map(as_clause, parse("\n".join(map(translated, given.rules)), "case")):
            clauses += [rule] if self.expected_error else with_projections(rule)
        atoms = [atom for clause in clauses for atom in (clause.head, *clause.atoms)]
        columns = {atom.relation: ["X"] * len(atom.terms) for atom in reversed(atoms)}
        for clause in clauses:
            validate(clause, columns)
        model = Model(solvers(arrange(clauses), self.engine))
        return {name.removeprefix("r_"): set(model.rows(name)) for name in columns}


def value(cell):
    return json.dumps(cell) if isinstance(cell, bool) else cell


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("case", list(cases()))
def test_case(case, engine):
    # The runner raises an AssertionError where the rows, or the refusal, are not the case's.
    YamlTestRunner(Evaluator(engine, case.expect_error)).run_test_case(case)
