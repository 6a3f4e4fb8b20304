"""The pyDatalog engine: each stratum's joins and recursion are resolved by pyDatalog.

pyDatalog's own entry points run their text as Python, so clauses are built as engine objects, under
made-up names. Tests, and lookups in finished relations, are callbacks (its "primitives"), because
pyDatalog rounds floats, raises on mixed comparisons and gets some negations wrong.
"""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from typing import Any

from spade_logic.datalog.engines.matching import instance, matches, unify
from spade_logic.datalog.engines.model import Model, Solver
from spade_logic.datalog.engines.runtime import Waiting
from spade_logic.datalog.language.dependencies import plan
from spade_logic.datalog.language.resolution import ColumnNames
from spade_logic.datalog.language.syntax import (
    ANY,
    Atom,
    Bindings,
    Clause,
    Condition,
    Term,
    Var,
    variables,
)
from spade_logic.datalog.language.values import Row, Rows, Value, fold
from spade_logic.datalog.passes.joins import evaluation_order
from spade_logic.datalog.passes.strata import Gate, Stratum
from spade_logic.support.errors import LimitError

# Where pyDatalog has no bytecode yet, Python warns of a bad escape in its source.
with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
    from pyDatalog import Logic, pyEngine

# A step of pyDatalog takes about 100 times as long as a compiled one, and keeps about a kilobyte.
# So the limits are low, except for recursion, which needs many steps.
BASE_STEPS, STEPS_PER_ROW_READ, RECURSIVE_STEPS_PER_ROW_READ = 500_000, 20, 100
BASE_ROWS, ROWS_PER_ROW_READ = 50_000, 5


@contextmanager
def _isolated_logic() -> Iterator[Any]:
    """A fresh Logic for this thread. The one in use before comes back untouched."""
    before = getattr(Logic.tl, "logic", None)
    counter = getattr(pyEngine.Fresh_var.tl, "counter", 0)
    try:
        yield Logic()
    finally:
        pyEngine.Fresh_var.tl.counter = counter
        if before is None:
            del Logic.tl.logic
        else:
            Logic.tl.logic = before


def logic_of(columns: ColumnNames, clauses: Iterable[Clause]) -> Any:
    """A Logic with these relations under their own names. The bodies may hold only plain atoms."""
    with _isolated_logic() as logic:
        for name, listed in columns.items():
            pyEngine.insert(pyEngine.Pred(name, len(listed)))
        for clause in clauses:
            atoms = clause.head, *(each for each in plan(clause.body) if isinstance(each, Atom))
            head, *body = (_literal(each.relation, each.terms, pyEngine.Term_of) for each in atoms)
            pyEngine.assert_(pyEngine.Clause(head, body))
        return logic


def pydatalog_solver(stratum: Stratum) -> Solver:
    def solve(model: Model) -> Mapping[str, Rows]:
        with _isolated_logic():
            return _Resolution(stratum, model).solve()

    return solve


class _Found:
    """The rows of one relation that pyDatalog has derived so far."""

    def __init__(self) -> None:
        self.rows: dict[Row, None] = {}
        self._indexes: dict[tuple[int, ...], dict[Row, list[Row]]] = {}

    def add(self, row: Row) -> None:
        if row not in self.rows:
            self.rows[row] = None
            for columns, index in self._indexes.items():
                index.setdefault(tuple(row[at] for at in columns), []).append(row)

    def matching(self, known: Mapping[int, Value]) -> Rows:
        columns = tuple(known)
        if columns not in self._indexes:
            index = self._indexes[columns] = {}
            for row in self.rows:
                index.setdefault(tuple(row[at] for at in columns), []).append(row)
        return self._indexes[columns].get(tuple(known.values()), ())


