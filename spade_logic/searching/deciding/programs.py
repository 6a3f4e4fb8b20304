"""The rules and a goal as one program. Relations that no pipeline changes become tables."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from spade_logic.checking.project import Project
from spade_logic.checking.subject import PipelineSubject
from spade_logic.datalog.engines.clingo import with_guards
from spade_logic.datalog.engines.model import Model
from spade_logic.datalog.engines.solvers import solvers
from spade_logic.datalog.language.dependencies import resting_on, underlying
from spade_logic.datalog.language.syntax import ANY, Atom, Clause, Var, operands
from spade_logic.datalog.language.values import Rows, Value
from spade_logic.datalog.passes.arranging import arrange
from spade_logic.datalog.passes.strata import stratify
from spade_logic.facts.collections import COLLECTION_FACTS
from spade_logic.facts.pipelines import PIPELINE_FACTS
from spade_logic.rulebook import interface
from spade_logic.rulebook.definitions import Relation
from spade_logic.searching.bounds import Bounds
from spade_logic.searching.deciding.slicing import Slice, sliced

_MAY_BE_UNCONFIRMED = "_may_be_unconfirmed"


class Goal(NamedTuple):
    head: Atom
    """The goal holds when this relation has a row."""
    clauses: Sequence[Clause]
    """The clauses that the goal adds to the rules."""
    relations: Mapping[str, Relation]
    tables: Mapping[str, Rows] = {}
    """The relations that the goal adds as plain rows."""
    test: Callable[[PipelineSubject], bool] | None = None
    """Confirms a witness, where the clauses only approximate what is wanted."""

    def confirms(self, subject: PipelineSubject) -> bool:
        """Whether a real pipeline meets the goal, on the ordinary engine."""
        if self.test:
            return self.test(subject)
        model = Model(solvers(arrange(self.clauses), "compiled"), self.tables.get, subject.model)
        return bool(model.rows(self.head.relation))


class Program:
    def __init__(self, project: Project, goal: Goal, bounds: Bounds) -> None:
        self.project, self.goal, self.bounds = project, goal, bounds
        self.types = bounds.chosen_types(project)
        self.has_unknown_types = len(self.types) == len(project.catalog.everything)
        terms = (t for clause in goal.clauses for each in clause.body for t in operands(each))
        self.named = {term for term in terms if isinstance(term, Value)}
        """The constants in the goal's conditions."""
        book = project.book
        self.relations = {**book.relations, **goal.relations}
        self._fixed = {*book.static, *goal.tables}
        own: list[Clause] = []
        for stratum in stratify(goal.clauses):
            if stratum.reads <= self._fixed:
                self._fixed.update(stratum.relations)
                own += stratum.clauses
        self._model = Model(solvers(arrange(own), "compiled"), goal.tables.get, project.all_types)
        # A pipeline is no collection, and a search leaves no rule out.
        absent = COLLECTION_FACTS.relations.keys() - PIPELINE_FACTS.relations - self._fixed
        self._tables: dict[str, Rows] = dict.fromkeys([*absent, interface.IGNORED], ())
        every = (*book.clauses, *book.generated, *goal.clauses)
        self.clauses = [clause for clause in every if clause.head.relation not in self._fixed]
        self.clauses = [each for c in self._with_exact_faults() for each in _by_confirmation(c)]
        inputs = {name for name, each in book.relations.items() if each.role == "input"}
        self.inputs = inputs - self._fixed - self._tables.keys() - {interface.EXACT_FAULT}

    def table(self, relation: str) -> Rows | None:
        """The relation's rows, if they are the same for every pipeline."""
        if relation in self._fixed:
            return self._model.rows(relation)
        return self._tables.get(relation)

    def kinds(self, relation: str) -> list[str]:
        """The kinds of an input's columns, with the one that `_with_types` adds."""
        kinds = list(self.relations[relation].columns.values())
        return [*kinds, "type"] if kinds[:2] == ["block", "arg"] else kinds

    def is_about_args(self, relation: str) -> bool:
        return relation in self.inputs and self.kinds(relation)[:2] == ["block", "arg"]

    def slice(self) -> Slice:
        clauses = list(map(self._with_types, with_guards(self.clauses)))
        return sliced(self.goal.head, clauses, self.inputs, self.table)

    def _with_types(self, clause: Clause) -> Clause:
        """Facts about args get the block's type too, or clingo would pair every arg and type."""
        typings = (a for a in clause.atoms if a.relation == interface.HAS_TYPE and not a.negated)
        types = {a.terms[0]: a.terms[1] for a in typings if a.terms[0] != ANY}

        def typed(atom: Atom) -> Atom:
            return atom._replace(terms=(*atom.terms, types.get(atom.terms[0], ANY)))

        return clause.with_atoms(lambda a: typed(a) if self.is_about_args(a.relation) else a)

    def _with_exact_faults(self) -> list[Clause]:
        """The clauses, with a copy of those for `fault` that defines the input `exact_fault`.

        The copy reads no fact that was carried over from another version of a block type.
        """
        carried = any(r[0] in self.types for r in self.project.all_types.rows(interface.CARRIED))
        beneath = underlying([interface.FAULT], self.clauses)
        model = self.project.exact_types(self.project.all_types)
        exact = {name: model.rows(name) for name in beneath & self._fixed if carried}
        changed = [name for name, rows in exact.items() if set(rows) != set(self._model.rows(name))]
        copied = resting_on(changed, self.clauses) & beneath
        self._tables |= {f"exact#{name}": exact[name] for name in changed}
        self._tables[_MAY_BE_UNCONFIRMED] = [(name,) for name in copied]

        def copy(atom: Atom) -> Atom:
            name = atom.relation
            return atom._replace(relation=f"exact#{name}") if name in copied else atom

        place = self.goal.head.place
        fault = Atom(interface.FAULT, tuple(map(Var, "ABC")), place)
        copies = (each.with_atoms(copy) for each in self.clauses if each.head.relation in copied)
        exact_fault = Clause(fault._replace(relation=interface.EXACT_FAULT), (copy(fault),), place)
        return [*self.clauses, *copies, exact_fault]


def _by_confirmation(clause: Clause) -> Iterator[Clause]:
    """Splits a clause on `~unconfirmed`, to skip it for findings that rest on no carried fact."""
    for atom in clause.atoms if not clause.aggregate else ():
        if atom.relation == interface.UNCONFIRMED and atom.negated and atom.terms[0] != ANY:
            guard = Atom(_MAY_BE_UNCONFIRMED, atom.terms[:1], atom.place)
            rest = (each for each in clause.body if each != atom)
            yield clause._replace(body=(*rest, guard._replace(negated=True)))
            clause = clause._replace(body=(*clause.body, guard))
    yield clause
