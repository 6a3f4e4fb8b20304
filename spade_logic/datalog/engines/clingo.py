"""Clauses and facts in the syntax of clingo, an independent engine."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence, Set
from functools import lru_cache
from zlib import crc32

from spade_logic.datalog.engines.model import Model, Solver
from spade_logic.datalog.engines.solvers import solvers
from spade_logic.datalog.language.dependencies import assignment, plan
from spade_logic.datalog.language.syntax import (
    ANY,
    TOTAL,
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
from spade_logic.datalog.passes.descent import Edge, head_terms
from spade_logic.datalog.passes.strata import stratify
from spade_logic.support.errors import RuleError

Column = tuple[str, int]
_WHOLE_NUMBERS = range(-(2**31), 2**31)
_OWN_ARITHMETIC = ("+", "-", "*", "//", "%")


def is_exact(value: Value) -> bool:
    """Whether clingo can hold this value. It has no fractions, and its integers have 32 bits."""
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


def written_atom(atom: Atom, written: Callable[[Term], str] = written_expression) -> str:
    return "not " * atom.negated + call(atom.relation, map(written, atom.terms))


def rule(head: str, body: Sequence[str]) -> str:
    return f"{head} :- {', '.join(body)}." if body else f"{head}."


def tainted_variables(
    clauses: Sequence[Clause],
    taints: Callable[[Expression, Collection[Var]], bool],
    inputs: Set[Column] = frozenset(),
    assumed: Set[Column] = frozenset(),
) -> dict[Clause, dict[Var, Expression]]:
    """Taint analysis: each clause's tainted variables, with the expression that gives each value.

    A variable is tainted if only tainted columns bind it, or if `taints` says so of the expression
    assigned to it. The `inputs` are always tainted; `assumed` columns only until shown not to be.
    """
    columns = {*inputs, *assumed}
    while True:
        tainted = {clause: _tainted_in(clause, columns, taints) for clause in clauses}
        derived = {
            (clause.head.relation, at)
            for clause in clauses
            for at, term in enumerate(head_terms(clause))
            if taints(term, tainted[clause])
        }
        if columns == {*inputs, *derived}:
            return tainted
        columns = {*inputs, *derived}


def _tainted_in(
    clause: Clause, columns: Set[Column], taints: Callable[[Expression, Collection[Var]], bool]
) -> dict[Var, Expression]:
    joins = (atom for atom in clause.atoms if not atom.negated)
    cells = [(term, (atom.relation, at)) for atom in joins for at, term in enumerate(atom.terms)]
    bound = {term for term, _ in cells if isinstance(term, Var)}
    clean = {term for term, column in cells if column not in columns}
    tainted: dict[Var, Expression] = {variable: variable for variable in bound - clean}
    for test in plan([each for each in clause.body if isinstance(each, Test)], bound):
        if isinstance(test, Test) and (assigned := assignment(test, bound)):
            bound.add(assigned[0])
            if taints(assigned[1], tainted):
                tainted[assigned[0]] = assigned[1]
    return tainted


def tabulated_tests(clauses: Sequence[Clause], fractional: Iterable[Column]) -> set[Test]:
    """The tests that clingo cannot make: on text, or where there may be a fraction.

    `fractional` are the columns of the input facts that can hold one.
    """
    tainted = tainted_variables(clauses, lambda *given: not _is_native(*given), set(fractional))
    tests = ((test, c) for c in clauses for test in c.body if isinstance(test, Test))
    return {test for test, clause in tests if not _can_make(test, tainted[clause])}


def _is_native(side: Expression, fractional: Collection[Var]) -> bool:
    """Whether clingo can calculate this exactly."""
    if isinstance(side, Arithmetic):
        return side.operator in _OWN_ARITHMETIC and all(_is_native(s, fractional) for s in side[1:])
    return side not in fractional if isinstance(side, Var) else is_exact(side)


def _can_make(test: Test, fractional: Collection[Var]) -> bool:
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
    """The tests' tables: the values that reach each test in this model, and pass it."""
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


def rules(clauses: Sequence[Clause], tabulated: Set[Test] = frozenset()) -> Iterator[str]:
    """A program that needs nothing but the facts of its inputs and of the `tabulated` tests."""
    for number, whole in enumerate(with_guards(clauses)):
        for clause in with_aggregate_apart(whole, number):
            if clause.aggregate:
                yield from aggregation(clause)
                continue
            body = [
                _table_for(c) if isinstance(c, Test) and c in tabulated else c for c in clause.body
            ]
            for table in (c for c in body if isinstance(c, Atom) and c not in clause.body):
                yield f"#defined {table.relation}/{len(table.terms)}."
            conditions = [_test(c) if isinstance(c, Test) else written_atom(c) for c in body]
            yield rule(written_atom(clause.head), conditions)


