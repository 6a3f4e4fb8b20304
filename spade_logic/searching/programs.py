"""The rules and a goal's clauses together, with all that no pipeline changes worked out."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from spade_logic.checking.project import Project
from spade_logic.checking.subject import PipelineSubject
from spade_logic.datalog.engines.model import Model
from spade_logic.datalog.engines.solvers import solvers
from spade_logic.datalog.language.syntax import Atom, Clause
from spade_logic.datalog.language.values import Rows
from spade_logic.datalog.passes.arranging import arrange
from spade_logic.datalog.passes.strata import stratify
from spade_logic.facts.pipelines import PIPELINE_FACTS
from spade_logic.rulebook.definitions import Relation
from spade_logic.support.errors import LimitError


class Goal(NamedTuple):
    head: Atom
    """The goal holds when this relation has a row."""
    clauses: Sequence[Clause]
    """Those that it adds to the rules."""
    relations: Mapping[str, Relation]
    confirms: Callable[[PipelineSubject], bool]
    """The last word on a witness, by the ordinary reader and engine."""
    tables: Mapping[str, Rows] = {}
    """Relations that it adds as their rows."""


class Program:
    def __init__(self, project: Project, goal: Goal) -> None:
        self.project = project
        self.goal = goal
        book = project.book
        self.relations = {**book.relations, **goal.relations}
        self._fixed = {*book.static, *goal.tables}
        own: list[Clause] = []
        for stratum in stratify(goal.clauses):
            if stratum.reads <= self._fixed:
                self._fixed.update(stratum.relations)
                own += stratum.clauses
        self._tables = Model(solvers(arrange(own), "compiled"), goal.tables.get, project.all_types)
        # The inputs about collections and the selection have no rows for a pipeline.
        inputs = {name for name, each in book.relations.items() if each.role == "input"}
        self._empty = inputs - self._fixed - PIPELINE_FACTS.relations.keys()
        every = (*book.clauses, *book.generated, *goal.clauses)
        self.clauses = [clause for clause in every if clause.head.relation not in self._fixed]

    def named_rules(self) -> set[str]:
        """Those that the goal asks for, by their own name or that of a finding."""
        atoms = (atom for c in self.goal.clauses for atom in c.atoms if not atom.negated)
        words = {word for atom in atoms for word in (atom.relation, *atom.terms)}
        rules = self.project.book.rules.values()
        return {r.name for r in rules if words & {r.name, *(form.relation for form in r.forms)}}

    def table(self, relation: str) -> Rows | None:
        """The relation's rows, if they are the same for every pipeline."""
        if relation in self._empty:
            return ()
        return self._tables.rows(relation) if relation in self._fixed else None


def by_its_clauses(
    head: Atom, clauses: Sequence[Clause], tables: Mapping[str, Rows]
) -> Callable[[PipelineSubject], bool]:
    """Confirms a goal by running its clauses on the ordinary engine."""

    def confirms(subject: PipelineSubject) -> bool:
        model = Model(solvers(arrange(clauses), "compiled"), tables.get, subject.model)
        try:
            return bool(model.rows(head.relation))
        except LimitError:
            return False

    return confirms
