"""How many findings each rule has."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from spade_logic.checking.verdict import Verdict
from spade_logic.reports.batch import as_text, changes
from spade_logic.reports.plain import JSON_VERSION
from spade_logic.reports.report import Rendered, Report
from spade_logic.reports.tables import records, table_text
from spade_logic.support.text import to_json

_COLUMNS = ("count", "rule", "level", "files")


class StatisticsReport(Report):
    def __init__(self, several: bool, as_json: bool) -> None:
        super().__init__(several)
        self._as_json = as_json

    def render(self, verdict: Verdict) -> Rendered:
        counts = Counter((finding.rule, finding.level) for finding in verdict.bare_findings)
        return Rendered(err=as_text(changes(verdict)), data=counts)

    def finish(self, data: Sequence[Any], tally: str) -> Rendered:
        findings: Counter[tuple[str, str]] = Counter()
        files: Counter[tuple[str, str]] = Counter()
        for counts in data:
            findings.update(counts)
            files.update(counts.keys())
        commonest = sorted(findings, key=lambda key: (-findings[key], key))
        rows = [(findings[key], *key, files[key]) for key in commonest]
        if self._as_json:
            counted = {"version": JSON_VERSION, "statistics": records(_COLUMNS, rows)}
            return Rendered(to_json(counted) + "\n")
        table = table_text([name.title() for name in _COLUMNS], rows)
        return Rendered(table if rows else "No findings.\n", tally)
