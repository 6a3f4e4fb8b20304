"""Theorems: each is proved within bounds, refuted by a pipeline, vacuous or undecided."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fnmatch import filter as matching

from spade_logic.auditing.expectations import seen_from
from spade_logic.auditing.faults import Record
from spade_logic.checking.project import Project
from spade_logic.querying.goals import ANSWER, Question
from spade_logic.querying.notes import constants
from spade_logic.rulebook.book import Rulebook
from spade_logic.rulebook.examples import Theorem
from spade_logic.searching.bounds import Effort
from spade_logic.searching.finding import find, goal_of, search_within
from spade_logic.searching.witnesses.drafts import loaded
from spade_logic.support.errors import InputError, LimitError, RuleError, UndecidedError, UsageError
from spade_logic.support.resources import shown_path

_FAILURES = ("refuted", "not refuted")
_OPEN = ("vacuous", "undecided")
_RESULTS = ("proved", "refuted", *_OPEN, "not tried", "false as stated", "not refuted")
_VERDICTS = ("valid", "spade_accepts")


def _question_of(theorem: Theorem, book: Rulebook) -> Question:
    path = theorem.place.path
    try:
        question = Question(theorem.never, seen_from(path, book), path=path)
        question.require_goal()
    except RuleError as error:
        raise RuleError(
            error.reason, error.place
        ) from None  # Drops the query's text: a file has it.
    return question


def theorems_record(
    theorems: Sequence[Theorem], project: Project, demo: Project, effort: Effort | None
) -> Record:
    """`demo` has the examples' block types, for counterexamples and theorems that name them."""
    questions = [_question_of(theorem, project.book) for theorem in theorems]
    results = []
    for theorem, question in zip(theorems, questions, strict=True):
        result: Record = {"result": "not tried"}
        if theorem.counterexample:
            result = _replayed(theorem, question, demo)
        elif effort:
            own = Effort(effort.bounds._replace(**theorem.bounds), effort.seconds, theorem.name)
            patterns = theorem.bounds.get("types", ())
            has_types = all(matching(project.catalog.everything, each) for each in patterns)
            result = _tried(theorem, question, project if has_types else demo, own)
        place = {"path": theorem.place.path, "line": theorem.place.line}
        results.append({"name": theorem.name, "claim": theorem.claim, **place, **result})
    return {
        "passed": not any(each["result"] in _FAILURES for each in results),
        "decided": not any(each["result"] in _OPEN for each in results),
        "bounds": effort.bounds.in_words(project) if effort else "",
        "results": results,
    }


def _replayed(theorem: Theorem, question: Question, demo: Project) -> Record:
    try:
        subject = loaded(demo, theorem.counterexample)
    except InputError as error:
        reason = f"this counterexample does not load: {error.reason}"
        raise RuleError(reason, theorem.place) from None
    if goal_of(question).confirms(subject):
        return {"result": "false as stated", "counterexample": theorem.counterexample}
    return {"result": "not refuted", "reason": "its counterexample does not meet its conditions"}


def _tried(theorem: Theorem, question: Question, project: Project, effort: Effort) -> Record:
    try:
        effort.bounds.check()
        record = {"bounds": effort.bounds.in_words(project)}
    except UsageError as error:
        raise (RuleError(error.reason, theorem.place) if theorem.bounds else error) from None
    try:
        if witness := find(project, question, effort):
            return {**record, "result": "refuted", "counterexample": witness}
    except UndecidedError as error:
        return {**record, "result": "undecided", "reason": error.reason}
    if reason := _vacuity(question, project, effort):
        return {**record, "result": "vacuous", "reason": reason}
    return {**record, "result": "proved"}


def _vacuity(question: Question, project: Project, effort: Effort) -> str:
    """Why a theorem with no counterexample says nothing, or "" if some pipeline meets its premise.

    The premise is the goal without `valid()` and `spade_accepts()`. If it has neither, it is the
    goal without its negated conditions.
    """
    types = effort.bounds.chosen_types(project)
    for sort, name in constants(question):
        if sort == "type" and name not in types:
            return f"it is about {name}, which is not among the types that are searched"
    clauses = question.clauses
    aside = {a for c in clauses for a in c.atoms if a.relation in _VERDICTS}
    aside = aside or {a for c in clauses if c.head.relation == ANSWER for a in c.atoms if a.negated}
    premise = [c._replace(body=tuple(x for x in c.body if x not in aside)) for c in clauses]
    goal = goal_of(question)._replace(clauses=premise)
    with suppress(LimitError):
        if not aside or search_within(project, goal, effort, any_type=True) is None:
            return "no pipeline within the bounds meets its conditions, valid or not"
    return ""


def theorem_lines(record: Record) -> Iterator[str]:
    results = [each["result"] for each in record["results"]]
    if not results:
        return
    tally = ", ".join(f"{results.count(each)} {each}" for each in _RESULTS if each in results)
    advice = "; --max-blocks N tries them" if "not tried" in results else ""
    yield f"Theorems: {tally}" + (f", for {record['bounds']}" if record["bounds"] else advice)
    for each in record["results"]:
        title = f"{each['result']} {each['name']}"
        if each.get("bounds", record["bounds"]) != record["bounds"]:
            title += f", for {each['bounds']}"
        if each["result"] in (*_FAILURES, *_OPEN):
            why = each.get("reason") or each["claim"]
            yield f"  {shown_path(each['path'])}:{each['line']}: {title}" + f": {why}" * bool(why)
            yield from (f"    {line}" for line in each.get("counterexample", "").splitlines())
        elif record["bounds"]:
            yield f"  {title}"
