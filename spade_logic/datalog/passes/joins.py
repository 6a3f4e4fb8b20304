"""Join ordering: the cheapest order for a body's conditions, by the estimates in `sizes`."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from math import prod, sqrt
from typing import NamedTuple

from spade_logic.datalog.language.dependencies import assignment, plan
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
from spade_logic.datalog.passes.sizes import (
    FEW,
    GROWTH,
    MANY,
    OFTEN_EMPTY,
    RARE,
    SELECTED,
    SOME,
    Size,
    Sizes,
    size_of,
)
from spade_logic.datalog.passes.strata import Stratum

# A static relation is scanned in full for the smallest input too, so its rows count for more.
_STATIC_ROW = 1000 * GROWTH
_INDEXING_A_ROW = 0.5
_FEW_ARRIVING = 0.2

# A text test is slow. To put it late, it is ranked as if it passed this share of the rows.
_SLOW_TEST = 0.9

# The part of the rows that each kind of condition is taken to let through.
_PASSING = {"==": 0.3, "!=": 0.8, "<": 0.5, "<=": 0.5, ">": 0.5, ">=": 0.5}
_PASSING_TEXT_TEST = 0.3
_PASSING_NEGATION = 0.4
_PASSING_CONSTANT = 0.3
# Guessed shares multiply. This floor keeps a usual relation from looking rare.
_LEAST_USUAL_SHARE = 2 * RARE


class Plan(NamedTuple):
    """A partial plan: the conditions ordered so far, with estimates of their solutions and cost."""

    order: tuple[Condition, ...]
    distinct: dict[Var, float]
    rows: float
    share: float
    static: bool
    cost: float
    peak: float
    """The most rows at any point, on a bad input."""
    opening: float = 1
    """The share of the first relation that is not static, if it is often empty."""

    def size(self, terms: Sequence[Term]) -> Size:
        """The size of a relation that has these columns of the solutions."""
        values = {each: self.distinct.get(each, self.rows) for each in variables_in(terms)}
        rows = min(self.rows, prod(values.values()))
        distinct = (min(rows, values[each]) if isinstance(each, Var) else 1 for each in terms)
        return Size(rows, tuple(distinct), self.share, self.static)


START = Plan((), {}, rows=1, share=1, static=True, cost=0, peak=1)


class _Step(NamedTuple):
    """What one more condition would do to each solution."""

    condition: Condition
    passing: float
    size: Size | None = None
    matches: float = 1
    distinct: Mapping[Var, float] = {}


class Joins:
    """The planner for one body. `needed` are the terms that its solutions must supply."""

    def __init__(self, body: Iterable[Condition], needed: Iterable[Term], sizes: Sizes) -> None:
        # Sorted, so that the written order cannot even break a tie.
        self._named = {each: set(variables(each)) for each in sorted(body, key=show)}
        self._sizes = sizes
        occurrences = Counter([*variables(*self._named), *variables_in(needed)])
        self._unused = {ANY, *(each for each, count in occurrences.items() if count == 1)}

    def cheapest(self) -> Plan:
        """The best plan. Each relation is tried as the first, and the rest follow greedily.

        Of the orders that grow no faster than they must, the best starts from the relation most
        likely to be empty, since the others then need not even be evaluated.
        """
        opening = self._completed(START, only_tests=True)
        starts = [(step, step.size) for step in self._steps(opening) if step.size]
        if not starts:
            return opening
        plans = [self._completed(self._after(opening, step)) for step, _ in starts]
        unavoidable = max(min(plan.peak for plan in plans), *(size.rows for _, size in starts))

        def rank(plan: Plan) -> tuple[bool, float, float]:
            return plan.peak > unavoidable * FEW, plan.opening, plan.cost

        return min(plans, key=rank)

    def starting_with(self, first: Condition) -> Plan:
        return self._completed(self.following(START, first))

    def following(self, partial: Plan, condition: Condition) -> Plan:
        step = self._step(partial, condition)
        assert step, "a condition is only placed where its variables have values"
        return self._after(partial, step)

    def _completed(self, partial: Plan, only_tests: bool = False) -> Plan:
        while steps := [s for s in self._steps(partial) if not (only_tests and s.size)]:
            partial = self._after(partial, min(steps, key=_urgency))
        return partial

    def _steps(self, partial: Plan) -> list[_Step]:
        steps = (self._step(partial, each) for each in self._named if each not in partial.order)
        return [step for step in steps if step]

    def _step(self, partial: Plan, condition: Condition) -> _Step | None:
        """None if the condition needs a variable that has no value yet."""
        ready = partial.distinct.keys() >= self._named[condition]
        if isinstance(condition, Test):
            if ready:
                return _Step(condition, _PASSING.get(condition.operator, _PASSING_TEXT_TEST))
            assigned = assignment(condition, partial.distinct.keys())
            if not assigned:
                return None
            values = prod(partial.distinct[each] for each in set(variables_in(assigned[1:])))
            return _Step(condition, 1, distinct={assigned[0]: values})
        size = size_of(condition.relation, len(condition.terms), self._sizes)
        if not condition.negated:
            return self._lookup(partial, condition, size)
        if not ready:
            return None
        found = size.share if size.static else self._lookup(partial, condition, size).passing
        return _Step(condition, 1 - found * (1 - _PASSING_NEGATION), size)

    def _lookup(self, partial: Plan, atom: Atom, size: Size) -> _Step:
        matches, passing = size.rows, 1.0
        distinct: dict[Var, float] = {}
        for term, values in zip(atom.terms, size.distinct, strict=True):
            if not isinstance(term, Var):
                matches /= values
                passing = min(passing, _PASSING_CONSTANT)
            elif term in partial.distinct:
                matches /= values
                if values == max(size.distinct):
                    passing = min(passing, values / partial.distinct[term])
            elif term not in self._unused:
                distinct[term] = values
        unrelated = partial.distinct and partial.distinct.keys().isdisjoint(self._named[atom])
        # However small it looks, a cross product may be large on some input.
        matches = max(matches, FEW if unrelated and not size.static else 1) if distinct else 1
        distinct = {each: min(values, partial.rows * matches) for each, values in distinct.items()}
        # The root weakens a guess each time that it passes from one relation to the next.
        passing = max(passing * sqrt(size.share), _LEAST_USUAL_SHARE)
        # Static rows may select a few of all keys, as a table does the blocks of a few types.
        if partial.static and size.rows >= MANY and partial.rows * matches * SOME < size.rows:
            passing = SELECTED
        return _Step(atom, _least(size.share, passing) or passing, size, matches, distinct)

    def _after(self, partial: Plan, step: _Step) -> Plan:
        size = step.size
        static = partial.static and (size is None or size.static)
        rows = partial.rows * step.matches
        made = rows * (_STATIC_ROW if static else 1) if step.distinct else 0
        work = partial.rows * (_STATIC_ROW if partial.static else 1) + made * step.passing
        if size and not size.static and step.matches < size.rows:
            # An index is built on first use, and few rows may well be none.
            needed = _FEW_ARRIVING if partial.distinct and partial.rows * SOME < size.rows else 1
            work += size.rows * size.share * _INDEXING_A_ROW * needed
        share = max(partial.share * step.passing, _LEAST_USUAL_SHARE)
        return Plan(
            (*partial.order, step.condition),
            {**partial.distinct, **step.distinct},
            rows,
            _least(partial.share, step.passing) or share,
            static,
            partial.cost + partial.share * work,
            max(partial.peak, made),
            _opening(step) if partial.static and not static else partial.opening,
        )


def _least(*shares: float) -> float | None:
    """The least share if it is RARE or SELECTED. Those are known, so guesses do not scale them."""
    return min(shares) if min(shares) <= SELECTED else None


def _opening(step: _Step) -> float:
    """The chance that a body gets past its first condition on the input. Lower is better."""
    assert step.size
    share = min(step.size.share, step.passing)
    if step.condition.negated:
        # A test such as ~ignored("cycle") costs nothing, and may rule out the whole clause.
        return 1 if step.size.depth or variables(step.condition) else 0
    return 1 if step.size.costly or share > OFTEN_EMPTY else share


def _urgency(step: _Step) -> tuple[float, float]:
    """The sort key of the greedy choice: fewest matches, and then the most selective."""
    slow = isinstance(step.condition, Test) and step.condition.operator not in _PASSING
    least = SOME * FEW if step.size and step.size.costly else FEW / 2
    return max(step.matches, least), _SLOW_TEST if slow else step.matches * step.passing


def emptiness_tests(body: Sequence[Condition], sizes: Sizes) -> list[Atom]:
    """Atoms to test for any row at all before an ordered body runs, the cheapest first.

    Most clauses concern a few block types, and one such test spares them all that they read.
    """
    joined = [
        (c, size_of(c.relation, 0, sizes)) for c in body if isinstance(c, Atom) and not c.negated
    ]
    if len(joined) < 2 or any(size.share <= RARE and not size.static for _, size in joined):
        return []
    depths: dict[Atom, int] = {}
    for atom, size in joined:
        bare = atom._replace(terms=tuple(ANY if isinstance(t, Var) else t for t in atom.terms))
        has_constant = any(term != ANY for term in bare.terms)
        if size.is_guard or (size.static and has_constant and not size.costly):
            depths[bare] = size.depth
        elif size.costly:
            depths |= {Atom(guard, (), atom.place): depth for depth, guard in size.guards}
    return sorted(depths, key=depths.__getitem__)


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
