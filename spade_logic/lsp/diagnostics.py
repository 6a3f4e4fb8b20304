"""Findings as diagnostics.

They are plain JSON: thousands of lsprotocol's objects would cost as much as the check.
"""

from typing import Any

from lsprotocol import types

from spade_logic.checking.findings import Finding, Related
from spade_logic.documents.source import Source
from spade_logic.lsp.pages import Page
from spade_logic.lsp.session import Checked, Session
from spade_logic.support.errors import InputError, Place
from spade_logic.support.resources import shown_path
from spade_logic.support.text import printable

_ERROR, _WARNING = types.DiagnosticSeverity.Error.value, types.DiagnosticSeverity.Warning.value


class Presenter:
    def __init__(self, session: Session, checked: Checked) -> None:
        self._session = session
        self._checked = checked
        self._page = checked.page
        read = checked.subject.sources() if checked.subject else [checked.page.source]
        self._pages = {source.path: session.page_of(source) for source in read}

    def diagnostics(self) -> list[dict[str, Any]]:
        return [self.diagnostic(finding) for finding in self._checked.findings]

    def diagnostic(self, finding: Finding) -> dict[str, Any]:
        message, related, place = finding.readable, finding.related, finding.place
        if place.path != self._page.source.path:
            message = f"{place._replace(path=shown_path(place.path))}: {message}"
            related = (Related(finding.readable, place), *related)
        diagnostic = {
            "range": self._page.range_as_json(self._on_this_page(place)),
            "message": "\n".join(map(printable, filter(None, (message, *finding.hints)))),
            "severity": _ERROR if self._checked.verdict.fails(finding.level) else _WARNING,
            "code": finding.rule,
            "source": "spade-logic",
        }
        if related:
            diagnostic["relatedInformation"] = [*map(self._information, related)]
        return diagnostic

    def _on_this_page(self, place: Place) -> Place:
        """A fault in another file, or in none, is shown on the pipeline's first line."""
        source = self._page.source
        if place.path != source.path or place == Place(place.path):
            return source.span(0, len(source.line(1)))
        return place

    def _information(self, related: Related) -> dict[str, Any]:
        path = related.place.path
        if path not in self._pages:
            self._pages[path] = self._other_page(path)
        page = self._pages[path]
        location = {"uri": page.uri, "range": page.range_as_json(related.place)}
        return {"location": location, "message": printable(related.message)}

    def _other_page(self, path: str) -> Page:
        try:
            source = Source.read_regular(path)
        except InputError:
            source = Source(path, b"")
        return self._session.unsaved(path) or self._session.page_of(source)
