"""What each example expects, and whether the rules meet it.

An example's report is stated under its `expect:`, or in the golden file beside its rule file.
"""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from difflib import unified_diff
from typing import NamedTuple

from spade_logic.auditing.cases import Case
from spade_logic.auditing.faults import Fault
from spade_logic.auditing.observation import Observation, row_lines
from spade_logic.checking.subject import Subject
from spade_logic.datalog.engines.model import Model, Solver
from spade_logic.datalog.engines.solvers import solvers
from spade_logic.datalog.language.syntax import shown_name
from spade_logic.datalog.passes.arranging import arrange
from spade_logic.documents.source import Source
from spade_logic.querying.goals import ANSWER, Question
from spade_logic.rulebook.book import Rulebook
from spade_logic.rulebook.examples import IMPLIED_START, Answers, Example
from spade_logic.support.errors import InputError, LimitError, Place, RuleError
from spade_logic.support.files import exclusively, write_whole
from spade_logic.support.text import printable

_UPDATE = "spade-logic audit --update"


class _Entry(NamedTuple):
    """One report in a golden file."""

    heading: str
    lines: list[str]
    place: Place


class Expectation:
    """What one example asserts. `report` has the lines that it should report, if any are stated."""

    def __init__(self, case: Case, example: Example, report: Sequence[str] | None) -> None:
        self.case = case
        self.example = example
        self._report = report
        self.lacks_report = report is None and example.kind != "shows"
        book = case.subject.project.book
        self._goals = [(each, _goal_solvers(each, book)) for each in example.answers]

    def failures(self, subject: Subject) -> Iterator[Fault]:
        """The assertions that fail on `subject`: the case's own, or its copy under a mutant."""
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
        elif report is not None and (changes := _changes(report, _report_lines(example, seen))):
            inline = example.expected is not None
            source = (
                "its expect:" if inline else f"its golden entry; if that is right, run {_UPDATE}"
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


def _report_lines(example: Example, seen: Observation) -> list[str]:
    """An example's report: the findings of its own rule, or of all the rules that it selects.

    Other rules are left out, so that adding a rule changes no other rule's golden file. With one
    of Spade's rules, the report also has what Spade prints and whether it writes the lockfile.
    """
    selected = seen.subject.project.rules
    stated = [rule for rule in selected if example.select or rule.name == example.rule]
    lines = seen.finding_lines({rule.name for rule in stated}) or ["no finding"]
    if any("spade" in rule.groups for rule in stated):
        lines += filter(None, [*seen.spade_lines(), seen.lockfile_line()])
    return lines


def expectations(
    cases: Sequence[Case], paths: Sequence[str]
) -> tuple[list[Expectation], list[Fault]]:
    """What each example expects, and the missing or spare entries in the golden files."""
    examples = {case.example: case for case in cases if case.example}
    named = headings(examples)
    reports = {each: each.expected.splitlines() for each in examples if each.expected is not None}
    faults = []
    for path in paths:
        if not os.path.lexists(golden_path(path)):
            continue
        waiting = {name: each for each, name in named.items() if each.place.path == path}
        for heading, lines, place in _read_golden(golden_path(path)):
            if heading in waiting:
                reports[waiting.pop(heading)] = lines
            else:
                message = f'no example goes with the entry "{heading}"; run {_UPDATE}'
                faults.append(Fault("stale-entry", message, place))
        faults += [
            Fault("golden", f'"{each.title}" has no golden entry; run {_UPDATE}', each.place)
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
    """Rewrites the golden files of the rule files at `paths`. Returns those that changed."""
    subjects = {
        case.example: case.subject
        for case in cases
        if case.example and case.example.place.path in paths
    }
    reports: dict[str, dict[str, list[str]]] = {path: {} for path in paths}
    for example, heading in headings(subjects).items():
        try:
            lines = _report_lines(example, _observe(example, subjects[example]))
        except LimitError as error:
            raise LimitError(error.reason, example.place) from None
        reports[example.place.path][heading] = lines
    return [golden_path(path) for path in paths if write_golden(path, reports[path])]


def golden_path(rule_file: str) -> str:
    return rule_file.removesuffix(".dl") + ".golden"


def headings(examples: Iterable[Example]) -> dict[Example, str]:
    """The heading of each example that gets a golden entry. A repeated title is numbered."""
    uses = Counter[tuple[str, str]]()
    named = {}
    for example in examples:
        if example.expected is None and (example.rule or example.select):
            heading = printable(f"{example.kind}: {example.title}".strip())
            uses[example.place.path, heading] += 1
            use = uses[example.place.path, heading]
            named[example] = heading if use == 1 else f"{heading} ({use})"
    return named


def _read_golden(path: str) -> list[_Entry]:
    entries: list[_Entry] = []
    for number, line in enumerate(Source.read_regular(path).text.splitlines(), 1):
        if not line.strip() or line.startswith("#"):
            continue
        if line[0].isspace() and entries:
            entries[-1].lines.append(line.removeprefix("  "))
        else:
            entries.append(_Entry(line.strip(), [], Place(path, number)))
    return entries


def write_golden(rule_file: str, reports: Mapping[str, Sequence[str]]) -> bool:
    """Returns whether anything changed. A file that would have no entry is removed."""
    path = golden_path(rule_file)
    lines = [f"# What the examples in {os.path.basename(rule_file)} report. Written by: {_UPDATE}"]
    for heading, report in reports.items():
        lines += ["", heading, *(f"  {line}" for line in report)]
    before = Source.read_or_empty(path).text.splitlines()
    if before == (lines if reports else []):
        return False
    try:
        with exclusively(path):
            if reports:
                write_whole(path, "".join(line + "\n" for line in lines).encode())
            else:
                os.remove(path)
    except OSError as error:
        raise InputError(f"cannot write the file: {error.strerror}", Place(path)) from None
    return True


def _ways(golden: bool) -> str:
    return f"give it answers: or expect:, or run {_UPDATE}" if golden else "give it answers:"


def _observe(example: Example, subject: Subject) -> Observation:
    implied = example.pipeline.startswith(IMPLIED_START + "- ")
    return Observation(subject, IMPLIED_START.count("\n") if implied else 0)


def _goal_solvers(answers: Answers, book: Rulebook) -> dict[str, Solver]:
    """Compiles a goal with no graph search in place of a closure, which would mask its mutants."""
    try:
        question = Question(answers.goal, seen_from(answers.place.path, book))
        question.require_goal()
        return solvers(arrange(question.clauses), "compiled")
    except RuleError as error:
        raise RuleError(error.reason, answers.place) from None


def seen_from(path: str, book: Rulebook) -> Rulebook:
    """The rules as one file sees them: its own relations shadow any others of the same name."""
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
