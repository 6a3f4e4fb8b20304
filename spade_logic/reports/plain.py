"""The formats with one record for each finding: concise, JSON and GitHub annotations."""

import os
from collections.abc import Sequence
from functools import cache
from typing import Any

from spade_logic.checking.findings import Finding
from spade_logic.checking.verdict import Verdict
from spade_logic.reports.batch import as_text, changes, one_line
from spade_logic.reports.report import Rendered, Report
from spade_logic.support.errors import Place
from spade_logic.support.text import printable, to_json

JSON_VERSION = 1


class ConciseReport(Report):
    def render(self, verdict: Verdict) -> Rendered:
        return Rendered(as_text(map(one_line, verdict.bare_findings)), as_text(changes(verdict)))


class JsonReport(Report):
    def render(self, verdict: Verdict) -> Rendered:
        findings = [finding_record(finding) for finding in verdict.findings]
        record = {"path": verdict.path, "valid": verdict.valid, "findings": findings}
        return Rendered(err=as_text(changes(verdict)), data=record)

    def finish(self, data: Sequence[Any], invalid: int) -> Rendered:
        return Rendered(to_json({"version": JSON_VERSION, "files": data}) + "\n")


def finding_record(finding: Finding) -> dict[str, object]:
    return {
        "rule": finding.rule,
        "level": finding.level,
        "message": finding.message,
        "readable": finding.readable,
        "block": finding.block,
        **finding.place._asdict(),
        "hints": finding.hints,
        "related": [{"message": each.message, **each.place._asdict()} for each in finding.related],
        "fixes": [{"title": fix.title, "safe": fix.safe} for fix in finding.fixes],
    }


class GithubReport(Report):
    def render(self, verdict: Verdict) -> Rendered:
        return Rendered("".join(map(_annotation, verdict.findings)), as_text(changes(verdict)))


def _annotation(finding: Finding) -> str:
    place = finding.place
    properties = {"file": repository_path(place), "line": place.line, "col": place.column}
    if place.end_line == place.line and place.end_column > place.column:
        properties.update(endLine=place.line, endColumn=place.end_column - 1)
    properties["title"] = f"spade-logic ({finding.rule})"
    listed = ",".join(
        f"{key}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for key, value in properties.items()
    )
    return f"::{finding.level} {listed}::{_escaped(with_hints(finding))}\n"


def _escaped(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def with_hints(finding: Finding, related: bool = True) -> str:
    notes = [f"line {each.place.line}: {each.message}" for each in finding.related if related]
    return "\n".join([finding.readable, *notes, *(f"hint: {hint}" for hint in finding.hints)])


def repository_path(place: Place) -> str:
    """The file's path from the root of its repository or, outside one, from the current folder."""
    absolute = os.path.abspath(place.path)
    root = _repository_root(os.path.dirname(absolute)) or os.getcwd()
    return os.path.relpath(absolute, root).replace(os.sep, "/")


@cache
def _repository_root(folder: str) -> str | None:
    if os.path.exists(os.path.join(folder, ".git")):
        return folder
    parent = os.path.dirname(folder)
    return None if parent == folder else _repository_root(parent)
