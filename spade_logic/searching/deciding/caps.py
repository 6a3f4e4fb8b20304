"""Numbers that a recursion counts up have no end over all choices, so each has a cap.

`_overflow(Cap)` holds for a pipeline that passes one. Such a pipeline counts as a model, and the
search then raises the cap and starts again. So a cap never hides a witness.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from spade_logic.datalog.language.dependencies import assignment, plan
from spade_logic.datalog.language.syntax import (
    Arithmetic,
    Clause,
    Test,
    Var,
    shown_name,
    variables,
    variables_in,
)
from spade_logic.datalog.passes.descent import head_terms
from spade_logic.searching.deciding.programs import Program
from spade_logic.support.errors import UndecidedError

_LARGEST = 2000


class Caps:
    def __init__(self, program: Program) -> None:
        manifests = program.project.catalog.everything
        most_outputs = max(len(manifests[name].outputs) for name in program.types)
        self.walks = walks(program)
        self.raised: dict[str, int] = {}
        self._least = max(1, program.bounds.references * most_outputs - 1)

    def of(self, cap: str) -> int:
        return self.raised.get(cap, self._least)

    def raise_all(self, caps: Iterable[str]) -> None:
        for cap in caps:
            if self.of(cap) > _LARGEST:
                raise UndecidedError(f"the search cannot bound the values of {shown_name(cap)}")
            self.raised[cap] = 2 * self.of(cap) + 1


class Walk(NamedTuple):
    start: int
    stride: int


def walks(program: Program) -> dict[str, Walk]:
    """The relations that count steps from block to block, such as a depth.

    A walk that met a block twice could go round for ever, and no check would end. So the count is
    bounded by the number of blocks, which the solver would take very long to prove.
    """
    defining: dict[str, list[Clause]] = {}
    for clause in program.clauses:
        defining.setdefault(clause.head.relation, []).append(clause)
    found = {}
    for name, clauses in defining.items():
        declared = program.relations.get(name)
        if declared and list(declared.columns.values()) == ["block", "number"]:
            steps = list(filter(None, map(_step, clauses)))
            if len(steps) == len(clauses):
                found[name] = Walk(*map(max, zip(*steps, strict=True)))
    return found


def _step(clause: Clause) -> Walk | None:
    """For a clause that starts a count at a constant, or only adds a constant to it."""
    count = head_terms(clause)[1]
    if isinstance(count, int):
        return Walk(abs(count), 0)
    used = [*variables(*clause.body), clause.head.terms[0]]
    earlier = [a.terms[1] for a in clause.atoms if a.relation == clause.head.relation]
    for test in clause.body:
        match test:
            case Test("==", Var() as new, Arithmetic("+", Var() as old, int(stride)), _, False):
                if (new, [old], used.count(new), used.count(old)) == (count, earlier, 1, 2):
                    return Walk(0, abs(stride))
    return None


def unbounded(clauses: Sequence[Clause]) -> dict[Clause, list[Var]]:
    """In the clauses of one recursion, the variables that are calculated from ever new values."""
    endless = {(c.head.relation, at) for c in clauses for at in range(len(c.head.terms))}
    while True:
        loose = {clause: _loose(clause, endless) for clause in clauses}
        still = {
            (clause.head.relation, at)
            for clause in clauses
            for at, term in enumerate(head_terms(clause))
            if isinstance(term, Var) and term in loose[clause]
        }
        if still == endless:
            return {c: [v for v, calculated in loose[c].items() if calculated] for c in clauses}
        endless = still


def _loose(clause: Clause, endless: set[tuple[str, int]]) -> dict[Var, bool]:
    """The variables that only endless columns give values to, and whether each is calculated."""
    places: dict[Var, list[tuple[str, int]]] = {}
    for atom in (each for each in clause.atoms if not each.negated):
        for at, term in enumerate(atom.terms):
            if isinstance(term, Var):
                places.setdefault(term, []).append((atom.relation, at))
    loose = {variable: False for variable, own in places.items() if endless.issuperset(own)}
    bound = set(places)
    for test in plan([each for each in clause.body if isinstance(each, Test)], bound):
        if isinstance(test, Test) and (assigned := assignment(test, bound)):
            bound.add(assigned[0])
            if any(each in loose for each in variables_in([assigned[1]])):
                source = assigned[1]  # A text has only one form in lower case.
                loose[assigned[0]] = isinstance(source, Arithmetic) and source.operator != "lower"
    return loose
