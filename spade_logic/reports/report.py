"""What every format provides."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

from spade_logic.checking.verdict import Verdict
from spade_logic.support.text import counted

FORMATS = ("spade", "full", "concise", "json", "sarif", "github")


class Rendered(NamedTuple):
    """One file's part of the output. It is plain data, as it may come from a worker process."""

    out: str = ""
    err: str = ""
    data: Any = None


class Report(ABC):
    """`several` says that the run covers more than one file."""

    def __init__(self, several: bool, colour: bool = False) -> None:
        self.several = several
        self.colour = colour

    @abstractmethod
    def render(self, verdict: Verdict) -> Rendered: ...

    def finish(self, data: Sequence[Any], invalid: int) -> Rendered:
        """The end of the output, given each file's `data`."""
        tally = f"{counted(len(data), 'pipeline')} checked: {invalid:,} invalid.\n"
        return Rendered(err=tally if self.several and invalid else "")


def open_report(name: str, several: bool, colour: bool) -> Report:
    if name == "spade":
        from spade_logic.reports.batch import BatchReport

        return BatchReport(several)
    if name == "full":
        from spade_logic.reports.full import FullReport

        return FullReport(several, colour)
    if name == "sarif":
        from spade_logic.reports.sarif import SarifReport

        return SarifReport(several)
    from spade_logic.reports import plain

    if name == "json":
        return plain.JsonReport(several)
    return plain.GithubReport(several) if name == "github" else plain.ConciseReport(several)
