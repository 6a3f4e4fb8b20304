"""Refusing clauses that no engine could evaluate soundly."""

from collections.abc import Mapping, Sequence

from spade_logic.datalog.language.syntax import ANY, Atom, Clause, Var, variables, variables_in
from spade_logic.datalog.passes.planning import plan
from spade_logic.support.errors import RuleError
from spade_logic.support.nearest import did_you_mean
from spade_logic.support.text import counted

# Python nests at most 20 loops and 100 indents, and each condition compiles to one or the other.
MOST_JOINS = 16
MOST_CONDITIONS = 40


def validate(clause: Clause, columns: Mapping[str, Sequence[str]]) -> None:
    """Check a clause against the known relations' column names."""
    for atom in clause.head, *clause.atoms:
        _check_relation(atom, columns)
    joins = sum(not atom.negated for atom in clause.atoms)
    if joins > MOST_JOINS or len(clause.body) > MOST_CONDITIONS:
        limit = f"{MOST_JOINS} joined relations and {MOST_CONDITIONS} conditions"
        raise RuleError(f"past the limit of {limit} in one clause; split it", clause.place)
    _check_safety(clause)


def _check_relation(atom: Atom, columns: Mapping[str, Sequence[str]]) -> None:
    if atom.relation not in columns:
        advice = did_you_mean(atom.relation, (name for name in columns if "#" not in name))
        raise RuleError(f"unknown relation {atom.relation}{advice}", atom.place)
    declared = columns[atom.relation]
    if len(declared) != len(atom.terms):
        raise RuleError(
            f"{atom.relation} takes {counted(len(declared), 'column')}, not {len(atom.terms)}; "
            f"did you mean {atom.relation}({', '.join(declared)})?",
            atom.place,
        )


def _check_safety(clause: Clause) -> None:
    if ANY in clause.collected:
        raise RuleError("unsafe variable _: a head needs a value in each column", clause.head.place)
    bound = set(variables(*plan(clause.body)))
    needed = [(each, condition) for condition in clause.body for each in variables(condition)]
    needed += [(each, clause.head) for each in variables_in(clause.collected)]
    # Name a variable that the author wrote in preference to one that stands for arithmetic.
    for variable, condition in sorted(needed, key=lambda need: need[0].name.startswith("#")):
        if variable not in bound:
            advice = "; write _ to mean any value" if condition.negated else ""
            reason = f"unsafe variable {variable.name}: no positive condition gives it a value"
            raise RuleError(reason + advice, condition.place)


def lone_variables(clause: Clause) -> list[Var]:
    """Variables that occur once, which is usually a misspelling. A leading _ excuses one."""
    occurrences = [*variables_in(clause.collected), *variables(*clause.body)]
    return [each for each in occurrences if occurrences.count(each) == 1 and each.name[0] != "_"]
