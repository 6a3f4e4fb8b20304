"""The compiled engine: a stratum as one Python function of nested loops over hash indexes.

Every name in the generated text is made up here. Relation names and constants reach the function
as default arguments, so nothing that a user wrote is ever read as Python.
"""

import marshal
from collections.abc import Sequence
from types import CodeType
from typing import Any

from spade_logic.datalog.engines.compiled import CompiledStratum
from spade_logic.datalog.language.syntax import (
    ANY,
    Arithmetic,
    Atom,
    Clause,
    Expression,
    Test,
    Var,
    variables,
    variables_in,
)
from spade_logic.datalog.passes.planning import assignment, plan
from spade_logic.datalog.passes.strata import Stratum


def compile_stratum(stratum: Stratum) -> CompiledStratum:
    writer = _Writer(stratum)
    module = compile(writer.function(), "<rules>", "exec")
    code = next(constant for constant in module.co_consts if isinstance(constant, CodeType))
    return CompiledStratum(marshal.dumps((code, tuple(writer.constants))))


def _tuple(items: Sequence[str]) -> str:
    return f"({''.join(item + ', ' for item in items)})"


def _key(items: Sequence[str]) -> str:
    return items[0] if len(items) == 1 else _tuple(items)


class _Writer:
    """Recursion is semi-naive, a row at a time: each new row waits in its relation's queue, then
    joins with the rows that have left theirs. Rounds would cost too much on a long chain.
    """

    def __init__(self, stratum: Stratum) -> None:
        self.stratum = stratum
        self.constants: dict[Any, str] = {}
        self.own = {relation: number for number, relation in enumerate(stratum.relations)}
        self.tables: dict[object, str] = {}
        self.growing_indexes: dict[tuple[str, tuple[int, ...]], str] = {}
        self.lines: list[str] = []
        self.depth = 1
        self.names: dict[Var, str] = {}
        self.target = ""
        self.gates = stratum.gates

    def function(self) -> str:
        facts: dict[str, list[object]] = {}
        for clause in self.stratum.clauses:
            if not clause.body:
                facts.setdefault(clause.head.relation, []).append(clause.head.terms)
            elif not any(a.relation in self.own and not a.negated for a in clause.atoms):
                self._clause(clause, None)
        if self.stratum.recursive:
            self._fixpoint()
        setup = [f"{name} = None" for name in self.tables.values()]
        setup += [f"{name} = {{}}" for name in self.growing_indexes.values()]
        if self.stratum.descent:
            edge = self.stratum.descent.edge
            setup.append(f"waiting = Waiting(model, {self._constant(edge and tuple(edge))})")
            setup.append("releases = waiting.releases(); hold = waiting.hold")
        for relation, number in self.own.items():
            stated = self._constant(tuple(facts[relation])) if relation in facts else ""
            setup.append(f"rows{number} = {f'{{}}.fromkeys({stated})' if stated else '{}'}")
        result = ", ".join(f"{self._constant(name)}: rows{n}" for name, n in self.own.items())
        header = f"def solve(model, {', '.join(self.constants.values())}):"
        return "\n".join([header, *(" " + s for s in setup), *self.lines, f" return {{{result}}}"])

    def _fixpoint(self) -> None:
        triggered: dict[str, list[str]] = {}
        seeds = self.lines
        for relation in self.own:
            self.lines = triggered[relation] = []
            for clause in self.stratum.clauses:
                for at, condition in enumerate(clause.body):
                    if (
                        isinstance(condition, Atom)
                        and condition.relation == relation
                        and not condition.negated
                    ):
                        self._clause(clause, at)
        self.lines = released = []
        for number in range(len(self.gates)):
            self._release(number)
        self.lines = seeds
        self.lines += [f" queue{number} = [*rows{number}]" for number in self.own.values()]
        self.lines.append(" most = model.limits.rows")
        self.lines.append(" while True:")
        for relation, number in self.own.items():
            self.lines += [f"  while queue{number}:", f"   row = queue{number}.pop()"]
            self.lines.append(f"   if len(rows{number}) > most: model.spend(0, rows{number})")
            for (indexed, columns), name in self.growing_indexes.items():
                if indexed == relation:
                    key = _key([f"row[{column}]" for column in columns])
                    self.lines.append(f"   {name}.setdefault({key}, []).append(row)")
            self.lines += triggered[relation]
        self.lines.append(f"  if {' or '.join(f'queue{n}' for n in self.own.values())}: continue")
        if self.gates:
            self.lines.append("  gate, candidates = next(releases, (None, None))")
            self.lines += [*released, "  if gate is None: break"]
        else:
            self.lines.append("  break")

    def _release(self, at: int) -> None:
        gate = self.gates[at]
        clause, number = gate.clause, self.own[gate.clause.head.relation]
        self.names, self.depth = {}, 2
        self._open(f"if gate == {at}")
        self._emit("found = {}")
        self._loop(gate.candidates.head, "candidates", ())
        for atom in gate.negations:
            self._atom(atom, set())
        self._emit(f"found[{_tuple([self._expression(t) for t in clause.collected])}] = None")
        self.depth = 3
        self._open(f"for new in {self._folded(clause) if clause.aggregate else 'found'}")
        self._emit(
            f"if new not in rows{number}: rows{number}[new] = None; queue{number}.append(new)"
        )

    def _folded(self, clause: Clause) -> str:
        assert clause.aggregate
        keys = clause.head.terms[:-1]
        shape = f"{clause.aggregate.layout(keys)[1]}, {len(keys)}"
        return f"fold({self._constant(clause.aggregate.function)}, found, {shape})"

    def _clause(self, clause: Clause, trigger: int | None) -> None:
        number = self.own[clause.head.relation]
        self.names, self.depth = {}, 1 if trigger is None else 3
        popped = None if trigger is None else clause.body[trigger]
        gate = next((at for at, each in enumerate(self.gates) if each.clause == clause), None)
        if gate is not None:
            clause = self.gates[gate].candidates
        self.target = "found" if clause.aggregate else f"rows{number}"
        if clause.aggregate:
            self._emit("found = {}")
        body = list(clause.body)
        if popped is not None:
            body.remove(popped)
            assert isinstance(popped, Atom)
            self._match(popped, "row", ())
        ordered = plan(body, self.names)
        for at, condition in enumerate(ordered):
            if isinstance(condition, Test):
                self._test(condition)
            else:
                later = {*variables(*ordered[at + 1 :]), *variables_in(clause.collected)}
                self._atom(condition, later)
        row = _tuple([self._expression(term) for term in clause.collected])
        if gate is not None:
            self._emit(f"hold({gate}, {row})")
        elif trigger is None:
            self._emit(f"{self.target}[{row}] = None")
        else:
            self._open(f"if (new := {row}) not in rows{number}")
            self._emit(f"rows{number}[new] = None; queue{number}.append(new)")
        if clause.aggregate:
            self.lines.append(f" for row in {self._folded(clause)}: rows{number}[row] = None")

    def _atom(self, atom: Atom, later: set[Var]) -> None:
        terms = atom.terms
        columns = tuple(
            at for at, term in enumerate(terms) if not isinstance(term, Var) or term in self.names
        )
        values = [self._expression(terms[at]) for at in columns]
        fresh = [each for each in variables(atom) if each not in self.names]
        only_tests = later.isdisjoint(fresh) and len(fresh) == len(set(fresh))
        if atom.relation in self.own:
            if len(columns) == len(terms):
                sign = "not " if atom.negated else ""
                self._open(f"if {_tuple(values)} {sign}in rows{self.own[atom.relation]}")
                return
            table = self.growing_indexes.setdefault(
                (atom.relation, columns), f"index{len(self.growing_indexes)}"
            )
            if atom.negated:
                self._open(f"if {_key(values)} not in {table}")
                return
        elif only_tests:
            table = self._table((atom.relation, columns, False) if columns else atom.relation)
            found = f"{_key(values)} in {table}" if columns else table
            self._open(f"if {'not ' if atom.negated else ''}{found}")
            return
        elif not self.names or not columns:
            # The outermost loop runs once, so filtering beats building an index for it.
            table = self._table(atom.relation)
            if self.names:
                self._emit(f"model.spend(len({table}), {self.target})")
            self._loop(atom, table, ())
            return
        else:
            table = self._table((atom.relation, columns, True))
        self._emit(f"bucket = {table}.get({_key(values)}, ())")
        self._emit(f"if len(bucket) > 1: model.spend(len(bucket), {self.target})")
        self._loop(atom, "bucket", columns)

    def _loop(self, atom: Atom, rows: str, matched: tuple[int, ...]) -> None:
        row = f"row{self.depth}"
        self._open(f"for {row} in {rows}")
        self._match(atom, row, matched)

    def _match(self, atom: Atom, row: str, matched: tuple[int, ...]) -> None:
        """Bind the atom's new variables to a row's cells, and compare those not yet matched.

        Cells are read where they are used: unpacking would touch every value of every row.
        """
        comparisons = []
        for at, term in enumerate(atom.terms):
            if at in matched or term == ANY:
                continue
            if isinstance(term, Var) and term not in self.names:
                self.names[term] = f"{row}[{at}]"
            else:
                comparisons.append(f"{row}[{at}] == {self._expression(term)}")
        if comparisons:
            self._open(f"if {' and '.join(comparisons)}")

    def _test(self, test: Test) -> None:
        assigned = assignment(test, self.names.keys())
        if assigned:
            value = self._expression(assigned[1])
            self._open(f"if ({self._bind(assigned[0])} := {value}) is not None")
            return
        sides = []
        for name, side in ("left", test.left), ("right", test.right):
            sides.append(name if isinstance(side, Arithmetic) else self._expression(side))
            if isinstance(side, Arithmetic):
                self._open(f"if ({name} := {self._expression(side)}) is not None")
        if test.operator in ("==", "!="):
            holds = f"{sides[0]} {'==' if test.operator == '==' else '!='} {sides[1]}"
        else:
            holds = f"operations[{self._constant(test.operator)}]({', '.join(sides)})"
        self._open(f"if {'not ' if test.negated else ''}{holds}")

    def _expression(self, expression: Expression) -> str:
        if isinstance(expression, Arithmetic):
            sides = ", ".join(self._expression(side) for side in expression[1:])
            return f"operations[{self._constant(expression.operator)}]({sides})"
        return self.names[expression] if isinstance(expression, Var) else self._constant(expression)

    def _table(self, key: object) -> str:
        # Fetched on first use, so a relation that no row reaches is never evaluated.
        name = self.tables.setdefault(key, f"table{len(self.tables)}")
        self._emit(f"if {name} is None: {name} = model[{self._constant(key)}]")
        return name

    def _constant(self, value: object) -> str:
        return self.constants.setdefault(value, f"constant{len(self.constants)}")

    def _bind(self, variable: Var) -> str:
        return self.names.setdefault(variable, f"value{len(self.names)}")

    def _emit(self, statement: str) -> None:
        self.lines.append(" " * self.depth + statement)

    def _open(self, header: str) -> None:
        self._emit(header + ":")
        self.depth += 1
