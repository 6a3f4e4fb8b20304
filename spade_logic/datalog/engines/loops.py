"""Writes the Python for one clause body: nested loops over hash indexes.

Every name in the generated code is made up here. Relation names and constants reach it as default
arguments, so nothing that a user wrote is ever read as Python.
"""

from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

from spade_logic.datalog.language.dependencies import assignment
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
from spade_logic.datalog.passes.strata import Stratum


def tuple_of(items: Iterable[str]) -> str:
    return f"({''.join(item + ', ' for item in items)})"


def key_of(items: Sequence[str]) -> str:
    """An index's key. That of one column is a bare value."""
    return items[0] if len(items) == 1 else tuple_of(items)


class Source:
    """The text of one generated function, and the names that it uses."""

    def __init__(self, stratum: Stratum) -> None:
        self.sizes = stratum.sizes or {}
        self.lines: list[str] = []
        self.depth = 1
        self.constants: dict[Any, str] = {}
        self.rows = {relation: f"rows{number}" for number, relation in enumerate(stratum.relations)}
        """The relations that the function derives."""
        self.growing: dict[tuple[str, tuple[int, ...]], str] = {}
        """The indexes of those relations, which grow with them."""
        self.tables: dict[object, str] = {}
        """The relations and indexes that the function reads from the model."""

    def emit(self, statement: str) -> None:
        self.lines.append(" " * self.depth + statement)

    def open(self, header: str) -> None:
        self.emit(header + ":")
        self.depth += 1

    def constant(self, value: object) -> str:
        return self.constants.setdefault(value, f"constant{len(self.constants)}")

    def table(self, key: object) -> str:
        """Fetched on first use, so that a relation which no row needs is never evaluated."""
        name = self.tables.setdefault(key, f"table{len(self.tables)}")
        self.emit(f"if {name} is None: {name} = model[{self.constant(key)}]")
        return name

    def growing_index(self, relation: str, columns: tuple[int, ...]) -> str:
        return self.growing.setdefault((relation, columns), f"index{len(self.growing)}")

    def function(self) -> str:
        setup = [f" {name} = None" for name in self.tables.values()]
        setup += [f" {name} = {{}}" for name in self.growing.values()]
        header = f"def solve(model, {', '.join(self.constants.values())}):"
        return "\n".join([header, " unspent = 0", *setup, *self.lines])


# Steps are counted locally, and reported to the model in lots of this size.
_STEPS_PER_REPORT = 256


class Loops:
    """Writes the loops of one body. Each solution adds the row `result` to `target`."""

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
            free = (t for t in atom.terms if isinstance(t, Var) and t not in self._names)
            self.may_repeat |= not self._needed.issuperset(free)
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
        known = {
            at: self._expression(term)
            for at, term in enumerate(atom.terms)
            if not isinstance(term, Var) or term in self._names
        }
        fresh = [each for each in variables(atom) if each not in self._names]
        if later.isdisjoint(fresh) and len(fresh) == len(set(fresh)):
            self._any_match(atom, known)
        elif self._names:
            self._each_match(atom, known)
        else:
            self.scan(atom, self._matches(atom, known), tuple(known))

    def _any_match(self, atom: Atom, known: Mapping[int, str]) -> None:
        source, key = self._source, key_of([*known.values()])
        if atom.relation in source.rows and len(known) == len(atom.terms):
            found = f"{tuple_of(known.values())} in {source.rows[atom.relation]}"
        elif atom.relation in source.rows:
            found = f"{key} in {source.growing_index(atom.relation, tuple(known))}"
        elif known:
            found = f"{key} in {self._index(atom, known, grouped=False)}"
        else:
            found = source.table(atom.relation)
        source.open(f"if not {found}" if atom.negated else f"if {found}")

    def _each_match(self, atom: Atom, known: Mapping[int, str]) -> None:
        source = self._source
        source.emit(f"bucket = {self._matches(atom, known)}")
        many = f"len(bucket) > 1 and (unspent := unspent + len(bucket)) > {_STEPS_PER_REPORT}"
        source.emit(f"if {many}: model.spend(unspent, {self._target}); unspent = 0")
        self.scan(atom, "bucket", tuple(known))

    def _index(self, atom: Atom, known: Mapping[int, str], grouped: bool) -> str:
        """The code for an index on the known columns, of one partition where that is enough."""
        source, key = self._source, (atom.relation, tuple(known), grouped)
        column = source.sizes[atom.relation].partition if atom.relation in source.sizes else None
        if column is None or column not in known:
            return source.table(key)
        if not isinstance(atom.terms[column], Var):
            return source.table((*key, column, atom.terms[column]))
        relation, columns = map(source.constant, key[:2])
        return f"model[{relation}, {columns}, {grouped}, {column}, {known[column]}]"

    def _matches(self, atom: Atom, known: Mapping[int, str]) -> str:
        source, relation, columns = self._source, atom.relation, tuple(known)
        if relation in source.rows:
            index = source.growing_index(relation, columns)
        elif known:
            index = self._index(atom, known, grouped=True)
        else:
            return source.table(relation)
        return f"{index}.get({key_of([*known.values()])}, ())"

    def _test(self, test: Test) -> None:
        source, assigned = self._source, assignment(test, self._names.keys())
        checks: list[str] = []
        if assigned:
            self._names[assigned[0]] = self._value(assigned[1], checks)
        else:
            holds = self._holds(
                test, self._value(test.left, checks), self._value(test.right, checks)
            )
            checks.append(f"not ({holds})" if test.negated else holds)
        if checks:
            source.open(f"if {' and '.join(checks)}")

    def _holds(self, test: Test, left: str, right: str) -> str:
        if test.operator in ("==", "!="):
            return f"{left} {test.operator} {right}"
        if test.operator in ("<", "<=", ">", ">="):
            same_kind = f"isinstance({left}, str) is isinstance({right}, str)"
            return f"{same_kind} and {left} {test.operator} {right}"
        return f"operations[{self._source.constant(test.operator)}]({left}, {right})"

    def _value(self, expression: Expression, checks: list[str]) -> str:
        """The code for an operand. Arithmetic can fail, so it adds a test to `checks`."""
        if not isinstance(expression, Arithmetic):
            return self._expression(expression)
        name = f"value{self._source.depth}_{len(checks)}"
        checks.append(f"({name} := {self._expression(expression)}) is not None")
        return name

    def _expression(self, expression: Expression) -> str:
        if isinstance(expression, Arithmetic):
            sides = ", ".join(self._expression(side) for side in expression[1:])
            return f"operations[{self._source.constant(expression.operator)}]({sides})"
        if isinstance(expression, Var):
            return self._names[expression]
        return self._source.constant(expression)
