"""Findings as diagnostics."""

from lsprotocol import types

from spade_logic.checking.findings import Finding, Related
from spade_logic.documents.source import Source
from spade_logic.lsp.pages import Page
from spade_logic.lsp.session import Checked, Session
from spade_logic.support.errors import InputError, Place
from spade_logic.support.resources import shown_path
from spade_logic.support.text import printable


class Presenter:
    def __init__(self, session: Session, checked: Checked) -> None:
        self._session = session
        self._verdict = checked.verdict
        self._findings = checked.findings
        self._page = checked.page
        read = checked.subject.sources() if checked.subject else [checked.page.source]
        self._pages = {source.path: session.page_of(source) for source in read}

    def diagnostics(self) -> list[types.Diagnostic]:
        return [self.diagnostic(finding) for finding in self._findings]

    def diagnostic(self, finding: Finding) -> types.Diagnostic:
        message, related, place = finding.readable, list(finding.related), finding.place
        if place.path != self._page.source.path:
            message = f"{place._replace(path=shown_path(place.path))}: {message}"
            related.insert(0, Related(finding.readable, place))
        severity = types.DiagnosticSeverity
        return types.Diagnostic(
            range=self._range(place),
            message="\n".join(printable(line) for line in (message, *finding.hints) if line),
            severity=severity.Error if self._verdict.fails(finding.level) else severity.Warning,
            code=finding.rule,
            source="spade-logic",
            related_information=[*map(self._information, related)] or None,
        )

    def _range(self, place: Place) -> types.Range:
        """A fault in another file, or in none, is shown on the pipeline's first line."""
        page = self._page
        if place.path != page.source.path or place == Place(place.path):
            return page.range(0, len(page.source.line(1)))
        return page.range(*page.span(place))

    def _information(self, related: Related) -> types.DiagnosticRelatedInformation:
        path = related.place.path
        if path not in self._pages:
            self._pages[path] = self._other_page(path)
        page = self._pages[path]
        start, end = (min(each, len(page.source.text)) for each in page.span(related.place))
        location = page.location(start, end)
        return types.DiagnosticRelatedInformation(location, printable(related.message))

    def _other_page(self, path: str) -> Page:
        try:
            source = Source.read_regular(path)
        except InputError:
            source = Source(path, b"")
        return self._session.unsaved(path) or self._session.page_of(source)
