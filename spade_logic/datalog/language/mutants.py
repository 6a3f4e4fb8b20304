"""Small changes to a clause, each of which a good set of examples should notice."""

from collections.abc import Iterator
from typing import NamedTuple

from spade_logic.datalog.language.lowering import helper_role
from spade_logic.datalog.language.syntax import (
    Arithmetic,
    Atom,
    Clause,
    Condition,
    Expression,
    Test,
    Var,
    show,
    show_expression,
)
from spade_logic.datalog.language.values import ONE_OPERAND
from spade_logic.support.errors import Place

_OTHER_COMPARISON = {"==": "!=", "!=": "==", "<": "<=", "<=": "<", ">": ">=", ">=": ">"}


class Mutant(NamedTuple):
    original: Clause
    changed: Clause | None
    kind: str
    description: str
    place: Place


def mutants_of(clause: Clause) -> Iterator[Mutant]:
    """Every mutant of a clause, including any that are unsafe or cannot be stratified."""
    role = helper_role(clause.head.relation)
    if role not in ("", "given", "fold"):
        return  # Of lowering's helper clauses, only those two hold conditions that an author wrote.
    if not role:
        description = f"drop the clause for {show(clause.head)}"
        yield Mutant(clause, None, "drop clause", description, clause.place)
    for head in _with_other_constants(clause.head):
        assert isinstance(head, Atom)
        changed = clause._replace(head=head)
        yield Mutant(clause, changed, "change constant", _change(clause.head, head), head.place)
    for at, condition in enumerate(clause.body):
        if isinstance(condition, Atom) and helper_role(condition.relation) not in ("", "split"):
            continue
        for kind, others in _replacements(condition):
            changed = clause._replace(body=(*clause.body[:at], *others, *clause.body[at + 1 :]))
            description = _change(condition, others[0]) if others else f"drop {show(condition)}"
            yield Mutant(clause, changed, kind, description, condition.place)


def _change(old: Condition, new: Condition) -> str:
    return f"{_shown(old)} becomes {_shown(new)}"


def _shown(condition: Condition) -> str:
    """A condition as its author wrote it. Lowering turns `f(N + 1)` into a test, `#1 == N + 1`."""
    if isinstance(condition, Test) and condition.operator == "==":
        left, right = condition.left, condition.right
        if isinstance(left, Var) and left.name.startswith("#") and isinstance(right, Arithmetic):
            return show_expression(right)
    return show(condition)


def _replacements(condition: Condition) -> Iterator[tuple[str, list[Condition]]]:
    yield "drop literal", []
    if isinstance(condition, Test) and condition.operator in _OTHER_COMPARISON:
        operator = _OTHER_COMPARISON[condition.operator]
        yield "change comparison", [condition._replace(operator=operator)]
    if isinstance(condition, Atom) or condition.operator not in ("==", "!="):
        yield "flip negation", [condition._replace(negated=not condition.negated)]
    for other in _with_other_constants(condition):
        yield "change constant", [other]


def _with_other_constants(condition: Condition) -> Iterator[Condition]:
    if isinstance(condition, Test):
        yield from (condition._replace(left=each) for each in _altered(condition.left))
        yield from (condition._replace(right=each) for each in _altered(condition.right))
        return
    for at, term in enumerate(condition.terms):
        for other in _altered(term):
            assert not isinstance(other, Arithmetic)
            yield condition._replace(
                terms=(*condition.terms[:at], other, *condition.terms[at + 1 :])
            )


def _altered(expression: Expression) -> Iterator[Expression]:
    if isinstance(expression, Arithmetic):
        yield from (expression._replace(left=each) for each in _altered(expression.left))
        if expression.operator not in ONE_OPERAND:
            yield from (expression._replace(right=each) for each in _altered(expression.right))
    elif not isinstance(expression, Var):
        yield expression + "~" if isinstance(expression, str) else expression + 1
