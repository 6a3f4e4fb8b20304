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


def instance(terms: Sequence[Term], bindings: Bindings) -> Row:
    """The terms as a row. Each variable must have a value."""
    return tuple(bindings[term] if isinstance(term, Var) else term for term in terms)


def known_columns(atom: Atom, bindings: Bindings) -> dict[int, Value]:
    values = (evaluate(term, bindings) for term in atom.terms)
    return {at: value for at, value in enumerate(values) if value is not None}


def matches(condition: Condition, bindings: Bindings, lookup: Lookup) -> Iterator[Bindings]:
    """The bindings after each way in which the condition holds."""
    if isinstance(condition, Test):
        yield from tested(condition, bindings)
        return
    rows = lookup(condition.relation, known_columns(condition, bindings))
    if not condition.negated:
        unified = (unify(condition.terms, row, bindings) for row in rows)
        yield from (after for after in unified if after is not None)
    elif not rows:
        yield bindings


def tested(test: Test, bindings: Bindings) -> list[Bindings]:
    """The bindings after a test, which an `==` may add to. The list is empty if the test fails."""
    if assigned := assignment(test, bindings.keys()):
        value = evaluate(assigned[1], bindings)
        return [] if value is None else [{**bindings, assigned[0]: value}]
    left, right = evaluate(test.left, bindings), evaluate(test.right, bindings)
    if left is None or right is None:
        return []
    return [bindings] if TESTS[test.operator](left, right) != test.negated else []
