"""Caps on the numbers that a recursion counts up, without which grounding would never end.

`_overflow(Relation)` holds for a pipeline that passes a cap. Such a pipeline counts as a model, and
the search then raises the cap and starts again. So a cap never hides a witness.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from spade_logic.datalog.engines.clingo import tainted_variables
from spade_logic.datalog.language.syntax import (
    Arithmetic,
    Clause,
    Expression,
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
        self.walks = _walks(program)
        self._raised: dict[str, int] = {}
        self._least = max(1, program.bounds.references * most_outputs - 1)

    def of(self, cap: str) -> int:
        return self._raised.get(cap, self._least)

    def raise_all(self, caps: Iterable[str]) -> None:
        for cap in caps:
            if self.of(cap) > _LARGEST:
                raise UndecidedError(f"the search cannot bound the values of {shown_name(cap)}")
            self._raised[cap] = 2 * self.of(cap) + 1


class Walk(NamedTuple):
    """A count that begins at `start` at most, and grows by at most `stride` for each block."""

    start: int
    stride: int


def _walks(program: Program) -> dict[str, Walk]:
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
    """The clause as a walk, if it starts a count at a constant or only adds a constant to it."""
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
    """For each clause of one recursion, the variables that it may calculate new values for."""

    def grows(expression: Expression, growing: Collection[Var]) -> bool:
        return any(each in growing for each in variables_in([expression]))

    columns = {(c.head.relation, at) for c in clauses for at in range(len(c.head.terms))}
    return {  # Putting a text in lower case again gives nothing new.
        clause: [v for v, e in own.items() if isinstance(e, Arithmetic) and e.operator != "lower"]
        for clause, own in tainted_variables(clauses, grows, assumed=columns).items()
    }
