"""Findings as diagnostics, and their fixes as code actions.

Diagnostics are plain JSON: thousands of lsprotocol's objects would cost as much as the check.
"""

import functools
from collections.abc import Iterator
from typing import Any

from lsprotocol import converters, types

from spade_logic.checking.findings import Finding, Fix, Related, with_missing_args_together
from spade_logic.checking.subject import CollectionSubject
from spade_logic.codes.renaming import moved_bindings
from spade_logic.codes.sharing import Links
from spade_logic.documents.edits import Rewrite
from spade_logic.documents.source import Source
from spade_logic.fixing.guard import vetted
from spade_logic.lsp.pages import Page
from spade_logic.lsp.session import Checked, Session
from spade_logic.support.errors import InputError, Place
from spade_logic.support.resources import shown_path
from spade_logic.support.text import Edit, printable

_ERROR, _WARNING = types.DiagnosticSeverity.Error.value, types.DiagnosticSeverity.Warning.value
_CONVERTER = converters.get_converter()


class Presenter:
    """Presents the findings of one check to the editor."""

    def __init__(self, session: Session, checked: Checked) -> None:
        self._session = session
        self._checked = checked
        self._page = checked.page
        self._pages = {self._page.source.path: self._page}

    def diagnostics(self) -> list[dict[str, Any]]:
        verdict = self._checked.verdict
        findings = with_missing_args_together(verdict.hinted_findings)
        if isinstance(verdict.subject, CollectionSubject):  # Each manifest shows only its own.
            findings = [each for each in findings if each.place.path == self._page.source.path]
        return list(map(self._diagnostic, findings))

    def quick_fixes(self, asked: types.Range) -> Iterator[types.CodeAction]:
        subject, links = self._checked.subject, Links()
        if subject is None:
            return
        for fix, findings in _passing_fixes(
            self._checked, asked.start.line + 1, asked.end.line + 1
        ):
            try:
                moved = moved_bindings(subject.pipeline, subject.lockfile, dict(fix.renames), links)
            except InputError:  # The fix renames a code whose binding cannot move with it.
                continue
            rewrites = Rewrite.of(subject.source, fix.edits), *moved
            diagnostics = map(self._diagnostic, findings)
            yield types.CodeAction(
                title=printable(fix.title),
                kind=types.CodeActionKind.QuickFix,
                diagnostics=[_CONVERTER.structure(each, types.Diagnostic) for each in diagnostics],
                is_preferred=fix.safe,
                edit=self._session.workspace_edit(rewrites, self._page),
            )

    def _diagnostic(self, finding: Finding) -> dict[str, Any]:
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
            source = self._session.unsaved(path) or Source.read_regular(path)
        except InputError:
            source = Source(path, b"")
        return self._session.page_of(source, self._page)


@functools.lru_cache(maxsize=1)  # Editors ask again at each move of the cursor.
def _passing_fixes(checked: Checked, first: int, last: int) -> list[tuple[Fix, list[Finding]]]:
    """Each fix on these lines that passes the guard, with the findings that offer it."""
    near = checked.verdict.findings_on_lines(first, last)
    mask = checked.page.source.mask
    by_edits: dict[tuple[Edit, ...], tuple[Fix, list[Finding]]] = {}
    for finding in with_missing_args_together(vetted(checked.verdict, near)):
        for fix in finding.fixes:
            if not any(mask.covers(at, end + 1) for at, end, _ in fix.edits):
                by_edits.setdefault(fix.edits, (fix, []))[1].append(finding)
    return list(by_edits.values())
