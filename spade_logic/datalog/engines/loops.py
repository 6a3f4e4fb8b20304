"""One body as nested loops over hash indexes."""

from collections.abc import Sequence, Set

from spade_logic.datalog.engines.source import Source, key_of, tuple_of
from spade_logic.datalog.language.syntax import (
    ANY,
    Arithmetic,
    Atom,
    Condition,
    Expression,
    Term,
    Test,
    Var,
    variables,
    variables_in,
)
from spade_logic.datalog.passes.planning import assignment

# Steps are counted locally, and reported to the model in lots of this size.
_STEPS_PER_REPORT = 256
_COMPARISONS = {operator: operator for operator in ("==", "!=", "<", "<=", ">", ">=")}


class Loops:
    """`result` is the row that each solution yields, and `target` is where such rows pile up."""

    def __init__(self, source: Source, result: Sequence[Term], target: str) -> None:
        self._source = source
        self._result = tuple(result)
        self._needed = set(variables_in(result))
        self._target = target
        self._start = source.depth
        self._names: dict[Var, str] = {}
        self._whole_rows: dict[tuple[Term, ...], str] = {}
        self._searches: list[int] = []
        """The depths of the loops that only look for some match."""
        self.may_repeat = False
        """Whether two solutions can yield the same row."""

    def join(self, conditions: Sequence[Condition]) -> None:
        for at, condition in enumerate(conditions):
            if isinstance(condition, Test):
                self._test(condition)
            else:
                self._atom(condition, {*variables(*conditions[at + 1 :]), *self._needed})

    def finish(self, statement: str) -> None:
        """Run the statement on each solution's row, which it calls {}, and close the loops."""
        source = self._source
        row = self._whole_rows.get(self._result) or tuple_of(map(self._expression, self._result))
        source.emit(statement.format(row))
        for depth in reversed(self._searches):
            source.emit("break")
            source.depth = depth
            if depth != self._searches[0]:
                source.emit("else: continue")
        source.depth = self._start

    def scan(self, atom: Atom, rows: str, matched: tuple[int, ...] = ()) -> None:
        row = f"row{self._source.depth}"
        if self._names.keys() >= self._needed:
            self._searches.append(self._source.depth)
        else:
            free = (term for at, term in enumerate(atom.terms) if at not in matched)
            self.may_repeat |= not self._needed.issuperset(t for t in free if isinstance(t, Var))
        self._source.open(f"for {row} in {rows}")
        self.match(atom, row, matched)

    def match(self, atom: Atom, row: str, matched: tuple[int, ...] = ()) -> None:
        """Bind the atom's new variables to a row's cells, and compare those not yet matched.

        Cells are read where they are used: unpacking would touch every value of every row.
        """
        self._whole_rows[atom.terms] = row
        comparisons = []
        for at, term in enumerate(atom.terms):
            if at in matched or term == ANY:
                continue
            if isinstance(term, Var) and term not in self._names:
                self._names[term] = f"{row}[{at}]"
            else:
                comparisons.append(f"{row}[{at}] == {self._expression(term)}")
        if comparisons:
            self._source.open(f"if {' and '.join(comparisons)}")

    def _atom(self, atom: Atom, later: Set[Var]) -> None:
        source = self._source
        known = {
            at: self._expression(term)
            for at, term in enumerate(atom.terms)
            if not isinstance(term, Var) or term in self._names
        }
        columns, key = tuple(known), key_of([*known.values()])
        fresh = [each for each in variables(atom) if each not in self._names]
        only_tests = later.isdisjoint(fresh) and len(fresh) == len(set(fresh))
        if atom.relation in source.rows and len(known) == len(atom.terms):
            table, key = source.rows[atom.relation], tuple_of(known.values())
        elif atom.relation in source.rows:
            table = source.growing_index(atom.relation, columns)
        elif columns:
            table = source.table((atom.relation, columns, not only_tests))
        else:
            table, key = source.table(atom.relation), ""
        if only_tests:
            sign = "not " if atom.negated else ""
            source.open(f"if {key} {sign}in {table}" if key else f"if {sign}{table}")
            return
        rows = f"{table}.get({key}, ())" if key else table
        if self._names:
            many = f"len(bucket) > 1 and (unspent := unspent + len(bucket)) > {_STEPS_PER_REPORT}"
            source.emit(f"bucket = {rows}")
            source.emit(f"if {many}: model.spend(unspent, {self._target}); unspent = 0")
        self.scan(atom, "bucket" if self._names else rows, columns)

    def _test(self, test: Test) -> None:
        source, assigned = self._source, assignment(test, self._names.keys())
        if assigned:
            self._names[assigned[0]] = self._value(assigned[1])
            return
        left, right = self._value(test.left), self._value(test.right)
        if test.operator not in _COMPARISONS:
            holds = f"operations[{source.constant(test.operator)}]({left}, {right})"
        else:
            holds = f"{left} {_COMPARISONS[test.operator]} {right}"
            if test.operator not in ("==", "!="):
                holds = f"isinstance({left}, str) is isinstance({right}, str) and {holds}"
        source.open(f"if not ({holds})" if test.negated else f"if {holds}")

    def _value(self, expression: Expression) -> str:
        """A calculation that has no result ends the solution."""
        if not isinstance(expression, Arithmetic):
            return self._expression(expression)
        name = f"value{self._source.depth}"
        self._source.open(f"if ({name} := {self._expression(expression)}) is not None")
        return name

    def _expression(self, expression: Expression) -> str:
        if isinstance(expression, Arithmetic):
            sides = ", ".join(self._expression(side) for side in expression[1:])
            return f"operations[{self._source.constant(expression.operator)}]({sides})"
        if isinstance(expression, Var):
            return self._names[expression]
        return self._source.constant(expression)
