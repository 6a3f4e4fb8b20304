"""The outcome of checking one file. Words and places are only worked out when asked for."""

from functools import cached_property

from spade_logic.catalog.catalog import ManifestError
from spade_logic.checking.findings import LOAD_ERROR, Finding
from spade_logic.checking.hits import Hit, batch_keys, hits_of
from spade_logic.checking.loading import WriteError
from spade_logic.checking.subject import PipelineSubject, Subject
from spade_logic.checking.templates import fill
from spade_logic.datalog.language.values import Row
from spade_logic.documents.lockfile import LockfileError
from spade_logic.documents.source import Source
from spade_logic.rulebook import interface
from spade_logic.support.errors import LimitError, Place, SpadeLogicError
from spade_logic.support.text import quote

_CONFLICT = "the lockfile has a merge conflict"


class Verdict:
    def __init__(self, path: str, source: Source | None = None) -> None:
        self.path = path
        self.source = source
        self.subject: Subject | None = None
        self.failure: SpadeLogicError | None = None
        self.wrote: str | None = None
        """The lockfile, if this check wrote it."""
        self.notes: list[str] = []
        """Advice on what it wrote."""
        self.fixed = 0
        self.notices: list[Finding] = []
        self.hits: list[Hit] = []
        """What the rules find, less what other findings hide and what comments silence."""
        self._every_hit: list[Hit] = []

    def evaluate(self, subject: Subject) -> "Verdict":
        self.subject = subject
        self.hits = self._every_hit = list(hits_of(subject))
        if self.hits:
            hidden = set(subject.project.with_selection(subject.model).rows(interface.HIDDEN))
            self.hits = [hit for hit in self.hits if hit.key not in hidden]
        if (
            isinstance(subject, PipelineSubject)
            and not subject.project.only_spade
            and subject.source.mentions("spade-logic:")
        ):
            from spade_logic.checking.suppressions import suppress

            self.hits, unused = suppress(self.hits, subject)
            self.notices += unused
        return self

    @property
    def strict(self) -> bool:
        return self.subject is not None and self.subject.project.options.strict

    def fails(self, level: str) -> bool:
        return level == "error" or self.strict

    @property
    def valid(self) -> bool:
        levels = {hit.rule.level for hit in self.hits} | {each.level for each in self.notices}
        return self.failure is None and not any(map(self.fails, levels))

    @property
    def exit_code(self) -> int:
        return self.failure.exit_code if self.failure else int(not self.valid)

    def spade_output(self) -> tuple[list[str], list[str]]:
        """What Spade prints for these findings: the batch, and the lines that stand alone."""
        if self.failure:
            return [], self._failure_lines(self.failure)
        subject = self.subject
        if subject is None or not any("spade" in hit.rule.groups for hit in self.hits):
            return [], []
        by_key: dict[Row, list[Hit]] = {}
        for hit in self._every_hit:
            by_key.setdefault(hit.key, []).append(hit)
        batch, alone = [], []
        for key in batch_keys(subject):
            for hit in by_key.get(key, [])[:1]:
                message = hit.message(subject, exact=True)
                if hit.form.alone:
                    values = {**hit.rows[0], "message": message, "place": str(hit.place(subject))}
                    alone += fill(hit.form.alone, [values], hit.form.columns, subject).split("\n")
                else:
                    batch.append(message)
        return batch, alone

    @cached_property
    def _way_out(self) -> str | None:
        """What to do, if the failure is a merge conflict in the lockfile."""
        if not isinstance(self.failure, LockfileError) or self.failure.place is None:
            return None
        from spade_logic.checking.lost_uuids import way_out_of_conflict

        return way_out_of_conflict(self.failure.place.path, self.path)

    def _failure_lines(self, failure: SpadeLogicError) -> list[str]:
        path = failure.place.path if failure.place else self.path
        if isinstance(failure, LockfileError):
            cause = f"{_CONFLICT}; {self._way_out}" if self._way_out else failure.by_line
            return [
                f"invalid lockfile: parsing {path}: {cause}",
                f"To regenerate the lockfile from scratch, delete {path}.",
            ]
        if isinstance(failure, ManifestError):
            return [f"Error: loading manifest for {quote(failure.type_name)}: {failure}"]
        if isinstance(failure, WriteError | LimitError):
            return [f"Error: {path}: {failure.reason}"]
        return [f"Error: {'loading pipeline: ' if path == self.path else ''}{failure}"]

    @cached_property
    def _placed(self) -> list[tuple[Finding, Hit | None]]:
        placed: list[tuple[Finding, Hit | None]] = [(each, None) for each in self.notices]
        if self.failure:
            first, *rest = self._failure_lines(self.failure)
            message, place = first.removeprefix("Error: "), self.failure.place or Place(self.path)
            readable = message if isinstance(self.failure, ManifestError) else self.failure.reason
            if self._way_out:
                readable, rest = _CONFLICT, [self._way_out]
            return [(Finding(LOAD_ERROR, "error", message, readable, place, None, (*rest,)), None)]
        subject = self.subject
        assert subject is not None
        for hit in self.hits:
            block = hit.block(subject)
            messages = hit.message(subject, exact=True), hit.message(subject, exact=False)
            finding = Finding(hit.rule.name, hit.rule.level, *messages, hit.place(subject))
            placed.append((finding._replace(block=block[1]) if block else finding, hit))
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
        if self.subject is None or self.failure or not self.hits:
            return self.bare_findings
        from spade_logic.checking.advice import Adviser

        adviser = Adviser(self.subject)
        try:
            return [adviser.advise(each, hit) if hit else each for each, hit in self._placed]
        except LimitError:
            return self.bare_findings  # The verdict stands without its hints.
