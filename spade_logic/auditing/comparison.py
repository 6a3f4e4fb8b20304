"""The cases on which two rule sets differ."""

from collections.abc import Sequence
from typing import NamedTuple

from spade_logic.auditing.cases import Case
from spade_logic.auditing.shrinking import shrink
from spade_logic.checking.checker import check_pipeline
from spade_logic.checking.loading import STRING
from spade_logic.checking.project import Project
from spade_logic.checking.subject import PipelineSubject, Subject
from spade_logic.checking.verdict import Verdict
from spade_logic.documents.source import Source
from spade_logic.reports.snippets import without_secrets
from spade_logic.rulebook.book import Rulebook
from spade_logic.support.workers import spread, with_progress

_CASES_WORTH_A_WORKER = 16
Said = set[tuple[str, str]]
"""Each line of a verdict, under its rule."""


class Difference(NamedTuple):
    inputs: list[str]
    example: str
    only_ours: list[str]
    only_theirs: list[str]


def compare(cases: Sequence[Case], other: Rulebook) -> list[Difference]:
    """Cases that shrink to the same example are listed together."""
    found: dict[str, Difference] = {}
    compared = spread(_Comparison(other).difference, cases, _CASES_WORTH_A_WORKER)
    for each in filter(None, with_progress(compared, len(cases), "pipeline")):
        found.setdefault(each.example, each._replace(inputs=[])).inputs.extend(each.inputs)
    return sorted(found.values(), key=lambda each: len(each.example))


def _said(verdict: Verdict) -> Said:
    if verdict.failure or verdict.subject is None:
        return {("", str(verdict.failure and verdict.failure.reason))}
    return {
        (hit.rule.name, f"{hit.rule.level}: {hit.message(verdict.subject, exact=False)}")
        for hit in verdict.hits
    }


def _apart(ours: Verdict, theirs: Verdict) -> tuple[Said, Said]:
    said = _said(ours), _said(theirs)
    if said[0] == said[1]:
        printed = [
            "; ".join(batch + alone) for batch, alone in map(Verdict.spade_output, (ours, theirs))
        ]
        said = {("Spade's output", printed[0])}, {("Spade's output", printed[1])}
    return said[0] - said[1], said[1] - said[0]


class _Comparison:
    def __init__(self, other: Rulebook) -> None:
        self._other = other
        self._rivals: dict[Project, Project] = {}

    def difference(self, case: Case) -> Difference | None:
        subject, project = case.subject, case.subject.project
        if not isinstance(subject, PipelineSubject):
            return self._collection_difference(case)
        rival = self._rival(project)

        def apart(text: str) -> tuple[Said, Said]:
            source = Source.of_text(STRING, text)
            ours, theirs = (
                check_pipeline(p, source, lockfile=subject.lockfile) for p in (project, rival)
            )
            return _apart(ours, theirs)

        def rules_apart(text: str) -> set[str]:
            return {rule for side in apart(text) for rule, _ in side}

        rules = rules_apart(subject.source.text)
        if not rules:
            return None
        text = shrink(
            subject.pipeline.root, subject.source.text, lambda s: bool(rules & rules_apart(s))
        )
        return _difference(case, without_secrets(Source.of_text(STRING, text)).text, apart(text))

    def _rival(self, project: Project) -> Project:
        if project not in self._rivals:
            known = {
                name for rule in self._other.rules.values() for name in (rule.name, *rule.groups)
            }
            options = project.options
            kept = options._replace(
                ignore=tuple(name for name in options.ignore if name in known),
                levels=tuple(pair for pair in options.levels if pair[0] in known),
            )
            self._rivals[project] = Project(kept, self._other, project.catalog)
        return self._rivals[project]

    def _collection_difference(self, case: Case) -> Difference | None:
        ours, rival = case.subject, self._rival(case.subject.project)
        assert ours.model.read is not None and case.example is not None
        theirs = Subject(
            rival, ours.path, rival.model(ours.model.read, rival.types_model(ours.manifests))
        )
        sides = _apart(Verdict(ours.path).evaluate(ours), Verdict(ours.path).evaluate(theirs))
        return _difference(case, case.example.files, sides) if any(sides) else None


def _difference(case: Case, example: str, sides: tuple[Said, Said]) -> Difference:
    ours, theirs = (sorted(f"{line} [{rule}]" for rule, line in side) for side in sides)
    return Difference([case.name], example, ours, theirs)