def with_aggregate_apart(clause: Clause, number: int) -> list[Clause]:
    """Splits an aggregate clause in three: its rows, their fold, and the head that reads the fold.

    The fold aggregates the rows. It is alone in its relation, and its body is one plain atom.
    """
    if clause.aggregate is None:
        return [clause]
    head, place = clause.head, clause.place
    rows = Atom(f"{head.relation}#rows{number}", clause.collected, place)
    columns = tuple(Var(f"C{at}") for at in range(len(rows.terms)))
    width, grouped = len(head.terms) - 1, clause.aggregate.layout(head.terms[:-1])[1]
    if clause.aggregate.value is None:
        keys = columns[len(columns) - width :]
        by = columns[grouped : len(columns) - width]
        aggregate = clause.aggregate._replace(group=columns[:grouped], by=by)
    else:
        keys = columns[:width]
        aggregate = clause.aggregate._replace(by=columns[width:-1], value=columns[-1])
    folded = Atom(f"{head.relation}#fold{number}", (*keys, TOTAL), place)
    return [
        Clause(rows, clause.body, place),
        Clause(folded, (rows._replace(terms=columns),), place, aggregate),
        Clause(head, (folded._replace(terms=head.terms),), place),
    ]


def aggregation(
    fold: Clause, before: Callable[[int, str, str], str] = lambda at, one, other: f"{one} < {other}"
) -> Iterator[str]:
    """The rules for a fold. `before` writes the condition that one value sorts before another.

    A rank whose head ends in 0 asks only for the first row of each group.
    """
    assert fold.aggregate is not None
    (rows,), name, function = fold.atoms, fold.head.relation, fold.aggregate.function
    if function == "mean_":
        raise RuleError("clingo has no fractions, so it has no mean_", fold.place)
    columns = list(map(written_expression, rows.terms))
    grouped = fold.aggregate.layout(fold.head.terms[:-1])[1]
    group, row = columns[:grouped], written_atom(rows)
    head = written_atom(fold.head._replace(terms=head_terms(fold)))
    if function in ("min_", "max_") or fold.head.terms[-1] == 0:
        # Column by column, the best value is the one that no other beats. clingo's own #min would
        # ground one aggregate for every result that might come out.
        best = row
        for at, column in list(enumerate(columns))[grouped:]:
            has, beaten = (call(f"{name}#{s}{at}", [*group, column]) for s in ("has", "beaten"))
            order = before(at, column, "O") if function == "max_" else before(at, "O", column)
            yield rule(has, [best])
            yield rule(beaten, [has, call(f"{name}#has{at}", [*group, "O"]), order])
            best += f", not {beaten}"
        yield rule(head, [best if function == "rank_" else f"{has}, not {beaten}"])
        return
    others = [f"O{at}" for at in range(grouped, len(columns))]
    mine, theirs = (f"({', '.join(names)},)" for names in (columns[grouped:], others))
    other, total = call(rows.relation, [*group, *others]), written_expression(TOTAL)
    if function == "rank_":
        yield rule(head, [row, f"{total} = #count {{ {theirs}: {other}, {theirs} < {mine} }}"])
        return
    groups = call(f"{name}#groups", group)
    yield rule(groups, [row])
    if function == "len_":
        yield rule(head, [groups, f"{total} = #count {{ {theirs}: {other} }}"])
    else:
        no_text = f'0 = #count {{ 1: {other}, {others[-1]} >= "" }}'
        yield rule(head, [groups, f"{total} = #sum {{ {others[-1]}, {theirs}: {other} }}", no_text])


_LATER, _MIDDLE, _EARLIER = Var("Later"), Var("Middle"), Var("Earlier")


def with_guards(clauses: Sequence[Clause]) -> list[Clause]:
    """The program, with clauses that stop a descending recursion on or behind a cycle.

    Our own engines stop there by themselves. The added relations have names that start with "_".
    """
    guarded: dict[Clause, Clause] = {}
    edges: dict[Edge, Atom] = {}
    for stratum in stratify(clauses):
        edge = stratum.descent and stratum.descent.edge
        if not edge:
            continue
        atoms = (atom for clause in stratum.clauses for atom in clause.atoms)
        edges[edge] = next(atom for atom in atoms if atom.relation == edge.relation)
        for clause, step, _ in stratum.gates:
            guard = Atom(_name("stuck", edge), (step,), clause.place, negated=True)
            guarded[clause] = clause._replace(body=(*clause.body, guard))
    added = [clause for edge, use in edges.items() for clause in _stuck(edge, use)]
    return [*(guarded.get(clause, clause) for clause in clauses), *added]


def _name(what: str, edge: Edge) -> str:
    return f"_{what}_{edge.relation}_{edge.later}_{edge.earlier}"


def _stuck(edge: Edge, use: Atom) -> Iterator[Clause]:
    """Clauses that find the nodes of a graph which are on a cycle, or depend on one."""

    def own(what: str, *terms: Term) -> Atom:
        return Atom(_name(what, edge), terms, use.place)

    def arrow(later: Var, earlier: Var) -> Atom:
        ends = {edge.later: later, edge.earlier: earlier}
        terms = tuple(ends.get(at, ANY) for at in range(len(use.terms)))
        return Atom(edge.relation, terms, use.place)

    path, stuck = own("path", _LATER, _EARLIER), own("stuck", _LATER)
    yield Clause(path, (arrow(_LATER, _EARLIER),), use.place)
    yield Clause(path, (arrow(_LATER, _MIDDLE), own("path", _MIDDLE, _EARLIER)), use.place)
    yield Clause(stuck, (own("path", _LATER, _LATER),), use.place)
    yield Clause(stuck, (arrow(_LATER, _EARLIER), own("stuck", _EARLIER)), use.place)
