"""Numbers that the rules count up have no end over all choices, so each has a cap.

`_overflow(Cap)` holds for a pipeline that would pass one. The solver is asked for such a pipeline,
and the cap is raised until there is none. So a cap never hides a witness.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from spade_logic.datalog.language.binding_order import assignment, plan
from spade_logic.datalog.language.syntax import (
    Arithmetic,
    Clause,
    Test,
    Var,
    variables,
    variables_in,
)
from spade_logic.datalog.passes.descent import head_terms
from spade_logic.searching.programs import Program
from spade_logic.support.errors import UndecidedError

_LARGEST = 2000
_SPARE = 8


class Caps:
    def __init__(self, program: Program, least: int) -> None:
        self.size = 0
        """How many names a pipeline can have."""
        self._least = least
        self._walks = _walks(program)
        self._raised: dict[str, int] = {}
        self._proven: set[tuple[str, int, int]] = set()

    def of(self, relation: str) -> int:
        if walk := self._walks.get(relation.partition("#rows")[0]):
            return walk.start + walk.stride * (self.size - 1)
        return self._raised.get(relation, self._least)

    def of_counter(self, relation: str) -> int:
        """A counter grounds only the values that it can reach, so room to spare costs little."""
        return self.of(relation) + _SPARE * (relation.partition("#rows")[0] not in self._walks)

    def suffice(self, overflows: Callable[[str], bool], caps: Iterable[str]) -> bool:
        """Raises each cap that does not."""
        passed = False
        for cap in sorted(caps):
            claim = cap, self.size, self.of(cap)
            if (
                cap.partition("#rows")[0] in self._walks
                or claim in self._proven
                or not overflows(cap)
            ):
                self._proven.add(claim)
            elif self.of(cap) > _LARGEST:
                raise UndecidedError(f"the search cannot bound the values of {cap}")
            else:
                self._raised[cap], passed = 2 * self.of(cap) + 1, True
        if passed:
            self._proven.clear()  # What rests on a raised cap has only been tried below it.
        return not passed


class _Walk(NamedTuple):
    start: int
    stride: int


def _walks(program: Program) -> dict[str, _Walk]:
    """The relations that count steps from block to block, such as a depth.

    A walk that met a block twice could go round for ever, and no check would end. So the count is
    bounded by the number of blocks, which the solver would take very long to prove.
    """
    defining: dict[str, list[Clause]] = {}
    for clause in program.clauses:
        defining.setdefault(clause.head.relation, []).append(clause)
    walks = {}
    for name, clauses in defining.items():
        declared = program.relations.get(name)
        if declared and list(declared.columns.values()) == ["block", "number"]:
            steps = list(filter(None, map(_step, clauses)))
            if len(steps) == len(clauses):
                walks[name] = _Walk(*map(max, zip(*steps, strict=True)))
    return walks


def _step(clause: Clause) -> _Walk | None:
    """For a clause that starts a count at a constant, or only adds a constant to it."""
    count = head_terms(clause)[1]
    if isinstance(count, int):
        return _Walk(abs(count), 0)
    used = [*variables(*clause.body), clause.head.terms[0]]
    earlier = [a.terms[1] for a in clause.atoms if a.relation == clause.head.relation]
    for test in clause.body:
        match test:
            case Test("==", Var() as new, Arithmetic("+", Var() as old, int(stride)), _, False):
                if (new, [old], used.count(new), used.count(old)) == (count, earlier, 1, 2):
                    return _Walk(0, abs(stride))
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
                loose[assigned[0]] = isinstance(assigned[1], Arithmetic)
    return loose
