"""The base of the output formats of `check`, and Spade's own layout, whose lines they share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from spade_logic.checking.findings import Finding
from spade_logic.checking.hits import in_spades_order
from spade_logic.checking.subject import PipelineSubject
from spade_logic.checking.templates import fill
from spade_logic.checking.verdict import Verdict, start_afresh
from spade_logic.documents.lockfile import LockfileError
from spade_logic.support.text import counted, printable, quote


class Rendered(NamedTuple):
    """One file's part of the output. It is plain data, as it may come from a worker process."""

    out: str = ""
    err: str = ""
    data: Any = None


class Outcome(NamedTuple):
    rendered: Rendered
    exit_code: int


class Report(ABC):
    """An output format. `several` says that the run covers more than one file."""

    def __init__(self, several: bool, colour: bool = False) -> None:
        self.several = several
        self.colour = colour

    @abstractmethod
    def render(self, verdict: Verdict) -> Rendered: ...

    def outcome(self, verdict: Verdict) -> Outcome:
        return Outcome(self.render(verdict), verdict.exit_code)

    def finish(self, data: Sequence[Any], tally: str) -> Rendered:
        """The end of the output, given each file's `data` and a line that counts the failures."""
        return Rendered(err=tally)


# Trying the fixes takes as long as the check. Past this size, only --fix, --diff and editors do it.
_MOST_BYTES = 100_000


def offered(verdict: Verdict) -> list[Finding]:
    """The verdict's findings, without the fixes that fail when they are tried."""
    findings, source = verdict.findings, verdict.source
    if not source or len(source.data) > _MOST_BYTES or not any(each.fixes for each in findings):
        return findings
    from spade_logic.fixing.guard import vetted

    return vetted(verdict, findings)


def as_text(lines: Iterable[str]) -> str:
    return "".join([printable(line) + "\n" for line in lines])


def one_line(finding: Finding) -> str:
    return f"{finding.place}: {finding.level}: {finding.readable} [{finding.rule}]"


def changes(verdict: Verdict) -> list[str]:
    """The lines that say which files the check fixed or wrote."""
    fixed = (
        [f"Fixed {counted(verdict.fixed, 'finding')} in {verdict.path}"] if verdict.fixed else []
    )
    fixed += [f"Guessed at {guess}" for guess in verdict.guesses]
    return fixed + ([f"Wrote {verdict.wrote}", *verdict.notes] if verdict.wrote else [])


def outcome(verdict: Verdict, several: bool) -> list[str]:
    """The lines for stdout."""
    subject = verdict.subject
    if not verdict.valid or subject is None:
        return changes(verdict)
    if isinstance(subject, PipelineSubject):
        success = f"Pipeline {quote(subject.pipeline.name)} is valid."
    else:
        success = f"Collection is valid. {len(subject.sources())} block(s) checked."
    return [*changes(verdict), f"{verdict.path}: {success}" if several else success]


def heading(verdict: Verdict, errors: int) -> str:
    is_collection = verdict.subject and not isinstance(verdict.subject, PipelineSubject)
    return (
        f"{'Collection' if is_collection else 'Pipeline'} validation failed with {errors} error(s):"
    )


def spade_lines(verdict: Verdict) -> tuple[list[str], list[str]]:
    """Spade's lines: the errors that it lists under one heading, and those it prints alone."""
    subject = verdict.subject
    if subject is None:
        return [], _failure_lines(verdict)
    batch: list[str] = []
    alone: list[str] = []
    if any("spade" in hit.rule.groups for hit in verdict.hits):
        for hit in in_spades_order(verdict.every_hit, subject):
            message = hit.message(subject, exact=True)
            if hit.form.alone:
                values = {**hit.rows[0], "message": message, "place": str(hit.place(subject))}
                alone += fill(hit.form.alone, [values], hit.form.columns, subject).split("\n")
            else:
                batch.append(message)
    return batch, alone


def _failure_lines(verdict: Verdict) -> list[str]:
    (finding,) = verdict.bare_findings
    if isinstance(verdict.failure, LockfileError):
        return [finding.message, start_afresh(finding.place.path)]
    return [f"Error: {finding.message}"]


class BatchReport(Report):
    def render(self, verdict: Verdict) -> Rendered:
        batch, alone = spade_lines(verdict)
        warnings = []
        if not batch and not alone:
            for finding in verdict.bare_findings:
                if verdict.fails(finding.level):
                    batch.append(f"{finding.place}: {finding.readable} [{finding.rule}]")
                else:
                    warnings.append(one_line(finding))
        lines = [heading(verdict, len(batch)), *(f"  - {line}" for line in batch)] if batch else []
        named = f"{verdict.path}: " if self.several else ""
        for part in lines, alone:
            part[:1] = [named + first for first in part[:1]]
        return Rendered(as_text(outcome(verdict, self.several)), as_text(lines + alone + warnings))
