"""The pyDatalog engine: each stratum's joins and recursion are resolved by pyDatalog.

pyDatalog's own entry points run their text as Python, so clauses are built as engine objects, under
made-up names. Finished relations and tests are its primitives: that keeps its float rounding, its
mixed comparisons and its unsound corners of negation out of the result.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from pyDatalog import Logic, pyEngine

from spade_logic.datalog.matching import matches
from spade_logic.datalog.model import Model, Solver
from spade_logic.datalog.planning import plan
from spade_logic.datalog.strata import Stratum
from spade_logic.datalog.syntax import ANY, Atom, Clause, Condition, Term, Var, variables
from spade_logic.datalog.values import Row, Rows, fold
from spade_logic.support.errors import LimitError

# pyDatalog takes some hundred times longer over a step than compiled code does.
BASE_STEPS = 300_000
STEPS_PER_ROW_READ = 20


@contextmanager
def isolated_logic() -> Iterator[Any]:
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


def engine_terms(terms: Sequence[Term], constant: Any = pyEngine.Const) -> list[Any]:
    return [
        pyEngine.Fresh_var()
        if term == ANY
        else (pyEngine.Var(term.name) if isinstance(term, Var) else constant(term))
        for term in terms
    ]


def pydatalog_solver(stratum: Stratum) -> Solver:
    return partial(_solve, stratum)


def _solve(stratum: Stratum, model: Model) -> Mapping[str, Rows]:
    with isolated_logic():
        return _Resolution(stratum, model).solve()


class _Resolution:
    def __init__(self, stratum: Stratum, model: Model) -> None:
        self.stratum = stratum
        self.model = model
        self.names = {name: f"own{number}" for number, name in enumerate(stratum.relations)}
        self.made = 0
        self.steps_left = BASE_STEPS
        self.read: set[Atom] = set()

    def solve(self) -> dict[str, Rows]:
        widths = {clause.head.relation: len(clause.head.terms) for clause in self.stratum.clauses}
        for clause in self.stratum.clauses:
            name = self.names[clause.head.relation]
            if clause.aggregate:
                keys = clause.head.terms[:-1]
                body = self._made_up_name()
                self._assert(body, clause)
                found = self._ask(body, len(clause.collected))
                grouped = clause.aggregate.layout(keys)[1]
                for row in fold(clause.aggregate.function, found, grouped, len(keys)):
                    pyEngine.assert_(pyEngine.Clause(_literal(name, row), []))
            else:
                self._assert(name, clause)
        for relation, name in self.names.items():
            predicate = pyEngine.insert(pyEngine.Pred(name, widths[relation]))
            # pyDatalog notices only direct recursion, and schedules the rest depth first.
            predicate.recursive = self.stratum.recursive
        return {
            relation: self._ask(name, widths[relation]) for relation, name in self.names.items()
        }

    def _assert(self, name: str, clause: Clause) -> None:
        body = [self._literal(condition) for condition in plan(clause.body)]
        pyEngine.assert_(pyEngine.Clause(_literal(name, clause.collected), body))

    def _ask(self, name: str, width: int) -> list[Row]:
        """`Literal.ask`, less its SEARCHING tasks. Those only hurry a subgoal on for negation,
        which is a primitive here, and three subgoals in a ring can pass them round for ever.
        """
        logic, goal = Logic.tl.logic, pyEngine.Subgoal(_literal(name, [ANY] * width))
        logic.Tasks, logic.Recursive_Tasks = pyEngine.TaskList(), pyEngine.TaskDeque()
        logic.Subgoals, logic.Goal, logic.Recursive = {}, goal, False
        task, arguments = pyEngine.SEARCH, (goal,)
        while task is not None:
            task, arguments = goal.next_step() if task is pyEngine.SEARCHING else task(*arguments)
            self._step(waiting=len(logic.Tasks) + len(logic.Recursive_Tasks))
        rows = [tuple(term.id for term in answer.terms) for answer in goal.facts.values()]
        self.model.spend(0, rows)
        return rows

    def _literal(self, condition: Condition) -> Any:
        if isinstance(condition, Atom) and condition.relation in self.names:
            return _literal(self.names[condition.relation], condition.terms)
        return self._primitive(condition)

    def _primitive(self, condition: Condition) -> Any:
        """A predicate over the condition's variables."""
        columns = list(dict.fromkeys(variables(condition)))

        def resolve(literal: Any, subgoal: Any) -> None:
            if isinstance(condition, Atom) and condition not in self.read:
                self.read.add(condition)
                self.steps_left += STEPS_PER_ROW_READ * len(self.model.rows(condition.relation))
            given = zip(columns, literal.terms, strict=True)
            bindings = {column: term.id for column, term in given if term.is_const()}
            for after, _ in matches(condition, bindings, self.model.matching):
                row = [pyEngine.Const(after[column]) for column in columns]
                answer = pyEngine.Literal(literal.pred, row)
                if literal.unify(answer) is not None:
                    subgoal.fact(answer)

        literal = _literal(self._made_up_name(), columns)
        pyEngine.insert(literal.pred).prim = resolve
        return literal

    def _step(self, waiting: int) -> None:
        self.steps_left -= 1
        self.model.spend(1, ())
        if waiting > self.steps_left:
            raise LimitError(
                f"stopped at pyDatalog's limit of {BASE_STEPS:,} steps "
                f"plus {STEPS_PER_ROW_READ} for each row read"
            )

    def _made_up_name(self) -> str:
        self.made += 1
        return f"made{self.made}"


def _literal(name: str, terms: Sequence[Term]) -> Any:
    return pyEngine.Literal(name, engine_terms(terms))
