"""Local stratification: finds the order that lets a recursion negate and aggregate its own rows.

Each relation of the recursion has a step column. A clause reads rows of its head's step or of
earlier ones, and within one step the relations form layers, as strata do. Whatever a clause
negates or aggregates is then complete before the clause needs it.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, permutations
from typing import NamedTuple

from spade_logic.datalog.language.syntax import ANY, Arithmetic, Atom, Clause, Term, Test, Var

# Where a recursion has more ways than this to choose its step columns, the rest go untried.
_MOST_CHOICES = 1000


class Edge(NamedTuple):
    """Each row of the relation puts the value in one column after the value in another."""

    relation: str
    later: int
    earlier: int
    by_file: bool = False
    """Whether the relation starts with a file column, and so orders each file's values apart."""


class Descent(NamedTuple):
    edge: Edge | None
    """None where steps are ordered by `<`."""
    steps: dict[str, int]
    """Each relation's step column."""
    layers: dict[str, int]
    """Within one step, a relation negates and aggregates only those of lower layers."""


_Order = dict[tuple[Term, Term], bool]
"""Pairs whose first term is not after the second, and whether it is strictly before."""
_Invariants = dict[str, dict[tuple[int, int], bool]]
"""The same, between the columns of every row of a relation."""


def find_descent(clauses: Sequence[Clause]) -> Descent | None:
    """The descent of these mutually recursive clauses. Numbers are tried before any relation."""
    own = {clause.head.relation for clause in clauses}
    edges = {
        Edge(atom.relation, later, earlier)
        for clause in clauses
        for atom in clause.atoms
        if atom.relation not in own and not atom.negated
        for later, earlier in permutations(range(len(atom.terms)), 2)
        if all(isinstance(term := atom.terms[at], Var) and term != ANY for at in (later, earlier))
    }
    for edge in None, *sorted(edges):
        reads = [
            _Read(clause, atom, order)
            for clause, order in zip(clauses, _orders(clauses, edge), strict=True)
            for atom in clause.atoms
            if atom.relation in own
        ]
        columns = {name: _step_columns(name, clauses) for name in sorted(own)}
        for steps in islice(_choices(columns, reads, {}), _MOST_CHOICES):
            layers = _layers(reads, steps)
            if layers is not None:
                return Descent(edge, steps, layers)
    return None


class _Read(NamedTuple):
    """A recursive atom of a clause, with all that is known of how the clause's terms compare."""

    clause: Clause
    atom: Atom
    order: _Order

    def is_earlier(self, steps: Mapping[str, int]) -> bool | None:
        """False if the atom's step may be the head's, and None if it may be a later one."""
        read, made = (each.terms[steps[each.relation]] for each in (self.atom, self.clause.head))
        return _before(read, made, self.order)


def _before(first: Term, second: Term, order: _Order) -> bool | None:
    return order.get((first, second), False if first == second != ANY else None)


def _orders(clauses: Sequence[Clause], edge: Edge | None) -> list[_Order]:
    """What each body implies, given the strongest invariants that every clause preserves."""
    invariants: _Invariants = {
        clause.head.relation: dict.fromkeys(permutations(range(len(clause.head.terms)), 2), True)
        for clause in clauses
    }
    while True:
        orders = [_transitive(_stated(clause, edge, invariants)) for clause in clauses]
        kept = dict(invariants)
        for clause, order in zip(clauses, orders, strict=True):
            terms = head_terms(clause)
            kept[clause.head.relation] = {
                (first, second): strictly and shown
                for (first, second), strictly in kept[clause.head.relation].items()
                if (shown := _before(terms[first], terms[second], order)) is not None
            }
        if kept == invariants:
            return orders
        invariants = kept


def head_terms(clause: Clause) -> tuple[Term, ...]:
    """The head's terms, with the aggregated variable in place of the result of `min_` or `max_`."""
    aggregate = clause.aggregate
    if aggregate and aggregate.value and aggregate.function in ("min_", "max_"):
        return (*clause.head.terms[:-1], aggregate.value)
    return clause.head.terms


