"""Another rule set, or a mutant of this one, and how its verdicts differ."""

from collections.abc import Callable, Collection, Sequence
from copy import copy
from functools import partial
from typing import NamedTuple

from spade_logic.auditing.cases import Case
from spade_logic.auditing.faults import selectable
from spade_logic.auditing.mutation import Mutated
from spade_logic.auditing.observation import Observation, Seen, public_relations
from spade_logic.checking.collection_subject import CollectionSubject
from spade_logic.checking.project import Project
from spade_logic.checking.subject import Subject
from spade_logic.datalog.engines.model import Limits, Model
from spade_logic.datalog.language.mutants import Mutant
from spade_logic.datalog.language.syntax import Clause
from spade_logic.rulebook.book import Rulebook
from spade_logic.support.errors import LimitError

# Far more than a pipeline of a search needs, and quick for a mutant that runs away to reach.
_MUTANT_LIMITS = Limits(rows=100_000, steps=2_000_000)


class Sides(NamedTuple):
    only_ours: list[Seen]
    only_theirs: list[Seen]


class Rival(NamedTuple):
    """It has the same block types as the project that it is compared with."""

    project: Project
    clauses: Sequence[Clause]
    types: Model
    """Its relations that rest on manifests alone."""
    twin: Callable[[Subject], Subject]
    """A loaded subject under its rules."""

    def apart(self, subject: Subject) -> Sides | None:
        """All that a user could see under one rule set and not under the other."""
        twin = self.twin(subject)
        public = {*public_relations(subject), *public_relations(twin)}
        names = [
            n for n in filter(Case("", subject).affordable, public) if differs(n, subject, twin)
        ]
        ours, theirs = _seen(subject, names), _seen(twin, names)
        if ours == theirs:
            # Leaving its hider out of the selection shows a hidden finding.
            findings = _findings(subject.project) & _findings(twin.project)
            if names := [name for name, _ in findings if differs(name, subject, twin)]:
                ours, theirs = _seen(subject, names), _seen(twin, names)
        return None if ours == theirs else Sides(sorted(ours - theirs), sorted(theirs - ours))


def differs(relation: str, subject: Subject, twin: Subject) -> bool:
    try:
        return set(subject.model.rows(relation)) != set(twin.model.rows(relation))
    except LimitError:
        return True


def _findings(project: Project) -> set[tuple[str, tuple[str, ...]]]:
    return {(form.relation, tuple(form.columns)) for rule in project.rules for form in rule.forms}


def _seen(subject: Subject, relations: Collection[str]) -> set[Seen]:
    try:
        return Observation(subject).everything(relations)
    except LimitError as error:
        return {("a limit", error.reason)}


class Rivals:
    """One other rule set, under the blocks and the selection of any project."""

    def __init__(self, book: Rulebook) -> None:
        self._book = book
        self._clauses = [*book.clauses, *book.generated]
        self._rivals: dict[Project, Rival] = {}
        self._types: dict[int, Model] = {}

    def of(self, ours: Project) -> Rival:
        if ours not in self._rivals:
            known, options = selectable(self._book).__contains__, ours.options
            kept = options._replace(
                select=tuple(filter(known, options.select)),
                ignore=tuple(filter(known, options.ignore)),
                levels=tuple(pair for pair in options.levels if known(pair[0])),
            )
            project = Project(kept, self._book, ours.catalog)
            if id(ours.catalog) not in self._types:
                self._types[id(ours.catalog)] = project.all_types
            project.all_types = types = self._types[id(ours.catalog)]
            self._rivals[ours] = Rival(project, self._clauses, types, partial(_under, project))
        return self._rivals[ours]


def _under(project: Project, subject: Subject) -> Subject:
    twin, read = copy(subject), subject.model.read
    assert read is not None
    if isinstance(subject, CollectionSubject):
        types = project.types_model(subject.manifests)
    else:
        types = project.all_types
    twin.project, twin.model = project, project.model(read, types)
    return twin


def mutant_rival(project: Project, mutant: Mutant, mutated: Mutated) -> Rival:
    every = (*project.book.clauses, *project.book.generated)
    clauses = [mutant.changed if each == mutant.original else each for each in every]
    types = Model(mutated.solvers, parent=project.all_types, limits=_MUTANT_LIMITS)
    twin = partial(mutated.subject, limits=_MUTANT_LIMITS)
    return Rival(project, list(filter(None, clauses)), types, twin)
