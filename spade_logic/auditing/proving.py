"""Theorems: proved within bounds, or shown false by a pipeline."""

from collections.abc import Iterator, Sequence
from typing import Any

from spade_logic.auditing.expectations import seen_from
from spade_logic.checking.project import Project
from spade_logic.querying.goals import Question
from spade_logic.rulebook.book import Rulebook
from spade_logic.rulebook.theorems import Theorem
from spade_logic.searching.bounds import Effort
from spade_logic.searching.drafts import loaded
from spade_logic.searching.finding import bounds_in_words, find, goal_of
from spade_logic.support.errors import InputError, RuleError, UndecidedError
from spade_logic.support.resources import shown_path

Record = dict[str, Any]
_FAILURES = ("refuted", "not refuted")
_RESULTS = ("proved", "refuted", "undecided", "not tried", "false as stated", "not refuted")


def question_of(theorem: Theorem, book: Rulebook) -> Question:
    path = theorem.place.path
    try:
        question = Question(theorem.never, seen_from(path, book), path=path)
        question.require_goal()
    except RuleError as error:
        raise RuleError(error.reason, error.place) from None  # Its place is in a real file.
    return question


def theorems_record(
    theorems: Sequence[Theorem], project: Project, demo: Project, effort: Effort | None
) -> Record:
    """`demo` has the examples' block types, which stated counterexamples use."""
    questions = [question_of(theorem, project.book) for theorem in theorems]
    results = [
        {
            "name": theorem.name,
            "claim": theorem.claim,
            "path": theorem.place.path,
            "line": theorem.place.line,
            **(
                _replayed(theorem, question, demo)
                if theorem.counterexample
                else _tried(question, project, effort and effort._replace(label=theorem.name))
            ),
        }
        for theorem, question in zip(theorems, questions, strict=True)
    ]
    return {
        "passed": not any(each["result"] in _FAILURES for each in results),
        "decided": all(each["result"] != "undecided" for each in results),
        "bounds": bounds_in_words(project, effort.bounds) if effort else "",
        "results": results,
    }


def _replayed(theorem: Theorem, question: Question, demo: Project) -> Record:
    try:
        subject = loaded(demo, theorem.counterexample)
    except InputError as error:
        raise RuleError(
            f"this counterexample does not load: {error.reason}", theorem.place
        ) from None
    if goal_of(question).confirms(subject):
        return {"result": "false as stated", "counterexample": theorem.counterexample}
    return {"result": "not refuted", "reason": "its counterexample does not meet its conditions"}


def _tried(question: Question, project: Project, effort: Effort | None) -> Record:
    if effort is None:
        return {"result": "not tried"}
    try:
        witness = find(project, question, effort)
    except UndecidedError as error:
        return {"result": "undecided", "reason": error.reason}
    return {"result": "refuted", "counterexample": witness} if witness else {"result": "proved"}


def theorem_lines(record: Record) -> Iterator[str]:
    results = [each["result"] for each in record["results"]]
    if not results:
        return
    tally = ", ".join(f"{results.count(each)} {each}" for each in _RESULTS if each in results)
    advice = "; --max-blocks N tries them" if "not tried" in results else ""
    yield f"Theorems: {tally}" + (f", for {record['bounds']}" if record["bounds"] else advice)
    for each in record["results"]:
        result = each["result"]
        if result in (*_FAILURES, "undecided"):
            why = each.get("reason") or each["claim"]
            yield f"  {shown_path(each['path'])}:{each['line']}: {result} {each['name']}: {why}"
            yield from (f"    {line}" for line in each.get("counterexample", "").splitlines())
        elif record["bounds"]:
            yield f"  {result} {each['name']}"
