"""The cheapest order for a body's conditions, whatever the order in which they were written."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import prod
from typing import NamedTuple

from spade_logic.datalog.language.syntax import (
    ANY,
    Atom,
    Clause,
    Condition,
    Term,
    Test,
    Var,
    show,
    variables,
    variables_in,
)
from spade_logic.datalog.passes.planning import assignment, plan
from spade_logic.datalog.passes.sizes import FEW, GROWTH, RARE, Size, Sizes, size_of
from spade_logic.datalog.passes.strata import Stratum

# A static relation is scanned in full for the smallest input too, so its rows count for more.
_STATIC_ROW = 1000 * GROWTH
_INDEXING_A_ROW = 0.5
_PASSING = {"==": 0.3, "!=": 0.8, "<": 0.5, "<=": 0.5, ">": 0.5, ">=": 0.5}
_PASSING_TEXT_TEST = 0.9
"""Higher than it is: these tests are slow, and so should come after others."""
_PASSING_NEGATION = 0.4
_PASSING_LOOKUP = 0.3
_LEAST_USUAL_SHARE = 0.2
"""Guesses multiply, and must not make an everyday relation look rare."""


class Flow(NamedTuple):
    """The solutions of the conditions joined so far."""

    order: tuple[Condition, ...]
    distinct: dict[Var, float]
    rows: float
    share: float
    static: bool
    cost: float

    def size(self, terms: Sequence[Term]) -> Size:
        """That of a relation with these columns of the solutions."""
        values = {each: self.distinct.get(each, self.rows) for each in variables_in(terms)}
        rows = min(self.rows, prod(values.values()))
        distinct = (min(rows, values[each]) if isinstance(each, Var) else 1 for each in terms)
        return Size(rows, tuple(distinct), self.share, self.static)


START = Flow((), {}, 1.0, 1.0, True, 0.0)


class _Step(NamedTuple):
    """What one more condition would do. Steps compare by how soon they should come."""

    matches: float
    passing: float
    text: str
    condition: Condition
    distinct: dict[Var, float]
    size: Size | None = None


class Joins:
    """One body, and the variables that its solutions must supply."""

    def __init__(self, body: Iterable[Condition], needed: Iterable[Term], sizes: Sizes) -> None:
        self._texts = {condition: show(condition) for condition in body}
        self._named = {condition: set(variables(condition)) for condition in self._texts}
        self._sizes = sizes
        occurrences = Counter([*variables(*self._texts), *variables_in(needed)])
        self._unused = {ANY, *(each for each, count in occurrences.items() if count == 1)}

    def cheapest(self) -> Flow:
        """Each relation is tried as the first; the rest follow greedily."""
        opening = self._completed(START, only_tests=True)
        steps = sorted(self._steps(opening), key=lambda step: step.text)
        flows = (self._completed(self._after(opening, step)) for step in steps if step.size)
        return min(flows, key=lambda flow: flow.cost, default=None) or self._completed(opening)

    def starting_with(self, first: Condition) -> Flow:
        return self._completed(self.following(START, first))

    def following(self, flow: Flow, condition: Condition) -> Flow:
        step = self._step(flow, condition)
        assert step, "a condition is only placed where its variables have values"
        return self._after(flow, step)

    def _completed(self, flow: Flow, only_tests: bool = False) -> Flow:
        while steps := [s for s in self._steps(flow) if not (only_tests and s.size)]:
            flow = self._after(flow, min(steps, key=lambda step: step[:3]))
        return flow

    def _steps(self, flow: Flow) -> list[_Step]:
        steps = (self._step(flow, each) for each in self._texts if each not in flow.order)
        return [step for step in steps if step]

    def _step(self, flow: Flow, condition: Condition) -> _Step | None:
        """None if the condition needs a variable that has no value yet."""
        text, ready = self._texts[condition], flow.distinct.keys() >= self._named[condition]
        if isinstance(condition, Test):
            passing = _PASSING.get(condition.operator, _PASSING_TEXT_TEST)
            if ready:
                return _Step(1, passing, text, condition, {})
            assigned = assignment(condition, flow.distinct.keys())
            if not assigned:
                return None
            values = prod(flow.distinct[each] for each in set(variables_in(assigned[1:])))
            return _Step(1, 1, text, condition, {assigned[0]: values})
        size = size_of(condition.relation, len(condition.terms), self._sizes)
        if condition.negated:
            passing = 1 - size.share * (1 - _PASSING_NEGATION)
            return _Step(1, passing, text, condition, {}, size) if ready else None
        return self._lookup(flow, condition, size)

    def _lookup(self, flow: Flow, atom: Atom, size: Size) -> _Step:
        matches, passing = size.rows, size.share
        distinct: dict[Var, float] = {}
        for term, values in zip(atom.terms, size.distinct, strict=True):
            if not isinstance(term, Var) or term in flow.distinct:
                matches /= values
                asked = flow.distinct.get(term, 1) if isinstance(term, Var) else values * 2
                if asked >= values * 2:
                    passing = min(passing, _PASSING_LOOKUP)
            elif term not in self._unused:
                distinct[term] = values
        unrelated = flow.distinct and flow.distinct.keys().isdisjoint(self._named[atom])
        # However small it looks, a cross product may be large on some input.
        matches = max(matches, FEW if unrelated and not size.static else 1) if distinct else 1
        distinct = {each: min(values, flow.rows * matches) for each, values in distinct.items()}
        return _Step(matches, passing, self._texts[atom], atom, distinct, size)

    def _after(self, flow: Flow, step: _Step) -> Flow:
        size = step.size
        static = flow.static and (size is None or size.static)
        rows, rare = flow.rows * step.matches, min(flow.share, step.passing) <= RARE
        work = flow.rows * (_STATIC_ROW if flow.static else 1)
        if step.distinct and size:
            work += rows * size.share * (_STATIC_ROW if static else 1)
        if size and not size.static and flow.distinct:
            work += size.rows * size.share * _INDEXING_A_ROW
        return Flow(
            (*flow.order, step.condition),
            {**flow.distinct, **step.distinct},
            rows,
            RARE if rare else max(flow.share * step.passing, _LEAST_USUAL_SHARE),
            static,
            flow.cost + flow.share * work,
        )


def evaluation_order(
    clause: Clause, stratum: Stratum, first: Condition | None = None
) -> Sequence[Condition]:
    """The conditions that an engine runs, in order, once it has a new row for `first`."""
    others = [condition for condition in clause.body if condition != first]
    if not stratum.sizes:
        return plan(others, variables(first) if first else ())
    if first is None:
        return others
    return Joins(clause.body, clause.collected, stratum.sizes).starting_with(first).order[1:]
