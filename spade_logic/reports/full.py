"""Findings for a person at a terminal: the message, the source, and what to do."""

from spade_logic.checking.findings import Finding, with_missing_args_together
from spade_logic.checking.subject import PipelineSubject
from spade_logic.checking.verdict import Verdict
from spade_logic.documents.source import Source
from spade_logic.reports.report import Rendered, Report, as_text, heading, offered, outcome
from spade_logic.support.errors import InputError, Place
from spade_logic.support.text import counted, printable, width

_STYLES = {"error": "1;31", "warning": "1;33", "frame": "1;34", "hint": "1;36", "bold": "1"}


class FullReport(Report):
    def render(self, verdict: Verdict) -> Rendered:
        findings = with_missing_args_together(offered(verdict))
        page = _Page(verdict, self.colour)
        lines = [line for finding in findings for line in page.finding(finding)]
        errors = sum(verdict.fails(finding.level) for finding in findings)
        if errors and not verdict.failure:
            named = f"{verdict.path}: " if self.several else ""
            lines.append(printable(named + heading(verdict, errors).rstrip(":") + "."))
        safe = sum(any(fix.safe for fix in finding.fixes) for finding in findings)
        guesses = sum(bool(finding.fixes) for finding in findings) - safe
        if safe:
            lines.append(f"--fix can mend {counted(safe, 'finding')}.")
        if guesses:
            lines.append(f"--fix --unsafe-fixes can guess at {counted(guesses, 'finding')}.")
        return Rendered(as_text(outcome(verdict, self.several)), "".join(f"{s}\n" for s in lines))


class _Page:
    def __init__(self, verdict: Verdict, colour: bool) -> None:
        self._subject = verdict.subject
        self._colour = colour
        known = [verdict.source, *(verdict.subject.sources() if verdict.subject else ())]
        self._sources: dict[str, Source] = {source.path: source for source in known if source}

    def finding(self, finding: Finding) -> list[str]:
        title = self._paint(f"{finding.level}[{finding.rule}]", finding.level)
        lines = [f"{title}: {self._paint(finding.readable, 'bold')}"]
        label = self._label(finding)
        margin = len(str(max([finding.line, *(each.place.line for each in finding.related)])))
        lines += self._snippet(finding.place, label, finding.level, margin)
        for each in finding.related:
            lines += self._snippet(each.place, each.message, "frame", margin)
        for hint in finding.hints:
            lines.append(f"{'':{margin}} {self._paint('= hint:', 'hint')} {printable(hint)}")
        return [*lines, ""]

    def _label(self, finding: Finding) -> str:
        is_pipeline = isinstance(self._subject, PipelineSubject)
        named = finding.block and finding.block[0] == "@" and finding.block not in finding.readable
        return f"in {finding.block}" if is_pipeline and named else ""

    def _snippet(self, place: Place, label: str, style: str, margin: int) -> list[str]:
        bar = self._paint("|", "frame")
        lines = [f"{'':{margin}}{self._paint('-->', 'frame')} {printable(str(place))}"]
        source = self._source(place.path)
        if not source.data or place.line > len(source.line_starts):
            return lines + ([f"{'':{margin}} {bar} {printable(label)}"] if label else [])
        text, carets = underlined(source.starred_line(place.line), place)
        lines.append(f"{self._paint(f'{place.line:>{margin}}', 'frame')} {bar} {text}")
        return [*lines, f"{'':{margin}} {bar} {self._paint(f'{carets} {label}'.rstrip(), style)}"]

    def _source(self, path: str) -> Source:
        if path not in self._sources:
            try:
                self._sources[path] = Source.read_regular(path)
            except InputError:
                self._sources[path] = Source(path, b"")
        return self._sources[path]

    def _paint(self, text: str, style: str) -> str:
        text = printable(text)
        return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if self._colour else text


_CONTEXT = 60
_LONGEST_UNDERLINE = 80


def underlined(line: str, place: Place) -> tuple[str, str]:
    """The line as it is safe to print, and the carets to print below it."""
    start = place.column - 1
    end = place.end_column - 1 if place.end_line == place.line else len(line)
    end = min(max(end, start + 1), start + _LONGEST_UNDERLINE)
    before = line[:start] if start <= 2 * _CONTEXT else "..." + line[start - _CONTEXT : start]
    after = line[end : end + _CONTEXT] + ("..." if len(line) > end + _CONTEXT else "")
    before, marked, after = (
        printable(part.replace("\t", "    ")) for part in (before, line[start:end], after)
    )
    return before + marked + after, " " * width(before) + "^" * max(1, width(marked))
