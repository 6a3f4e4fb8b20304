"""The order in which a body's conditions are evaluated."""

from collections.abc import Iterable, Set

from spade_logic.datalog.language.syntax import (
    Atom,
    Condition,
    Expression,
    Test,
    Var,
    variables,
    variables_in,
)


def assignment(test: Test, bound: Set[Var]) -> tuple[Var, Expression] | None:
    """The variable that an `==` would give a value to, and the expression for it."""
    if test.operator == "==" and not test.negated:
        for target, source in (test.left, test.right), (test.right, test.left):
            unknown = isinstance(target, Var) and target not in bound
            if unknown and bound >= set(variables_in([source])):
                assert isinstance(target, Var)
                return target, source
    return None


def plan(body: Iterable[Condition], bound: Iterable[Var] = ()) -> list[Condition]:
    """The written order, except that filters run as soon as they can and joins stay connected.

    Conditions whose variables never get a value are left out.
    """
    known = set(bound)
    waiting = [(condition, set(variables(condition))) for condition in body]
    ordered = []
    while waiting:
        ready = (
            entry
            for entry in waiting
            if entry[1] <= known or (isinstance(entry[0], Test) and assignment(entry[0], known))
        )
        joins = [each for each in waiting if isinstance(each[0], Atom) and not each[0].negated]
        connected = (entry for entry in joins if entry[1] & known)
        chosen = next(ready, None) or next(connected, None) or next(iter(joins), None)
        if chosen is None:
            break
        waiting.remove(chosen)
        ordered.append(chosen[0])
        known |= chosen[1]
    return ordered
