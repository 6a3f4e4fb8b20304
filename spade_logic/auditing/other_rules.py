"""Another rule set, or a mutant of this one, and what a user would see of the difference."""

from collections.abc import Callable, Collection, Sequence
from copy import copy
from functools import partial
from typing import NamedTuple

from spade_logic.auditing.cases import too_large
from spade_logic.auditing.faults import selectable
from spade_logic.auditing.observation import Observation, Seen
from spade_logic.checking.project import Project
from spade_logic.checking.subject import CollectionSubject, Subject
from spade_logic.datalog.engines.model import Model
from spade_logic.datalog.language.syntax import Clause
from spade_logic.rulebook.book import Rulebook
from spade_logic.support.errors import LimitError

Sides = tuple[list[Seen], list[Seen]]
"""What is seen only under our rules, and only under the others."""


class OtherRules(NamedTuple):
    """The rules to compare ours with, over the same block types."""

    project: Project
    clauses: Sequence[Clause]
    types: Model
    """Their relations that rest on manifests alone."""
    twin: Callable[[Subject], Subject]
    """Gives a copy of a subject under these rules."""

    def apart(self, subject: Subject) -> Sides | None:
        """All that a user could see under one rule set and not under the other."""
        twin = self.twin(subject)
        declared = (each for s in (subject, twin) for each in s.project.book.relations.values())
        public = {each.name for each in declared if each.role == "public"}
        names = [n for n in public.difference(too_large(subject)) if differs(n, subject, twin)]
        ours, theirs = _seen(subject, names), _seen(twin, names)
        if ours == theirs:
            # A user can see a hidden finding by ignoring the rule that hides it.
            findings = _findings(subject.project) & _findings(twin.project)
            if names := [name for name, _ in findings if differs(name, subject, twin)]:
                ours, theirs = _seen(subject, names), _seen(twin, names)
        return None if ours == theirs else (sorted(ours - theirs), sorted(theirs - ours))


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


def other_rules(book: Rulebook, types_by_catalog: dict[int, Model], ours: Project) -> OtherRules:
    """`book` with our project's blocks and selection. `types_by_catalog` caches their models."""
    known, options = selectable(book).__contains__, ours.options
    kept = options._replace(
        select=tuple(filter(known, options.select)),
        ignore=tuple(filter(known, options.ignore)),
        levels=tuple(pair for pair in options.levels if known(pair[0])),
    )
    project = Project(kept, book, ours.catalog)
    project.all_types = types = types_by_catalog.setdefault(id(ours.catalog), project.all_types)
    return OtherRules(project, [*book.clauses, *book.generated], types, partial(under, project))


def under(project: Project, subject: Subject) -> Subject:
    """The same files under the rules of this project."""
    twin, read = copy(subject), subject.model.read
    assert read is not None
    if isinstance(subject, CollectionSubject):
        types = project.types_model(subject.manifests)
    else:
        types = project.all_types
    twin.project, twin.model = project, project.model(read, types)
    return twin
