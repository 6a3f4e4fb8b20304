"""The outcome of checking one file or collection.

A rule's `Form` says how its rows read. A `Hit` is such a row, and costs nothing more. It becomes a
`Finding`, with words and a place, only when a report asks for that.
"""

import contextlib
from collections.abc import Sequence
from functools import cached_property

from spade_logic.checking.findings import Finding
from spade_logic.checking.hits import Hit, hits_of, unhidden
from spade_logic.checking.subject import PipelineSubject, Subject
from spade_logic.documents.source import Source
from spade_logic.support.errors import LimitError, SpadeLogicError


class Verdict:
    """`judge` makes one for a subject, and `unreadable` for a file that does not load."""

    def __init__(self, path: str, source: Source | None) -> None:
        self.path = path
        self.source = source
        self.subject: Subject | None = None
        self.failure: SpadeLogicError | None = None
        self.every_hit: Sequence[Hit] = ()
        self.hits: Sequence[Hit] = ()
        """What the rules find, less what other findings hide and what comments silence."""
        self.notices: list[Finding] = []
        """The findings that are about options, comments and rule files, and so of no rule."""
        self.wrote: str | None = None
        """The lockfile, if this check wrote it."""
        self.notes: list[str] = []
        """Advice on what it wrote."""
        self.fixed = 0
        self.guesses: list[str] = []
        """The place of each guess among those fixes, and what it changed."""

    def fails(self, level: str) -> bool:
        return level == "error" or bool(self.subject and self.subject.project.options.strict)

    @property
    def valid(self) -> bool:
        failing = any(self.fails(hit.rule.level) for hit in self.hits)
        return not (self.failure or failing or any(self.fails(n.level) for n in self.notices))

    @property
    def exit_code(self) -> int:
        return self.failure.exit_code if self.failure else int(not self.valid)

    @cached_property
    def _placed(self) -> list[tuple[Finding, Hit | None]]:
        if self.failure:
            from spade_logic.checking.load_errors import load_error

            return [(load_error(self.failure, self.path), None)]
        subject = self.subject
        assert subject is not None
        placed: list[tuple[Finding, Hit | None]] = [(each, None) for each in self.notices]
        placed += [(hit.finding(subject), hit) for hit in self.hits]
        return sorted(placed, key=lambda p: (p[0].place.path != self.path, p[0].place[:3]))

    @property
    def bare_findings(self) -> list[Finding]:
        """In file order, without hints or fixes."""
        return [finding for finding, _ in self._placed]

    @property
    def placed_hits(self) -> list[tuple[Finding, Hit]]:
        return [(finding, hit) for finding, hit in self._placed if hit]

    @cached_property
    def findings(self) -> list[Finding]:
        """In file order, with hints, related places and fixes."""
        return self._advised(self._placed, fixes=True)

    @cached_property
    def hinted_findings(self) -> list[Finding]:
        """The same without fixes, which cost several times what hints do."""
        return self._advised(self._placed, fixes=False)

    def findings_on_lines(self, first: int, last: int) -> list[Finding]:
        near = [p for p in self._placed if p[0].line <= last and p[0].place.end_line >= first]
        return self._advised(near, fixes=True)

    def _advised(self, placed: Sequence[tuple[Finding, Hit | None]], fixes: bool) -> list[Finding]:
        if self.subject and any(hit for _, hit in placed):
            from spade_logic.checking.advice import Adviser

            adviser = Adviser(self.subject, fixes)
            with contextlib.suppress(LimitError):  # The verdict stands without its hints.
                return [adviser.advise(each, hit) if hit else each for each, hit in placed]
        return [finding for finding, _ in placed]


def judge(subject: Subject) -> Verdict:
    source = subject.source if isinstance(subject, PipelineSubject) else None
    verdict = Verdict(subject.path, source)
    verdict.subject = subject
    verdict.every_hit = hits_of(subject)
    verdict.hits = hits = unhidden(verdict.every_hit, subject)
    if not isinstance(subject, PipelineSubject) or subject.project.only_spade:
        return verdict
    if subject.source.mentions("spade-logic:"):
        from spade_logic.checking.suppressions import suppress

        verdict.hits, verdict.notices = suppress(hits, subject)
    if subject.project.book.users_facts:
        from spade_logic.checking.fact_names import misnamed_facts

        verdict.notices += misnamed_facts(subject.project)
    return verdict


def unreadable(path: str, failure: SpadeLogicError | None, source: Source | None = None) -> Verdict:
    verdict = Verdict(path, source)
    verdict.failure = failure
    return verdict
