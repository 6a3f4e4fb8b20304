"""Clauses and facts in the syntax of clingo, an independent engine."""

from collections.abc import Iterable, Iterator, Sequence
from zlib import crc32

from spade_logic.datalog.engines.model import Model
from spade_logic.datalog.engines.solvers import arrange, solvers
from spade_logic.datalog.language.syntax import (
    ANY,
    Arithmetic,
    Atom,
    Clause,
    Expression,
    Term,
    Test,
    Var,
    show,
    variables,
)
from spade_logic.datalog.language.values import TEXT_TESTS, Row, Value, in_order
from spade_logic.datalog.passes.guards import with_guards
from spade_logic.datalog.passes.planning import plan
from spade_logic.support.errors import RuleError

_WHOLE_NUMBERS = range(-(2**31), 2**31)
_OWN_ARITHMETIC = ("+", "-", "*", "//", "%")


def is_exact(value: Value) -> bool:
    """clingo has no fractions, and its whole numbers have 32 bits."""
    return isinstance(value, str) or (isinstance(value, int) and value in _WHOLE_NUMBERS)


def written_value(value: Value) -> str:
    if not is_exact(value):
        return f'real("{value}")'
    if not isinstance(value, str):
        return str(value)
    escaped = value.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return '"' + escaped.replace("\0", "\\\\0") + '"'


def written_expression(term: Expression) -> str:
    if isinstance(term, Var):
        plain = term == ANY or term.name[0].isupper()
        return ("" if plain else "_V") + term.name.replace("#", "'")
    if not isinstance(term, Arithmetic):
        return written_value(term)
    left, right = written_expression(term.left), written_expression(term.right)
    # clingo rounds towards zero; the rule language rounds down.
    remainder = f"((({left} \\ {right}) + {right}) \\ {right})"
    rounded = {"%": remainder, "//": f"(({left} - {remainder}) / {right})"}
    return rounded.get(term.operator, f"({left} {term.operator} {right})")


def call(relation: str, columns: Iterable[str]) -> str:
    name = "not_" if relation == "not" else relation.lstrip("#").replace("#", "'")
    listed = ", ".join(columns)
    return f"{name}({listed})" if listed else name


def fact(relation: str, row: Row) -> str:
    return call(relation, map(written_value, row)) + "."


def _is_native(side: Expression) -> bool:
    if isinstance(side, Arithmetic):
        return side.operator in _OWN_ARITHMETIC and _is_native(side.left) and _is_native(side.right)
    return isinstance(side, Var) or is_exact(side)


def _table_for(test: Test) -> Atom | None:
    """clingo cannot look inside text or divide, so such a test comes as the rows where it holds."""
    if test.operator in TEXT_TESTS:
        sides: list[Term] = [s for s in (test.left, test.right) if not isinstance(s, Arithmetic)]
        return Atom(test.operator, tuple(sides), test.place, test.negated)
    if _is_native(test.left) and _is_native(test.right):
        return None
    columns = tuple(dict.fromkeys(variables(test)))
    return Atom(f"_holds_{crc32(show(test).encode()):08x}", columns, test.place)


def tabulated_facts(clauses: Iterable[Clause], model: Model) -> Iterator[str]:
    """The tables that stand for tests, over the values that reach each test in this model."""
    for clause in clauses:
        tables = {each: _table_for(each) for each in clause.body if isinstance(each, Test)}
        ordered = plan(clause.body) if any(tables.values()) else []
        for at, test in enumerate(ordered):
            if isinstance(test, Test) and (table := tables[test]):
                holds = test._replace(negated=test.negated != table.negated)
                head = Atom("#table", table.terms, test.place)
                probe = arrange([Clause(head, (*ordered[:at], holds), clause.place)])
                rows = Model(solvers(probe, "compiled"), parent=model).rows(head.relation)
                yield from (fact(table.relation, row) for row in in_order(rows))


def _test(test: Test) -> str:
    left, right = written_expression(test.left), written_expression(test.right)
    if test.operator in ("==", "!="):
        return f"{left} {'=' if (test.operator == '==') != test.negated else '!='} {right}"
    # clingo puts every number before "". The rule language orders only within one kind.
    holds = f"{left} {test.operator} {right}"
    kinds = (f'1: {holds}, {left} {side} "", {right} {side} ""' for side in ("<", ">="))
    defined = f"{left} = {left}, {right} = {right}"
    return f"{defined}, {int(not test.negated)} = #count {{ {'; '.join(kinds)} }}"


def _rule(clause: Clause, relation: str) -> Iterator[str]:
    body = []
    for condition in clause.body:
        if isinstance(condition, Test) and (table := _table_for(condition)):
            yield f"#defined {table.relation}/{len(table.terms)}."
            condition = table
        if isinstance(condition, Test):
            body.append(_test(condition))
        else:
            atom = call(condition.relation, map(written_expression, condition.terms))
            body.append(f"not {atom}" if condition.negated else atom)
    head = call(relation, map(written_expression, clause.collected))
    yield f"{head} :- {', '.join(body)}." if body else f"{head}."


def rules(clauses: Sequence[Clause]) -> Iterator[str]:
    for number, clause in enumerate(with_guards(clauses)):
        if clause.aggregate is None:
            yield from _rule(clause, clause.head.relation)
        else:
            collected = f"_rows{number}"
            yield from _rule(clause, collected)
            yield from _aggregation(clause, collected)


def _aggregation(clause: Clause, collected: str) -> Iterator[str]:
    assert clause.aggregate is not None
    function, width = clause.aggregate.function, len(clause.head.terms) - 1
    if function == "mean_":
        raise RuleError("clingo has no fractions, so it has no mean_", clause.place)
    grouped = clause.aggregate.layout(clause.head.terms[:-1])[1]
    group = [f"G{at}" for at in range(grouped)]
    own, other = ([f"{v}{at}" for at in range(grouped, len(clause.collected))] for v in "XY")
    row, rival = call(collected, group + own), call(collected, group + other)
    mine, theirs = (f"({', '.join(names)},)" for names in (own, other))
    if function == "rank_":
        total = f"N = #count {{ {theirs}: {rival}, {theirs} < {mine} }}"
        yield f"{call(clause.head.relation, [*own[-width:], 'N'])} :- {row}, {total}."
        return
    groups = call(collected + "_groups", group)
    yield f"{groups} :- {row}."
    if function == "len_":
        result, total = "N", f"N = #count {{ {theirs}: {rival} }}"
    elif function == "sum_":
        no_text = f'0 = #count {{ 1: {rival}, {other[-1]} >= "" }}'
        result, total = "N", f"N = #sum {{ {other[-1]}, {theirs}: {rival} }}, {no_text}"
    else:
        result, total = own[-1], f"M = #{function[:3]} {{ {theirs}: {rival} }}, {mine} = M"
    yield f"{call(clause.head.relation, [*group, result])} :- {groups}, {total}."
