"""What the output formats of `check` share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

from spade_logic.checking.findings import Finding
from spade_logic.checking.verdict import Verdict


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
