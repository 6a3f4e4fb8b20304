"""The short formats: concise, JSON, GitHub annotations, and the counts of --statistics."""

import os
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from spade_logic.checking.findings import Finding
from spade_logic.checking.verdict import Verdict
from spade_logic.reports.report import Rendered, Report, as_text, changes, offered, one_line
from spade_logic.reports.tables import records, table_text
from spade_logic.support.git import repository_root
from spade_logic.support.text import printable, to_json

JSON_VERSION = 1


class ConciseReport(Report):
    def render(self, verdict: Verdict) -> Rendered:
        return Rendered(as_text(map(one_line, verdict.bare_findings)), as_text(changes(verdict)))


class JsonReport(Report):
    def render(self, verdict: Verdict) -> Rendered:
        findings = [finding_record(finding) for finding in offered(verdict)]
        record = {"path": verdict.path, "valid": verdict.valid, "findings": findings}
        return Rendered(err=as_text(changes(verdict)), data=record)

    def finish(self, data: Sequence[Any], tally: str) -> Rendered:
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
        annotations = map(_annotation, verdict.hinted_findings)
        return Rendered("".join(annotations), as_text(changes(verdict)))


def _annotation(finding: Finding) -> str:
    place = finding.place
    properties = {"file": repository_path(place.path), "line": place.line, "col": place.column}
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


def repository_path(path: str) -> str:
    """The file's path from the root of its repository or, outside one, from the current folder."""
    absolute = os.path.abspath(path)
    try:
        path = os.path.relpath(absolute, _root_of(os.path.dirname(absolute)) or os.getcwd())
    except ValueError:  # On Windows, no relative path leads to another drive.
        path = absolute
    return path.replace(os.sep, "/")


_root_of = lru_cache(repository_root)


_COLUMNS = ("count", "rule", "level", "files")


class StatisticsReport(Report):
    def __init__(self, several: bool, as_json: bool) -> None:
        super().__init__(several)
        self._as_json = as_json

    def render(self, verdict: Verdict) -> Rendered:
        counts = Counter((finding.rule, finding.level) for finding in verdict.bare_findings)
        return Rendered(err=as_text(changes(verdict)), data=counts)

    def finish(self, data: Sequence[Any], tally: str) -> Rendered:
        findings = sum(data, Counter[tuple[str, str]]())
        files = Counter(key for counts in data for key in counts)
        commonest = sorted(findings, key=lambda key: (-findings[key], key))
        rows = [(findings[key], *key, files[key]) for key in commonest]
        if self._as_json:
            counted = {"version": JSON_VERSION, "statistics": records(_COLUMNS, rows)}
            return Rendered(to_json(counted) + "\n")
        table = table_text([name.title() for name in _COLUMNS], rows)
        return Rendered(table if rows else "No findings.\n", tally)
