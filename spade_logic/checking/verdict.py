"""The outcome of checking one file or collection.

A `Hit` is a row that a rule derived. Messages and places take time to work out, so a hit becomes a
`Finding` only when a report asks for one.
"""

import contextlib
from collections.abc import Sequence
from functools import cached_property

from spade_logic.catalog.catalog import ManifestError
from spade_logic.checking.findings import LOAD_ERROR, Finding
from spade_logic.checking.hits import Hit, hits_of, unhidden
from spade_logic.checking.loading import WriteError
from spade_logic.checking.subject import PipelineSubject, Subject
from spade_logic.documents.events import RESOLVE_CONFLICT
from spade_logic.documents.lockfile import LockfileError
from spade_logic.documents.source import Source
from spade_logic.support.errors import LimitError, Place, SpadeLogicError
from spade_logic.support.text import quote


class Verdict:
    """The result of one check. `judge` makes it, or `unreadable` if the file does not load."""

    def __init__(self, path: str, source: Source | None) -> None:
        self.path = path
        self.source = source
        self.subject: Subject | None = None
        self.failure: SpadeLogicError | None = None
        self.every_hit: Sequence[Hit] = ()
        self.hits: Sequence[Hit] = ()
        """What the rules find, less what other findings hide and what comments silence."""
        self.notices: list[Finding] = []
        """The findings that come from no rule: those about options, comments and rule files."""
        self.wrote: str | None = None
        """The lockfile, if this check wrote it."""
        self.notes: list[str] = []
        """Advice on the new bindings in that lockfile."""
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
            return [(_load_error(self.failure, self.path), None)]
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


def _load_error(failure: SpadeLogicError, checked: str) -> Finding:
    """A failure to load, in Spade's words. It may lie in another file than the `checked` one."""
    place = failure.place or Place(checked)
    path, readable, hints = place.path, failure.reason, []
    if isinstance(failure, LockfileError):
        cause, hints = failure.by_line, [start_afresh(path)]
        if RESOLVE_CONFLICT in failure.reason:
            import shlex

            command = shlex.join(["spade-logic", "lock", checked])
            readable = "the lockfile has a merge conflict"
            hints = [f"keep the UUIDs of both sides with: {command}"]
            cause = f"{readable}; {hints[0]}"
        message = f"invalid lockfile: parsing {path}: {cause}"
    elif isinstance(failure, ManifestError):
        message = readable = f"loading manifest for {quote(failure.type_name)}: {failure}"
    elif isinstance(failure, WriteError | LimitError):
        message = f"{path}: {failure.reason}"
    else:
        message = f"{'loading pipeline: ' if path == checked else ''}{failure}"
    return Finding(LOAD_ERROR, "error", message, readable, place, None, tuple(hints))


def start_afresh(lockfile: str) -> str:
    return f"To regenerate the lockfile from scratch, delete {lockfile}."
