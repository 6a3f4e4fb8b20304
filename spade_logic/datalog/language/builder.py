"""Parse trees to clauses and goals."""

import re
from itertools import count
from typing import Any, NamedTuple

from lark import Token, Tree

from spade_logic.datalog.language.syntax import (
    ANY,
    TOTAL,
    Aggregate,
    Arithmetic,
    Atom,
    Clause,
    Condition,
    Expression,
    Term,
    Test,
    Var,
    variables,
)
from spade_logic.datalog.language.values import LARGEST_NUMBER, TEXT_TESTS, number
from spade_logic.support.errors import Place, RuleError

MOST_OPERATIONS = 50
_WORDS = {"True": "true", "False": "false", "None": "null"}
_FUNCTIONS = {"len": "len_", "count": "len_", "sum": "sum_", "min": "min_", "max": "max_"}
_OPTIONS = {"len_": "for_each", "sum_": "for_each", "min_": "order_by", "max_": "order_by"}
_ESCAPE = re.compile(r"""\\(x[0-9a-f]{2}|u[0-9a-f]{4}|U00(?:0[0-9a-f]|10)[0-9a-f]{4}|.)""", re.I)
_ESCAPED = dict(zip("abfnrtv\\\"'", "\a\b\f\n\r\t\v\\\"'", strict=True))

Node = Tree[Any]


class Total(NamedTuple):
    """An aggregate written inside a goal: `N == len_(B, block(B, T))`."""

    result: Var
    aggregate: Aggregate
    body: tuple[Condition, ...]
    place: Place


class Goal(NamedTuple):
    body: tuple[Condition, ...]
    totals: tuple[Total, ...]
    place: Place


Statement = Clause | Goal


def as_clause(statement: Statement) -> Clause:
    """Where no goal belongs, a lone atom without variables is a fact that lacks its "+"."""
    if isinstance(statement, Clause):
        return statement
    head, *others = statement.body
    if others or not isinstance(head, Atom) or head.negated or variables(head):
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
        if node.data == "goal":
            totals: list[Total] = []
            self._conditions(node.children[0], body, totals)
            return Goal(tuple(body), tuple(totals), place)
        if node.data == "clause":
            self._conditions(node.children[1], body, None)
        head = node.children[0]
        while head.data == "body" and len(head.children) == 1:
            head = head.children[0]
        if head.data != "definition":
            return Clause(self._atom(head, body), tuple(body), place)
        aggregate, inner = self._aggregate(head.children[2])
        if inner:
            raise self._error("in a clause, an aggregate's conditions go after <=", inner)
        keyed = self._atom(head, body)
        aggregate = self._over_solutions(aggregate, body)
        if aggregate.value is None and not keyed.terms:
            raise self._error("rank_ needs the rows that it numbers between [ and ]", head)
        return Clause(keyed._replace(terms=(*keyed.terms, TOTAL)), tuple(body), place, aggregate)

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
        elif node.data in ("total", "definition"):
            example = "(n[Key] == len_(X)) <= ..."
            raise self._error(f"here an aggregate must be a clause's head: {example}", node)
        else:
            atom = self._atom(node, body)
            if atom.relation not in TEXT_TESTS:
                body.append(atom)
            elif len(atom.terms) == 2 and ANY not in atom.terms:
                body.append(Test(atom.relation, atom.terms[0], atom.terms[1], place))
            else:
                raise self._error(f"{atom.relation} takes a text and a pattern", node)

    def _total(self, node: Node, body: list[Condition]) -> Total:
        place = place_of(node, self._path)
        left, operator, call = node.children
        aggregate, inner = self._aggregate(call)
        if inner is None or aggregate.value is None:
            example = "(N == len_(B, block(B, T)))"
            raise self._error(f"in a goal, an aggregate holds its conditions: {example}", call)
        conditions: list[Condition] = []
        self._conditions(inner, conditions, None)
        aggregate = self._over_solutions(aggregate, conditions)
        result = next(self._fresh)
        body.append(Test(str(operator.children[0]), self._operand(left), result, place))
        return Total(result, aggregate, tuple(conditions), place)

    def _over_solutions(self, aggregate: Aggregate, body: list[Condition]) -> Aggregate:
        """Without `for_each`, a sum counts every solution, not every distinct value."""
        if aggregate.function != "sum_" or aggregate.by:
            return aggregate
        for at, atom in enumerate(body):
            if isinstance(atom, Atom) and not atom.negated:
                named = (next(self._fresh) if term == ANY else term for term in atom.terms)
                body[at] = atom._replace(terms=tuple(named))
        return aggregate._replace(by=tuple(dict.fromkeys(variables(*body))))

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
        for column in [*(listed.children if listed else ()), *extra]:
            term = self._expression(column)
            if isinstance(term, Arithmetic):
                terms.append(next(self._fresh))
                body.append(Test("==", terms[-1], self._operand(column), place))
            else:
                terms.append(term)
        return Atom(str(name), tuple(terms), place)

    def _aggregate(self, node: Node) -> tuple[Aggregate, Node | None]:
        name, *parts = node.children
        function = "rank_" if name == "rank_" else _FUNCTIONS.get(str(name).removesuffix("_"))
        if function is None:
            raise self._error(f"{name} is no aggregate; use len_, sum_, min_, max_ or rank_", name)
        options = {
            str(part.children[0]): tuple(Var(str(each)) for each in part.children[1].children)
            for part in parts
            if part.data == "option"
        }
        bodies = [part for part in parts if part.data == "body"]
        values = [self._operand(part) for part in parts if part.data not in ("option", "body")]
        if function == "rank_":
            if values or "order_by" not in options or options.keys() - {"order_by", "group_by"}:
                raise self._error("write rank_(group_by=Group, order_by=Key)", node)
            return Aggregate(function, None, options["order_by"], options.get("group_by", ())), None
        option = _OPTIONS[function]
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
            return _ESCAPE.sub(_unescape, first[1:-1])
        if node.data == "number":
            if float(first) > LARGEST_NUMBER or len(first) > 400:
                raise self._error(f"a number is past the limit of {LARGEST_NUMBER}", node)
            return int(first) if first.isdigit() else number(float(first))
        if node.data == "negative":
            inner = self._expression(first)
            return -inner if isinstance(inner, int | float) else Arithmetic("-", 0, inner)
        left, operator, right = node.children
        return Arithmetic(str(operator), self._expression(left), self._expression(right))


def _is_fresh(expression: Expression) -> bool:
    return isinstance(expression, Var) and expression.name.startswith("#")
