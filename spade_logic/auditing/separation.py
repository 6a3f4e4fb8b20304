"""A smallest pipeline on which a rival rule set says something else."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from spade_logic.auditing.differences import DIFFER, Closeness, Differences
from spade_logic.auditing.rivals import Rival, Sides
from spade_logic.checking.project import Project
from spade_logic.checking.subject import PipelineSubject
from spade_logic.searching.bounds import Effort
from spade_logic.searching.drafts import loaded
from spade_logic.searching.finding import bounds_in_words
from spade_logic.searching.programs import Goal, by_its_clauses
from spade_logic.searching.timing import search_within
from spade_logic.support.errors import UndecidedError


class Separation(NamedTuple):
    """With no pipeline and no doubt, the two are equal within the bounds."""

    searched: list[str]
    """The bounds, for each set of block types that was tried."""
    subject: PipelineSubject | None = None
    sides: Sides | None = None
    doubt: str = ""


def separate(
    projects: Sequence[Project], rival_of: Callable[[Project], Rival], effort: Effort
) -> Separation:
    """Each project has other block types. They are tried in turn."""
    searched, doubt = [], ""
    for project in projects:
        searched.append(bounds_in_words(project, effort.bounds))
        rival = rival_of(project)
        try:
            if text := _separating(project, rival, effort):
                subject = loaded(project, text)
                return Separation(searched[-1:], subject, rival.apart(subject))
        except UndecidedError as error:
            doubt = doubt or error.reason
    return Separation(searched, doubt=doubt)


def _separating(project: Project, rival: Rival, effort: Effort) -> str | None:
    """A looser question settles it if there is no answer, or if a user can see the answer."""
    *looser, exact = (Differences(project, rival, each) for each in Closeness)

    def is_seen(subject: PipelineSubject) -> bool:
        return rival.apart(subject) is not None

    def search(found: Differences, confirms: Callable[[PipelineSubject], bool]) -> str | None:
        goal = Goal(DIFFER, found.clauses, found.relations, confirms, found.tables)
        return search_within(project, goal, effort, any_type=True) if found.exist else None

    for found, closer in pairwise([*looser, exact]):
        if found.clauses != closer.clauses:
            with suppress(UndecidedError):
                text = search(found, by_its_clauses(DIFFER, found.clauses, found.tables))
                if text is None or is_seen(loaded(project, text)):
                    break
    else:
        text = search(exact, is_seen)
    if text is None and exact.exist and exact.bear_on_collections():
        raise UndecidedError("the edit bears on collections, and a search tries only pipelines")
    return text
