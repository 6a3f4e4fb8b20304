"""Turns the parser's trees into clauses and goals."""

import re
from itertools import count
from typing import Any, NamedTuple

from lark import Token, Tree

from spade_logic.datalog.language.resolution import BUILT_INS
from spade_logic.datalog.language.syntax import (
    TOTAL,
    Aggregate,
    Arithmetic,
    Atom,
    Clause,
    Condition,
    Expression,
    Term,
    Test,
    Total,
    Var,
    variables,
    variables_in,
)
from spade_logic.datalog.language.values import LARGEST_NUMBER, number
from spade_logic.support.errors import Place, RuleError

MOST_OPERATIONS = 50
_WORDS = {"True": "true", "False": "false", "None": "null"}
_AGGREGATES = {"count": "len_", **{n: f"{n}_" for n in ("len", "sum", "mean", "min", "max")}}
_ESCAPE = re.compile(r"""\\(x[0-9a-f]{2}|u[0-9a-f]{4}|U00(?:0[0-9a-f]|10)[0-9a-f]{4}|.)""", re.I)
_ESCAPED = dict(zip("abfnrtv\\\"'", "\a\b\f\n\r\t\v\\\"'", strict=True))

Node = Tree[Any]


class Goal(NamedTuple):
    body: tuple[Condition, ...]
    totals: tuple[Total, ...]
    place: Place


Statement = Clause | Goal


def as_clause(statement: Statement) -> Clause:
    """The statement as a clause. A single atom without variables is a fact, even with no "+"."""
    if isinstance(statement, Clause):
        return statement
    head, *others = statement.body
    if others or statement.totals or not isinstance(head, Atom) or head.negated or variables(head):
        raise RuleError("expected a clause, head <= body, or a fact, + name(...)", statement.place)
    return Clause(head, (), statement.place)


def place_of(node: Node | Token, path: str) -> Place:
    at: Any = node.meta if isinstance(node, Tree) else node
    return Place(path, at.line or 1, at.column or 1, at.end_line or 1, at.end_column or 1)


def _unescape(escape: re.Match[str]) -> str:
    if len(escape[1]) > 1 and int(escape[1][1:], 16) < 0x110000:
        return chr(int(escape[1][1:], 16))
    return _ESCAPED.get(escape[1], escape[0])


