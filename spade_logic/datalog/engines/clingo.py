"""Clauses and facts in the syntax of clingo, an independent engine."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from spade_logic.datalog.engines.model import Model
from spade_logic.datalog.language.syntax import ANY, Arithmetic, Atom, Clause, Expression, Test, Var
from spade_logic.datalog.language.values import TEXT_TESTS, Row, Value
from spade_logic.support.errors import RuleError

_WHOLE_NUMBERS = range(-(2**31), 2**31)


def is_exact(value: Value) -> bool:
    """clingo has no fractions, and its whole numbers have 32 bits."""
    return isinstance(value, str) or (isinstance(value, int) and value in _WHOLE_NUMBERS)


def _value(value: Value) -> str:
    if not is_exact(value):
        return f'real("{value}")'
    if not isinstance(value, str):
        return str(value)
    escaped = value.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return '"' + escaped.replace("\0", "\\\\0") + '"'


def _call(relation: str, columns: Iterable[str]) -> str:
    listed = ", ".join(columns)
    return ("not_" if relation == "not" else relation) + (f"({listed})" if listed else "")


def fact(relation: str, row: Row) -> str:
    return _call(relation, map(_value, row)) + "."


def text_test_facts(clauses: Iterable[Clause], model: Model) -> Iterator[str]:
    """clingo cannot look inside text, so each text test comes as a table of where it holds."""
    for clause in clauses:
        for test in clause.body:
            if isinstance(test, Test) and test.operator in TEXT_TESTS:
                sides = (_range_of(side, clause, model) for side in (test.left, test.right))
                holding = (pair for pair in product(*sides) if TEXT_TESTS[test.operator](*pair))
                yield from (fact(test.operator, pair) for pair in holding)


def _range_of(side: Expression, clause: Clause, model: Model) -> Iterable[Value]:
    if not isinstance(side, Var | Arithmetic):
        return [side]
    for atom in clause.atoms:
        if side in atom.terms and not atom.negated:
            return {row[atom.terms.index(side)]: None for row in model.rows(atom.relation)}
    raise RuleError("to export a text test, take its variables from relations", clause.place)


class _ClauseWriter:
    def __init__(self, clause: Clause) -> None:
        self.clause = clause

    def term(self, term: Expression) -> str:
        if isinstance(term, Var):
            plain = term == ANY or term.name[0].isupper()
            return term.name if plain else "_V" + term.name.replace("#", "'")
        inexact = term.operator == "/" if isinstance(term, Arithmetic) else not is_exact(term)
        if inexact:
            raise RuleError("clingo has only whole numbers of 32 bits", self.clause.place)
        if not isinstance(term, Arithmetic):
            return _value(term)
        left, right = self.term(term.left), self.term(term.right)
        # clingo rounds towards zero; the rule language rounds down.
        remainder = f"((({left} \\ {right}) + {right}) \\ {right})"
        rounded = {"%": remainder, "//": f"(({left} - {remainder}) / {right})"}
        return rounded.get(term.operator, f"({left} {term.operator} {right})")

    def test(self, test: Test) -> str:
        left, right = self.term(test.left), self.term(test.right)
        sign = "not " if test.negated else ""
        if test.operator in TEXT_TESTS:
            return sign + _call(test.operator, (left, right))
        if test.operator in ("==", "!="):
            return f"{left} {'=' if (test.operator == '==') != test.negated else '!='} {right}"
        # clingo puts every number before "". The rule language orders only within one kind.
        holds = f"{left} {test.operator} {right}"
        kinds = (f'1: {holds}, {left} {side} "", {right} {side} ""' for side in ("<", ">="))
        defined = f"{left} = {left}, {right} = {right}"
        return f"{defined}, {int(not test.negated)} = #count {{ {'; '.join(kinds)} }}"

    def rule(self, relation: str) -> str:
        body = [
            ("not " if each.negated else "") + _call(each.relation, map(self.term, each.terms))
            if isinstance(each, Atom)
            else self.test(each)
            for each in self.clause.body
        ]
        head = _call(relation, map(self.term, self.clause.collected))
        return f"{head} :- {', '.join(body)}." if body else f"{head}."


def rules(clauses: Sequence[Clause]) -> Iterator[str]:
    for number, clause in enumerate(clauses):
        if clause.aggregate is None:
            yield _ClauseWriter(clause).rule(clause.head.relation)
        else:
            collected = f"_rows{number}"
            yield _ClauseWriter(clause).rule(collected)
            yield from _aggregation(clause, collected)


def _aggregation(clause: Clause, collected: str) -> Iterator[str]:
    assert clause.aggregate is not None
    function, width = clause.aggregate.function, len(clause.head.terms) - 1
    grouped = clause.aggregate.layout(clause.head.terms[:-1])[1]
    group = [f"G{at}" for at in range(grouped)]
    own, other = ([f"{v}{at}" for at in range(grouped, len(clause.collected))] for v in "XY")
    row, rival = _call(collected, group + own), _call(collected, group + other)
    mine, theirs = (f"({', '.join(names)},)" for names in (own, other))
    if function == "rank_":
        total = f"N = #count {{ {theirs}: {rival}, {theirs} < {mine} }}"
        yield f"{_call(clause.head.relation, [*own[-width:], 'N'])} :- {row}, {total}."
        return
    groups = _call(collected + "_groups", group)
    yield f"{groups} :- {row}."
    if function == "len_":
        result, total = "N", f"N = #count {{ {theirs}: {rival} }}"
    elif function == "sum_":
        no_text = f'0 = #count {{ 1: {rival}, {other[-1]} >= "" }}'
        result, total = "N", f"N = #sum {{ {other[-1]}, {theirs}: {rival} }}, {no_text}"
    else:
        result, total = own[-1], f"M = #{function[:3]} {{ {theirs}: {rival} }}, {mine} = M"
    yield f"{_call(clause.head.relation, [*group, result])} :- {groups}, {total}."
