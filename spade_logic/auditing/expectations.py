"""What each example expects, and whether the rules meet it."""

from collections.abc import Iterator, Sequence
from copy import copy
from difflib import unified_diff

from spade_logic.auditing.cases import Case
from spade_logic.auditing.faults import Fault
from spade_logic.auditing.golden import (
    UPDATE,
    Entry,
    golden_path,
    headings,
    read_golden,
    write_golden,
)
from spade_logic.auditing.observation import Observation, row_lines
from spade_logic.checking.subject import Subject
from spade_logic.datalog.engines.model import Model, Solver
from spade_logic.datalog.engines.solvers import solvers
from spade_logic.datalog.language.syntax import shown_name
from spade_logic.datalog.passes.arranging import arrange
from spade_logic.querying.goals import ANSWER, Question
from spade_logic.rulebook.book import Rulebook
from spade_logic.rulebook.definitions import Answers, Example
from spade_logic.rulebook.examples import IMPLIED_START
from spade_logic.support.errors import LimitError, RuleError

NOTHING = "no finding"


class Expectation:
    """`report` is the example's inline or golden entry, if it has one."""

    def __init__(self, case: Case, example: Example, report: Entry | None) -> None:
        self.case = case
        self.example = example
        self._report = report
        book = case.subject.project.book
        self._goals = [(each, _goal_solvers(each, book)) for each in example.answers]

    @property
    def lacks_report(self) -> bool:
        return self._report is None and self.example.kind != "shows"

    def failures(self, subject: Subject) -> Iterator[Fault]:
        """`subject` is the case's own, or the same under a mutant of the rules."""
        try:
            yield from self._wrong_report(subject)
            yield from self._wrong_answers(subject)
        except LimitError as error:
            yield Fault("limit", error.reason, self.example.place)

    def _wrong_report(self, subject: Subject) -> Iterator[Fault]:
        example, report = self.example, self._report
        seen = _observe(example, subject)
        fired = any(hit.rule.name == example.rule for hit in seen.verdict.hits)
        if example.kind != "shows" and fired != example.fails:
            outcome = "finds nothing in its failing" if example.fails else "fires on its passing"
            message = f"{example.rule} {outcome} example: {example.title}"
            yield Fault("example", message, example.place)
        elif report and (changes := _changes(report.lines, report_lines(example, seen))):
            inline = example.expected is not None
            source = (
                "its expect:" if inline else f"its golden entry; if that is right, run {UPDATE}"
            )
            message = f'"{example.title}" differs from {source}'
            yield Fault("example" if inline else "golden", message, example.place, changes)

    def _wrong_answers(self, subject: Subject) -> Iterator[Fault]:
        model = subject.project.with_selection(subject.model)
        for answers, goal in self._goals:
            rows = row_lines(Model(goal, parent=model, limits=model.limits).rows(ANSWER))
            if changes := _changes(sorted(answers.rows), sorted(rows)):
                message = f'"{self.example.title}" has other answers to {answers.goal}'
                yield Fault("example", message, answers.place, changes)


def report_lines(example: Example, seen: Observation) -> list[str]:
    """The findings of the example's own rule, or of all that it selects.

    So adding or removing a rule leaves other rules' entries alone. Spade's rules also answer for
    what Spade prints and writes.
    """
    selected = seen.subject.project.rules
    stated = [rule for rule in selected if example.select or rule.name == example.rule]
    lines = seen.finding_lines({rule.name for rule in stated}) or [NOTHING]
    if any("spade" in rule.groups for rule in stated):
        lines += filter(None, [*seen.spade_lines(), seen.lockfile_line()])
    return lines


def expectations(
    cases: Sequence[Case], paths: Sequence[str]
) -> tuple[list[Expectation], list[Fault]]:
    """What each example expects, and the missing or spare entries in the golden files."""
    examples = {case.example: case for case in cases if case.example}
    named = headings(examples)
    reports = {
        each: Entry(each.expected.splitlines(), each.place)
        for each in examples
        if each.expected is not None
    }
    faults = []
    for path in paths:
        entries = read_golden(golden_path(path))
        if entries is None:
            continue
        waiting = {name: each for each, name in named.items() if each.place.path == path}
        for heading, entry in entries:
            if heading in waiting:
                reports[waiting.pop(heading)] = entry
            else:
                message = f'no example goes with the entry "{heading}"; run {UPDATE}'
                faults.append(Fault("stale-entry", message, entry.place))
        faults += [
            Fault("golden", f'"{each.title}" has no golden entry; run {UPDATE}', each.place)
            for each in waiting.values()
        ]
    faults += [
        Fault("example", f'"{each.title}" asserts nothing; {_ways(each in named)}', each.place)
        for each in examples
        if each.kind == "shows" and each not in reports and not each.answers
        if all(fault.place != each.place for fault in faults)
    ]
    return [Expectation(case, each, reports.get(each)) for each, case in examples.items()], faults


def update_goldens(cases: Sequence[Case], paths: Sequence[str]) -> list[str]:
    """Returns the golden files that changed."""
    subjects = {
        case.example: case.subject
        for case in cases
        if case.example and case.example.place.path in paths
    }
    reports: dict[str, dict[str, list[str]]] = {path: {} for path in paths}
    for example, heading in headings(subjects).items():
        try:
            lines = report_lines(example, _observe(example, subjects[example]))
        except LimitError as error:
            raise LimitError(error.reason, example.place) from None
        reports[example.place.path][heading] = lines
    return [golden_path(path) for path in paths if write_golden(path, reports[path])]


def _ways(golden: bool) -> str:
    return f"give it answers: or expect:, or run {UPDATE}" if golden else "give it answers:"


def _observe(example: Example, subject: Subject) -> Observation:
    implied = example.pipeline.startswith(IMPLIED_START + "- ")
    return Observation(subject, IMPLIED_START.count("\n") if implied else 0)


def _goal_solvers(answers: Answers, book: Rulebook) -> dict[str, Solver]:
    """Compiles a goal to read closures in full, so that a mutant of their clauses shows."""
    try:
        question = Question(answers.goal, seen_from(answers.place.path, book))
        question.require_goal()
        return solvers(arrange(question.clauses), "compiled")
    except RuleError as error:
        raise RuleError(error.reason, answers.place) from None


def seen_from(path: str, book: Rulebook) -> Rulebook:
    """The book in which a file's own relation wins over any other of its name."""
    own = {shown_name(key) for key, each in book.relations.items() if each.place.path == path}
    seen = copy(book)
    seen.relations = {
        key: each
        for key, each in book.relations.items()
        if each.place.path == path or shown_name(key) not in own
    }
    return seen


def _changes(expected: Sequence[str], found: Sequence[str]) -> tuple[str, ...]:
    """Lines to remove (-) and to add (+) for the expectation to hold. Spacing is free."""
    if [line.split() for line in expected if line.strip()] == [line.split() for line in found]:
        return ()
    diff = list(unified_diff(expected, found, lineterm="", n=1))[2:]
    return tuple(f"{line[0]} {line[1:]}" for line in diff if not line.startswith("@@"))