class Builder:
    def __init__(self, path: str) -> None:
        self._path = path
        self._fresh = (Var(f"#{index}") for index in count(1))

    def statements(self, tree: Node) -> list[Statement]:
        return [self._statement(node) for node in tree.children]

    def _error(self, reason: str, node: Node | Token) -> RuleError:
        return RuleError(reason, place_of(node, self._path))

    def _statement(self, node: Node) -> Statement:
        place = place_of(node, self._path)
        body: list[Condition] = []
        totals: list[Total] = []
        if node.data == "goal":
            self._conditions(node.children[0], body, totals)
            return Goal(tuple(body), tuple(totals), place)
        if node.data == "clause":
            self._conditions(node.children[1], body, totals)
        head = node.children[0]
        while head.data == "body" and len(head.children) == 1:
            head = head.children[0]
        if head.data != "definition":
            return Clause(self._atom(head, body), tuple(body), place, None, tuple(totals))
        aggregate, inner = self._aggregate(head.children[2])
        if inner:
            raise self._error("in a head, an aggregate's conditions go after <=", inner)
        keyed = self._atom(head, body)
        if aggregate.value is None and not keyed.terms:
            raise self._error("rank_ needs the rows that it numbers between [ and ]", head)
        keyed = keyed._replace(terms=(*keyed.terms, TOTAL))
        return Clause(keyed, tuple(body), place, aggregate, tuple(totals))

    def _conditions(self, node: Node, body: list[Condition], totals: list[Total] | None) -> None:
        place = place_of(node, self._path)
        if node.data == "body":
            for child in node.children:
                self._conditions(child, body, totals)
        elif node.data == "negation":
            inner: list[Condition] = []
            self._conditions(node.children[0], inner, None)
            if any(isinstance(each, Atom) or not _is_fresh(each.left) for each in inner[:-1]):
                raise self._error("~ takes one condition; give the group a clause of its own", node)
            body += [*inner[:-1], inner[-1]._replace(negated=not inner[-1].negated, place=place)]
        elif node.data == "comparison":
            left, operator, right = node.children
            sides = self._operand(left), self._operand(right)
            body.append(Test(str(operator.children[0]), *sides, place))
        elif node.data == "total" and totals is not None:
            totals.append(self._total(node, body))
        elif node.data == "total":
            reason = "an aggregate cannot be negated or nested; give it a clause of its own"
            raise self._error(reason, node)
        elif node.data == "definition":
            reason = "name[Key] == len_(X) is a clause's head; in a body, write N == len_(X, ...)"
            raise self._error(reason, node)
        else:
            body.append(self._atom(node, body))

    def _total(self, node: Node, body: list[Condition]) -> Total:
        place = place_of(node, self._path)
        left, operator, call = node.children
        aggregate, inner = self._aggregate(call)
        if inner is None or aggregate.value is None:
            example = "(N == len_(B, block(B, T)))"
            raise self._error(f"in a body, an aggregate holds its conditions: {example}", call)
        conditions: list[Condition] = []
        self._conditions(inner, conditions, None)
        result = next(self._fresh)
        body.append(Test(str(operator.children[0]), self._operand(left), result, place))
        return Total(result, aggregate, tuple(conditions), place)

    def _atom(self, node: Node, body: list[Condition]) -> Atom:
        """`f[K] == V` is the atom `f(K, V)`. Arithmetic in a column moves into `body`."""
        place = place_of(node, self._path)
        extra = []
        if node.data in ("looked_up", "definition"):
            if node.children[1].children[0] != "==":
                raise self._error("write (name[Key] == Value), then compare Value", node)
            extra = node.children[2:] if node.data == "looked_up" else []
            node = node.children[0]
        elif node.data != "atom":
            raise self._error("a clause's head is one relation, as in name(X, Y)", node)
        name, listed = node.children
        terms: list[Term] = []
        labels: list[str] = []
        for column in [*(listed.children if listed else ()), *extra]:
            if column.data == "labelled":
                label, column = column.children
                labels.append(str(label))
            elif labels:
                raise self._error("after a named column, each column needs its name", column)
            term = self._expression(column)
            if isinstance(term, Arithmetic):
                terms.append(next(self._fresh))
                body.append(Test("==", terms[-1], self._operand(column), place))
            else:
                terms.append(term)
        return Atom(str(name), tuple(terms), place, labels=tuple(labels))

    def _aggregate(self, node: Node) -> tuple[Aggregate, Node | None]:
        name, *parts = node.children
        function = "rank_" if name == "rank_" else _AGGREGATES.get(str(name).removesuffix("_"))
        if function is None:
            advice = "use len_, sum_, mean_, min_, max_ or rank_"
            if name in BUILT_INS:
                advice = f"write it as a condition, {name}({', '.join(BUILT_INS[str(name)])})"
            raise self._error(f"{name} is no aggregate; {advice}", name)
        options = {
            str(part.children[0]): tuple(Var(str(each)) for each in part.children[1].children)
            for part in parts
            if part.data == "option"
        }
        bodies = [part for part in parts if part.data == "body"]
        listed = [each for part in parts for each in _members(part)]
        values = [self._operand(each) for each in listed if each.data not in ("option", "body")]
        if function == "rank_":
            if values or "order_by" not in options or options.keys() - {"order_by", "group_by"}:
                raise self._error("write rank_(group_by=Group, order_by=Key)", node)
            return Aggregate(function, None, options["order_by"], options.get("group_by", ())), None
        option = "order_by" if function in ("min_", "max_") else "for_each"
        if function == "len_" and len(values) > 1 and all(isinstance(v, Var) for v in values):
            options[option] = (*options.get(option, ()), *variables_in(values[:-1]))
            values = values[-1:]
        value = values[0] if len(values) == 1 else None
        if not isinstance(value, Var) or options.keys() - {option} or len(bodies) > 1:
            raise self._error(f"write {function}(Variable) or {function}(V, {option}=Key)", node)
        return Aggregate(function, value, options.get(option, ())), bodies[0] if bodies else None

    def _operand(self, node: Node) -> Expression:
        if any(node.scan_values(lambda token: token == "_")):
            raise self._error("_ has no value to compare or calculate with", node)
        if sum(1 for _ in node.iter_subtrees()) > 2 * MOST_OPERATIONS + 1:
            raise self._error(f"past the limit of {MOST_OPERATIONS} operations", node)
        return self._expression(node)

    def _expression(self, node: Node) -> Expression:
        first: Any = node.children[0]
        if node.data == "variable":
            return _WORDS.get(first) or Var(str(first))
        if node.data == "text":
            return str(first[2:-1]) if first[0] == "r" else _ESCAPE.sub(_unescape, first[1:-1])
        if node.data == "number":
            if float(first) > LARGEST_NUMBER or len(first) > 400:
                raise self._error(f"a number is past the limit of {LARGEST_NUMBER}", node)
            return int(first) if first.isdigit() else number(float(first))
        if node.data == "negative":
            inner = self._expression(first)
            return -inner if isinstance(inner, int | float) else Arithmetic("-", 0, inner)
        left, operator, right = node.children
        return Arithmetic(str(operator), self._expression(left), self._expression(right))


def _members(part: Node) -> list[Node]:
    return [part.children[0], *part.children[1].children] if part.data == "several" else [part]


def _is_fresh(expression: Expression) -> bool:
    return isinstance(expression, Var) and expression.name.startswith("#")
