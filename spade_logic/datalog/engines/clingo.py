"""Clauses and facts in the syntax of clingo, an independent engine."""

from collections.abc import Iterable, Iterator, Sequence, Set
from functools import lru_cache
from zlib import crc32

from spade_logic.datalog.engines.model import Model, Solver
from spade_logic.datalog.engines.solvers import solvers
from spade_logic.datalog.language.binding_order import assignment, plan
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
from spade_logic.datalog.passes.arranging import arrange
from spade_logic.datalog.passes.descent import head_terms
from spade_logic.datalog.passes.guards import with_guards
from spade_logic.support.errors import RuleError

Column = tuple[str, int]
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


def tabulated_tests(clauses: Sequence[Clause], fractional: Iterable[Column]) -> set[Test]:
    """The tests that clingo cannot make: on text, or where there may be a fraction.

    `fractional` are the columns of the input facts that can hold one.
    """
    columns, size = set(fractional), -1
    while size != len(columns):
        size = len(columns)
        for clause in clauses:
            loose = _fractional_variables(clause, columns)
            terms = enumerate(head_terms(clause))
            columns.update((clause.head.relation, n) for n, t in terms if not _is_native(t, loose))
    return {
        test
        for clause in clauses
        for test in clause.body
        if isinstance(test, Test) and not _can_make(test, _fractional_variables(clause, columns))
    }


def _fractional_variables(clause: Clause, columns: Set[Column]) -> set[Var]:
    cells = [
        (t, (a.relation, n)) for a in clause.atoms if not a.negated for n, t in enumerate(a.terms)
    ]
    bound = {term for term, _ in cells if isinstance(term, Var)}
    loose = bound - {term for term, column in cells if column not in columns}
    for test in plan([each for each in clause.body if isinstance(each, Test)], bound):
        if isinstance(test, Test) and (assigned := assignment(test, bound)):
            bound.add(assigned[0])
            if not _is_native(assigned[1], loose):
                loose.add(assigned[0])
    return loose


def _is_native(side: Expression, fractional: Set[Var]) -> bool:
    if isinstance(side, Arithmetic):
        return side.operator in _OWN_ARITHMETIC and all(_is_native(s, fractional) for s in side[1:])
    return side not in fractional if isinstance(side, Var) else is_exact(side)


def _can_make(test: Test, fractional: Set[Var]) -> bool:
    sides = test.left, test.right
    if test.operator in ("==", "!=") and not any(isinstance(side, Arithmetic) for side in sides):
        return True
    return test.operator not in TEXT_TESTS and all(_is_native(side, fractional) for side in sides)


def _table_for(test: Test) -> Atom:
    if test.operator in TEXT_TESTS:
        sides: list[Term] = [s for s in (test.left, test.right) if not isinstance(s, Arithmetic)]
        return Atom(test.operator, tuple(sides), test.place, test.negated)
    columns = tuple(dict.fromkeys(variables(test)))
    return Atom(f"_holds_{crc32(show(test).encode()):08x}", columns, test.place)


def tabulated_facts(clauses: Iterable[Clause], tests: Set[Test], model: Model) -> Iterator[str]:
    """For each of these tests, the values that reach it in this model and pass."""
    for clause in (each for each in clauses if not tests.isdisjoint(each.body)):
        ordered = plan(clause.body)
        for at, test in enumerate(ordered):
            if isinstance(test, Atom) and not test.negated and not model.rows(test.relation):
                break
            if isinstance(test, Test) and test in tests:
                table = _table_for(test)
                holds = test._replace(negated=test.negated != table.negated)
                head = Atom("#table", table.terms, test.place)
                probe = _compiled(Clause(head, (*ordered[:at], holds), clause.place))
                rows = Model(probe, parent=model).rows(head.relation)
                yield from (fact(table.relation, row) for row in in_order(rows))


@lru_cache(maxsize=1024)
def _compiled(clause: Clause) -> dict[str, Solver]:
    return solvers(arrange([clause]), "compiled")


def _test(test: Test) -> str:
    left, right = written_expression(test.left), written_expression(test.right)
    if test.operator in ("==", "!="):
        return f"{left} {'=' if (test.operator == '==') != test.negated else '!='} {right}"
    # clingo puts every number before "". The rule language orders only within one kind.
    holds = f"{left} {test.operator} {right}"
    kinds = (f'1: {holds}, {left} {side} "", {right} {side} ""' for side in ("<", ">="))
    defined = f"{left} = {left}, {right} = {right}"
    return f"{defined}, {int(not test.negated)} = #count {{ {'; '.join(kinds)} }}"


def _rule(clause: Clause, relation: str, tabulated: Set[Test]) -> Iterator[str]:
    body = []
    for condition in clause.body:
        if isinstance(condition, Test) and condition in tabulated:
            condition = _table_for(condition)
            yield f"#defined {condition.relation}/{len(condition.terms)}."
        if isinstance(condition, Test):
            body.append(_test(condition))
        else:
            atom = call(condition.relation, map(written_expression, condition.terms))
            body.append(f"not {atom}" if condition.negated else atom)
    head = call(relation, map(written_expression, clause.collected))
    yield f"{head} :- {', '.join(body)}." if body else f"{head}."


def rules(clauses: Sequence[Clause], tabulated: Set[Test] = frozenset()) -> Iterator[str]:
    for number, clause in enumerate(with_guards(clauses)):
        if clause.aggregate is None:
            yield from _rule(clause, clause.head.relation, tabulated)
        else:
            collected = f"_rows{number}"
            yield from _rule(clause, collected, tabulated)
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
