"""Parsed clauses, and their way back to text."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from spade_logic.datalog.language.values import ARITHMETIC, ONE_OPERAND, TEXT_FUNCTIONS, Value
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
# The built-in `split`, between resolution and lowering.
SPLIT = "#split"


class Atom(NamedTuple):
    relation: str
    terms: tuple[Term, ...]
    place: Place
    negated: bool = False
    labels: tuple[str, ...] = ()
    """Until the atom is resolved, the columns that its last terms are named for."""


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


class Total(NamedTuple):
    """An aggregate written inside a body: `N == len_(B, block(B, T))`."""

    result: Var
    aggregate: Aggregate
    body: tuple[Condition, ...]
    place: Place


class Clause(NamedTuple):
    head: Atom
    body: tuple[Condition, ...]
    place: Place
    aggregate: Aggregate | None = None
    totals: tuple[Total, ...] = ()
    """Lowering turns these into clauses, so no pass or engine meets one."""

    @property
    def collected(self) -> tuple[Term, ...]:
        """The terms that each solution of the body must supply."""
        return self.aggregate.layout(self.head.terms[:-1])[0] if self.aggregate else self.head.terms

    @property
    def atoms(self) -> list[Atom]:
        return [condition for condition in self.body if isinstance(condition, Atom)]

    @property
    def conditions(self) -> list[Condition]:
        """The conditions of the body, and those inside its aggregates."""
        return [*self.body, *(condition for total in self.totals for condition in total.body)]

    def without_places(self) -> "Clause":
        """The clause without its places, so that it equals the same clause written elsewhere."""
        nowhere = Place("")
        body = tuple(condition._replace(place=nowhere) for condition in self.body)
        return self._replace(head=self.head._replace(place=nowhere), body=body, place=nowhere)

    def with_atoms(self, change: Callable[[Atom], Atom]) -> "Clause":
        """The clause with each of its atoms changed, the head too."""

        def changed(body: Iterable[Condition]) -> tuple[Condition, ...]:
            return tuple(change(each) if isinstance(each, Atom) else each for each in body)

        totals = tuple(total._replace(body=changed(total.body)) for total in self.totals)
        return self._replace(head=change(self.head), body=changed(self.body), totals=totals)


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
    name, columns = as_written(condition)
    shown = [show_expression(column, bindings) for column in columns]
    if isinstance(condition, Atom) or name[0].isalpha():
        return f"{sign}{name}({', '.join(shown)})"
    return f"{sign}({shown[0]} {name} {shown[1]})"


def shown_name(relation: str) -> str:
    """A relation's name without the primes or the "#" suffix that make it unique."""
    return relation.partition("#")[0].rstrip("'")


def as_written(condition: Condition) -> tuple[str, tuple[Expression, ...]]:
    """The relation, built-in or comparison that an author would name, and its columns."""
    if isinstance(condition, Atom):
        if condition.relation.rstrip("0123456789").endswith(SPLIT):
            return "split", condition.terms[:4]
        return shown_name(condition.relation) or "goal", condition.terms
    call = condition.right
    if isinstance(call, Arithmetic) and call.operator in TEXT_FUNCTIONS:
        return call.operator, (*_arguments(call), condition.left)
    return condition.operator, (condition.left, condition.right)


def _arguments(call: Arithmetic) -> tuple[Expression, ...]:
    if call.operator in ONE_OPERAND:
        return (call.left,)
    if isinstance(call.left, Arithmetic) and call.left.operator == call.operator:
        return (*_arguments(call.left), call.right)
    return call.left, call.right
