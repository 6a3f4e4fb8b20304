"""Interprets one condition at a time, for the pyDatalog engine and for proofs."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from spade_logic.datalog.language.dependencies import assignment
from spade_logic.datalog.language.syntax import (
    ANY,
    Atom,
    Bindings,
    Condition,
    Term,
    Test,
    Var,
    evaluate,
)
from spade_logic.datalog.language.values import TESTS, Row, Rows, Value

Lookup = Callable[[str, Mapping[int, Value]], Rows]
"""The rows of a relation that have given values in given columns."""


def unify(terms: Sequence[Term], row: Row, bindings: Bindings) -> Bindings | None:
    extended = dict(bindings)
    for term, value in zip(terms, row, strict=True):
        if term != ANY and value != (
            extended.setdefault(term, value) if isinstance(term, Var) else term
        ):
            return None
    return extended


def known_columns(atom: Atom, bindings: Bindings) -> dict[int, Value]:
    values = (evaluate(term, bindings) for term in atom.terms)
    return {at: value for at, value in enumerate(values) if value is not None}


def matches(
    condition: Condition, bindings: Bindings, lookup: Lookup
) -> Iterator[tuple[Bindings, Row | None]]:
    """Each way in which the condition holds: the bindings after it, and the row that it used."""
    if isinstance(condition, Test):
        after = _tested(condition, bindings)
        if after is not None:
            yield after, None
        return
    rows = lookup(condition.relation, known_columns(condition, bindings))
    if condition.negated:
        if not rows:
            yield bindings, None
        return
    for row in rows:
        after = unify(condition.terms, row, bindings)
        if after is not None:
            yield after, row


def _tested(test: Test, bindings: Bindings) -> Bindings | None:
    assigned = assignment(test, bindings.keys())
    if assigned:
        value = evaluate(assigned[1], bindings)
        return None if value is None else {**bindings, assigned[0]: value}
    left, right = evaluate(test.left, bindings), evaluate(test.right, bindings)
    if left is None or right is None:
        return None
    return bindings if TESTS[test.operator](left, right) != test.negated else None
