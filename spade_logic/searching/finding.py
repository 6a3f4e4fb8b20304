"""A goal in the query language, searched for within a time."""

from spade_logic.checking.project import Project
from spade_logic.checking.subject import PipelineSubject
from spade_logic.datalog.engines.model import Model
from spade_logic.querying.goals import ANSWER, Question
from spade_logic.querying.notes import constants
from spade_logic.searching.bounds import Bounds, Effort
from spade_logic.searching.domains import chosen_types
from spade_logic.searching.drafts import is_name
from spade_logic.searching.programs import Goal
from spade_logic.searching.timing import search_within
from spade_logic.support.errors import UndecidedError
from spade_logic.support.nearest import did_you_mean
from spade_logic.support.text import quote


def find(project: Project, question: Question, effort: Effort) -> str | None:
    """A smallest pipeline in which the goal holds, or None if there is none within the bounds."""
    check_names(project, question)
    return search_within(project, goal_of(question), effort)


def none_within(project: Project, bounds: Bounds) -> str:
    return f"none: no pipeline of {bounds_in_words(project, bounds)}, meets the goal"


def bounds_in_words(project: Project, bounds: Bounds) -> str:
    return bounds.in_words(len(chosen_types(project, bounds.types)))


def goal_of(question: Question) -> Goal:
    question.require_goal()

    def confirms(subject: PipelineSubject) -> bool:
        return bool(Model(question.solvers("compiled"), parent=subject.model).rows(ANSWER))

    head = next(each.head for each in question.clauses if each.head.relation == ANSWER)
    return Goal(head, question.clauses, question.relations, confirms)


def check_names(project: Project, question: Question) -> None:
    """A goal with a misspelt name would be met by nothing, and that would read as a proof."""
    for sort, name in constants(question):
        if sort == "rule" and name not in project.book.rules:
            raise UndecidedError(
                f"no rule is called {name}{did_you_mean(name, project.book.rules)}"
            )
        if sort == "type" and name not in project.catalog.everything:
            advice = did_you_mean(name, project.catalog.everything)
            raise UndecidedError(f"{quote(name)} is no known block type{advice}")
        if sort == "block" and not is_name(name):
            reason = "the search names blocks only with sound short codes and lower-case UUIDs"
            raise UndecidedError(f"{reason}, and {quote(name)} is neither")