class _Resolution:
    """Solves one stratum, semi-naively.

    pyDatalog opens a table for each pattern of call, which would make a recursion quadratic. So a
    clause is loaded once for each recursive atom, with that atom first and all its columns free.
    The other recursive atoms look among the rows found so far.
    """

    def __init__(self, stratum: Stratum, model: Model) -> None:
        self.stratum = stratum
        self.model = model
        self.names = {name: f"own{number}" for number, name in enumerate(stratum.relations)}
        self.found = {name: _Found() for name in stratum.relations}
        self.made_up_names = (f"made{number}" for number in count())
        self.steps = 0
        self.rows_read = 0
        self.read: set[Atom] = set()
        self.waiting = Waiting(model, stratum.descent and stratum.descent.edge)
        self.inlets: dict[int, Any] = {}
        """For each gate, the open subgoal through which its rows enter the resolution."""

    def solve(self) -> dict[str, Rows]:
        gated = [gate.clause for gate in self.stratum.gates]
        for clause in self.stratum.clauses:
            if clause not in gated:
                self._load(clause)
        for number, gate in enumerate(self.stratum.gates):
            self._load_gate(number, gate)
        goal = next(self.made_up_names)
        for head in {clause.head.relation: clause.head for clause in self.stratum.clauses}.values():
            # Its one column stays free, so pyDatalog keeps looking for more answers.
            _assert(goal, [0], self._each_row(head._replace(terms=(ANY,) * len(head.terms)))[0])
        self._ask(goal, 1, self._released())
        return {relation: found.rows for relation, found in self.found.items()}

    def _load_gate(self, number: int, gate: Gate) -> None:
        candidates, head = gate.candidates, gate.clause.head

        def hold(bindings: Bindings) -> Iterable[Bindings]:
            self.waiting.hold(number, instance(candidates.head.terms, bindings))
            return []

        self._load(candidates, head, [self._primitive(variables(candidates.head), hold)])
        cells = _cells(head)
        inlet = _literal(next(self.made_up_names), cells)
        pyEngine.insert(inlet.pred).prim = lambda _, goal: self.inlets.setdefault(number, goal)
        _assert(self.names[head.relation], cells, [inlet])

    def _released(self) -> Iterator[None]:
        """Open one gate each time that pyDatalog has run out of work."""
        for number, candidates in self.waiting.releases():
            gate, inlet = self.stratum.gates[number], self.inlets[number]
            terms, rows = gate.candidates.head.terms, dict[Row, None]()
            for candidate in candidates:
                bindings = unify(terms, candidate, {}) or {}
                if all(list(matches(each, bindings, self._lookup)) for each in gate.negations):
                    rows[instance(gate.clause.collected, bindings)] = None
            for row in _folded(gate.clause, rows):
                inlet.fact(_literal(inlet.literal.pred, row))
            yield

    def _load(self, clause: Clause, head: Atom | None = None, last: Sequence[Any] = ()) -> None:
        name = self.names[clause.head.relation]
        terms = (ANY,) * len(head.terms) if head else clause.head.terms
        recursive = [atom for atom in clause.atoms if atom.relation in self.names]
        for first in recursive:
            body, cells = self._each_row(first)
            others = evaluation_order(clause, self.stratum, first)
            _assert(name, terms, [*body, *(self._condition(c, cells) for c in others), *last])
        if recursive:
            return
        body = [self._condition(each, []) for each in evaluation_order(clause, self.stratum)]
        if clause.aggregate is None:
            _assert(name, terms, [*body, *last])
            return
        collected = next(self.made_up_names)
        _assert(collected, clause.collected, body)
        rows = self._ask(collected, len(clause.collected))
        pyEngine.insert(pyEngine.Pred(name, len(clause.head.terms)))
        for row in _folded(clause, rows):
            _assert(name, row, [])

    def _each_row(self, atom: Atom) -> tuple[list[Any], list[Var]]:
        """Literals that take each derived row, note it as found, and match it to the atom."""
        cells = _cells(atom)
        found = self.found[atom.relation]

        def note(bindings: Bindings) -> Iterable[Bindings]:
            row = instance(cells, bindings)
            found.add(row)
            self._within(len(found.rows), "rows", BASE_ROWS, ROWS_PER_ROW_READ)
            self.model.spend(0, found.rows)
            after = unify(atom.terms, row, bindings)
            return [] if after is None else [after]

        call = _literal(self.names[atom.relation], cells)
        return [call, self._primitive([*cells, *variables(atom)], note)], cells

    def _condition(self, condition: Condition, cells: list[Var]) -> Any:
        def holds(bindings: Bindings) -> Iterable[Bindings]:
            if isinstance(condition, Atom) and condition not in self.read and not growing:
                self.read.add(condition)
                self.rows_read += len(self.model.rows(condition.relation))
            return list(matches(condition, bindings, self._lookup))

        # pyDatalog caches the answers to each call. A lookup in a relation that is still growing
        # takes the newest row as extra columns, so that it never gets an outdated answer.
        growing = isinstance(condition, Atom) and condition.relation in self.found
        return self._primitive([*variables(condition), *(cells if growing else ())], holds)

    def _lookup(self, relation: str, known: Mapping[int, Value]) -> Rows:
        found = self.found.get(relation)
        return found.matching(known) if found else self.model.matching(relation, known)

    def _primitive(self, named: list[Var], extend: Callable[[Bindings], Iterable[Bindings]]) -> Any:
        columns = list(dict.fromkeys(named))

        def resolve(literal: Any, subgoal: Any) -> None:
            given = zip(columns, literal.terms, strict=True)
            for after in extend({column: term.id for column, term in given if term.is_const()}):
                subgoal.fact(_literal(literal.pred, instance(columns, after)))

        literal = _literal(next(self.made_up_names), columns)
        pyEngine.insert(literal.pred).prim = resolve
        return literal

    def _ask(self, name: str, width: int, more_work: Iterable[None] = ()) -> list[Row]:
        """The answers to a goal, as from `Literal.ask`, but without its SEARCHING tasks.

        Those only serve pyDatalog's own negation, and can loop for ever among three subgoals.
        """
        logic, goal = Logic.tl.logic, pyEngine.Subgoal(_literal(name, [ANY] * width))
        logic.Tasks, logic.Recursive_Tasks = pyEngine.TaskList(), pyEngine.TaskDeque()
        logic.Subgoals, logic.Goal, logic.Recursive = {}, goal, False
        self._run(goal, pyEngine.SEARCH, (goal,))
        for _ in more_work:
            self._run(goal, *goal.next_step())
        return [tuple(term.id for term in answer.terms) for answer in goal.facts.values()]

    def _run(self, goal: Any, task: Any, arguments: Any) -> None:
        logic = Logic.tl.logic
        per_row = RECURSIVE_STEPS_PER_ROW_READ if self.stratum.recursive else STEPS_PER_ROW_READ
        while task is not None:
            task, arguments = goal.next_step() if task is pyEngine.SEARCHING else task(*arguments)
            self.steps += 1
            self.model.spend(1, goal.facts)
            waiting = len(logic.Tasks) + len(logic.Recursive_Tasks)
            self._within(self.steps + waiting, "steps", BASE_STEPS, per_row)

    def _within(self, used: int, what: str, base: int, per_row: int) -> None:
        if used > base + per_row * self.rows_read:
            limit = f"{base:,} {what} plus {per_row} for each row read"
            raise LimitError(f"stopped at pyDatalog's limit of {limit}")


def _cells(atom: Atom) -> list[Var]:
    return [Var(f"#cell{at}") for at in range(len(atom.terms))]


def _folded(clause: Clause, rows: Rows) -> Rows:
    if clause.aggregate is None:
        return rows
    keys = clause.head.terms[:-1]
    return fold(clause.aggregate.function, rows, clause.aggregate.layout(keys)[1], len(keys))


def _literal(name: Any, terms: Sequence[Term], constant: Any = pyEngine.Const) -> Any:
    def converted(term: Term) -> Any:
        if isinstance(term, Var):
            return pyEngine.Fresh_var() if term == ANY else pyEngine.Var(term.name)
        return constant(term)

    return pyEngine.Literal(name, [*map(converted, terms)])


def _assert(name: str, terms: Sequence[Term], body: list[Any]) -> None:
    pyEngine.assert_(pyEngine.Clause(_literal(name, terms), body))