def _stated(
    clause: Clause, edge: Edge | None, invariants: _Invariants
) -> Iterator[tuple[Term, Term, bool]]:
    for condition in clause.body:
        if condition.negated:
            continue
        if isinstance(condition, Test):
            yield from _compared(condition, by_value=edge is None)
            continue
        terms = condition.terms
        if edge and condition.relation == edge.relation:
            yield terms[edge.earlier], terms[edge.later], True
        for (first, second), strictly in invariants.get(condition.relation, {}).items():
            yield terms[first], terms[second], strictly


def _compared(test: Test, by_value: bool) -> Iterator[tuple[Term, Term, bool]]:
    sides = [(test.left, test.right), (test.right, test.left)]
    if test.operator in ("<", "<=", ">", ">=") and by_value:
        sides = [sides[test.operator[0] == ">"]]
    elif test.operator != "==":
        return
    for low, high in sides:
        (lower, added), (higher, more) = _offset(low), _offset(high)
        gap = added - more
        if lower is not None and higher is not None and (gap >= 0 if by_value else not gap):
            yield lower, higher, gap > 0 or test.operator in ("<", ">")


def _offset(expression: Term | Arithmetic) -> tuple[Term | None, int]:
    """An expression as a term plus a whole number, if it is one."""
    if not isinstance(expression, Arithmetic):
        return expression, 0
    operator, left, right = expression
    if operator == "+" and isinstance(left, int):
        left, right = right, left
    if operator in ("+", "-") and isinstance(left, Var) and isinstance(right, int):
        return left, right if operator == "+" else -right
    return None, 0


def _transitive(stated: Iterator[tuple[Term, Term, bool]]) -> _Order:
    order: _Order = {}
    for first, second, strictly in stated:
        if ANY not in (first, second):
            order[first, second] = strictly or order.get((first, second), False)
    for middle in {first for first, _ in order}:
        below = [(first, strictly) for (first, at), strictly in order.items() if at == middle]
        above = [(second, strictly) for (at, second), strictly in order.items() if at == middle]
        for first, one in below:
            for second, other in above:
                order[first, second] = one or other or order.get((first, second), False)
    return order


def _step_columns(relation: str, clauses: Sequence[Clause]) -> list[int]:
    """The columns that can be the step. All rows of an aggregate's group must share one step."""
    own = [clause for clause in clauses if clause.head.relation == relation]
    recursive = {clause.head.relation for clause in clauses}
    folds = [c for c in own if c.aggregate and any(a.relation in recursive for a in c.atoms)]
    return [
        at
        for at in range(len(own[0].head.terms))
        if all(clause.head.terms[at] in clause.collected[: _grouped(clause)] for clause in folds)
    ]


def _grouped(clause: Clause) -> int:
    assert clause.aggregate
    return clause.aggregate.layout(clause.head.terms[:-1])[1]


def _choices(
    columns: Mapping[str, list[int]], reads: Sequence[_Read], chosen: dict[str, int]
) -> Iterator[dict[str, int]]:
    """Each choice of step columns under which no clause reads a later step."""
    relation = next((name for name in columns if name not in chosen), None)
    if relation is None:
        yield chosen
        return
    for column in columns[relation]:
        steps = {**chosen, relation: column}
        decided = (r for r in reads if steps.keys() >= {r.atom.relation, r.clause.head.relation})
        if all(read.is_earlier(steps) is not None for read in decided):
            yield from _choices(columns, reads, steps)


def _layers(reads: Sequence[_Read], steps: Mapping[str, int]) -> dict[str, int] | None:
    """Stratify the relations within one step. None if that is impossible."""
    same_step = [read for read in reads if not read.is_earlier(steps)]
    layers = dict.fromkeys(steps, 0)
    for _ in range(len(layers) + 1):
        before = dict(layers)
        for clause, atom, _order in same_step:
            least = layers[atom.relation] + bool(atom.negated or clause.aggregate)
            layers[clause.head.relation] = max(layers[clause.head.relation], least)
        if layers == before:
            return layers
    return None
