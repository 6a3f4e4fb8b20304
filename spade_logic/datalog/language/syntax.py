"""Parsed clauses, and their way back to text."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from spade_logic.datalog.language.values import ARITHMETIC, TEXT_TESTS, Value
from spade_logic.support.errors import Place
from spade_logic.support.text import quote


class Var(NamedTuple):
    name: str


class Arithmetic(NamedTuple):
    operator: str
    left: "Expression"
    right: "Expression"


Term = Var | Value
Expression = Term | Arithmetic
Bindings = Mapping[Var, Value]
ANY = Var("_")
# The last column of an aggregate's head. No user can write a name with "#".
TOTAL = Var("#total")


class Atom(NamedTuple):
    relation: str
    terms: tuple[Term, ...]
    place: Place
    negated: bool = False


class Test(NamedTuple):
    """A comparison or a text test. `==` also gives a value to a variable that has none."""

    operator: str
    left: Expression
    right: Expression
    place: Place
    negated: bool = False


Condition = Atom | Test


class Aggregate(NamedTuple):
    function: str
    value: Var | None
    by: tuple[Var, ...] = ()
    """What tells rows apart (`for_each`) or orders them (`order_by`)."""
    group: tuple[Var, ...] = ()

    def layout(self, keys: tuple[Term, ...]) -> tuple[tuple[Term, ...], int]:
        """The columns to collect from the body, and how many of them name the group."""
        if self.value is None:
            return (*self.group, *self.by, *keys), len(self.group)
        return (*keys, *self.by, self.value), len(keys)


class Clause(NamedTuple):
    head: Atom
    body: tuple[Condition, ...]
    place: Place
    aggregate: Aggregate | None = None

    @property
    def collected(self) -> tuple[Term, ...]:
        """The terms that each solution of the body must supply."""
        return self.aggregate.layout(self.head.terms[:-1])[0] if self.aggregate else self.head.terms

    @property
    def atoms(self) -> list[Atom]:
        return [condition for condition in self.body if isinstance(condition, Atom)]


def variables_in(expressions: Iterable[Expression]) -> Iterator[Var]:
    """Every occurrence of a named variable, from left to right."""
    for expression in expressions:
        if isinstance(expression, Arithmetic):
            yield from variables_in((expression.left, expression.right))
        elif isinstance(expression, Var) and expression != ANY:
            yield expression


def operands(condition: Condition) -> tuple[Expression, ...]:
    return condition.terms if isinstance(condition, Atom) else (condition.left, condition.right)


def variables(*conditions: Condition) -> list[Var]:
    return [each for condition in conditions for each in variables_in(operands(condition))]


def evaluate(expression: Expression, bindings: Bindings) -> Value | None:
    """The expression's value, or None when it has none."""
    if isinstance(expression, Arithmetic):
        left, right = evaluate(expression.left, bindings), evaluate(expression.right, bindings)
        return ARITHMETIC[expression.operator](left, right)
    return bindings.get(expression) if isinstance(expression, Var) else expression


def show_expression(expression: Expression, bindings: Bindings | None = None) -> str:
    if isinstance(expression, Var):
        if bindings and expression in bindings:
            return show_expression(bindings[expression])
        return expression.name.replace("#", "_")
    if isinstance(expression, Arithmetic):
        left, right = (show_expression(side, bindings) for side in expression[1:])
        return f"({left} {expression.operator} {right})"
    return quote(expression) if isinstance(expression, str) else repr(expression)


def show(condition: Condition, bindings: Bindings | None = None) -> str:
    """The condition in the rule language, with any bound variables filled in."""
    sign = "~" if condition.negated else ""
    shown = [show_expression(operand, bindings) for operand in operands(condition)]
    if isinstance(condition, Atom):
        return f"{sign}{condition.relation}({', '.join(shown)})"
    if condition.operator in TEXT_TESTS:
        return f"{sign}{condition.operator}({', '.join(shown)})"
    return f"{sign}({shown[0]} {condition.operator} {shown[1]})"
