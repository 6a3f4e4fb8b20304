"""All that a user can see of one pipeline or collection, as lines that are the same anywhere."""

import os
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from spade_logic.checking.findings import Finding
from spade_logic.checking.subject import PipelineSubject, Subject
from spade_logic.checking.templates import shown
from spade_logic.checking.verdict import judge
from spade_logic.datalog.language.syntax import show_expression
from spade_logic.datalog.language.values import Row, in_order
from spade_logic.documents import uuids
from spade_logic.documents.source import Source
from spade_logic.reports.report import spade_lines
from spade_logic.rulebook import interface
from spade_logic.support.errors import Place
from spade_logic.support.text import Edit, printable, shorten

Seen = tuple[str, str]
"""A topic, such as a rule or a public relation, and a text about it."""
_LONGEST_QUOTE = 32


class Observation:
    """Checks a subject, and may raise LimitError. Line numbers leave out `skipped_lines`."""

    def __init__(self, subject: Subject, skipped_lines: int = 0) -> None:
        self.subject = subject
        self.verdict = judge(subject)
        self._skipped_lines = skipped_lines
        self._source = subject.source if isinstance(subject, PipelineSubject) else None

    def everything(self, relations: Iterable[str]) -> set[Seen]:
        """The findings, Spade's output, the lockfile, and the rows of these relations."""
        seen = {(each.rule, "\n".join(self._lines(each))) for each in self.verdict.findings}
        seen.add(("Spade's output", "\n".join(self.spade_lines())))
        seen.add(("the lockfile", self.lockfile_line()))
        for name in relations:
            rows = (
                tuple(shown(self.subject, v) for v in row) for row in self.subject.model.rows(name)
            )
            seen |= {(name, f"{name}({row_text(row)})") for row in rows}
        return seen

    def finding_lines(self, rules: Collection[str]) -> list[str]:
        """Each finding of these rules, with its hints, related places and fixes beneath it."""
        if not any(each.rule in rules for each in self.verdict.bare_findings):
            return []
        found = (each for each in self.verdict.findings if each.rule in rules)
        return [line for finding in found for line in self._lines(finding)]

    def spade_lines(self) -> list[str]:
        """What Spade prints. As there, each error in its list starts with a dash."""
        batch, alone = spade_lines(self.verdict)
        lines = [*(f"- {line}" for line in batch), *alone]
        return [f"spade: {self._portable(line)}" for line in lines] or ["spade: valid"]

    def lockfile_line(self) -> str:
        subject = self.subject
        if not isinstance(subject, PipelineSubject) or not subject.unbound:
            return ""
        withheld = subject.model.rows(interface.WITHHOLDS_LOCKFILE)
        return f"lockfile: {'withheld' if withheld else 'written'}"

    def _lines(self, finding: Finding) -> Iterator[str]:
        yield f"{finding.level}[{finding.rule}] at {self._place(finding.place)}"
        yield f"  {self._portable(finding.readable)}"
        yield from (f"  hint: {self._portable(hint)}" for hint in finding.hints)
        for related in finding.related:
            yield f"  see {self._place(related.place)}: {self._portable(related.message)}"
        for fix in finding.fixes:
            yield f"  {'fix' if fix.safe else 'guess'}: {'; '.join(map(self._edit, fix.edits))}"

    def _edit(self, edit: Edit) -> str:
        assert self._source is not None
        place, text = self._source.span(edit.start, edit.end), printable(edit.text)
        if edit.start == edit.end:
            return f"insert `{text}` at {self._place(place)}"
        return f"{self._place(place)} becomes `{text}`" if text else f"delete {self._place(place)}"

    def _place(self, place: Place) -> str:
        """A place as text. A manifest gets no line number, since lines move as types are added."""
        own = next((each for each in self.subject.sources() if each.path == place.path), None)
        name = "" if self._source and own is self._source else os.path.basename(place.path)
        if own is None and self._source:
            manifests = self.subject.project.catalog.everything.values()
            source = next((m.source for m in manifests if m.source.path == place.path), None)
            return f"{name} {self._quoted(source, place)}".strip()
        line = place.line - (0 if name else self._skipped_lines)
        where = f"{line}:{place.column}" if line > 0 else "the top"
        return f"{name} {where} {self._quoted(own, place)}".strip()

    def _quoted(self, source: Source | None, place: Place) -> str:
        if source is None or place.line > len(source.line_starts):
            return ""
        end = place.end_column - 1 if place.end_line == place.line else None
        marked = source.starred_line(place.line)[place.column - 1 : end]
        return f"`{printable(shorten(marked, _LONGEST_QUOTE))}`" if marked else ""

    @cached_property
    def _stand_ins(self) -> dict[str, str]:
        """The short code to print for each UUID that is not in the lockfile, and so would vary."""
        unbound = self.subject.unbound if isinstance(self.subject, PipelineSubject) else ()
        return {uuids.provisional(code): f"<{code}>" for code in unbound}

    def _portable(self, text: str) -> str:
        return printable(uuids.CANONICAL.sub(lambda m: self._stand_ins.get(m[0], m[0]), text))


def row_text(row: Row) -> str:
    return ", ".join(map(show_expression, row))


def row_lines(rows: Iterable[Row]) -> list[str]:
    """A goal's answers as lines. A goal without variables has the one row "yes", or none."""
    return [row_text(row) or "yes" for row in in_order(rows)]
