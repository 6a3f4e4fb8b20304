"""What a check reports."""

from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from spade_logic.support.errors import Place
from spade_logic.support.text import Edit

LOAD_ERROR = "load-error"
UNLOCKED_CODE = "unlocked-code"
UNUSED_SUPPRESSION = "unused-suppression"
UNKNOWN_NAME = "unknown-name"
# These are about reading files and applying options, not about the pipeline, so no rule has them.
NOTICES = {
    LOAD_ERROR: "A file cannot be read, or is not shaped like a pipeline, lockfile or manifest.",
    UNLOCKED_CODE: "With --locked, every short code already has a binding in the lockfile.",
    UNUSED_SUPPRESSION: "Each rule in an ignore comment exists, and has a finding to silence.",
    UNKNOWN_NAME: "Each fact in your rule files names a known block type, arg, port or form.",
}


class Fix(NamedTuple):
    title: str
    safe: bool
    """Whether it keeps the pipeline's meaning. Otherwise it is a guess."""
    edits: tuple[Edit, ...]
    renames: tuple[tuple[str, str], ...] = ()
    """Old and new short codes. Their bindings in the lockfile move too."""
    paths: tuple[tuple[str | int, ...], ...] = ()
    """The keys and items that it writes, which no other fix may write at the same time."""
    reveals: bool = False
    """Whether it renames a key or a block's type, which may uncover faults that were there."""


class Related(NamedTuple):
    message: str
    place: Place


class Finding(NamedTuple):
    rule: str
    level: str
    message: str
    """For Spade's rules, Spade's own words."""
    readable: str
    """The message with blocks under their short codes."""
    place: Place
    block: str | None = None
    hints: tuple[str, ...] = ()
    related: tuple[Related, ...] = ()
    fixes: tuple[Fix, ...] = ()

    @property
    def line(self) -> int:
        return self.place.line

    @property
    def column(self) -> int:
        return self.place.column


def with_missing_args_together(findings: Iterable[Finding]) -> list[Finding]:
    """Merge each block's missing-arg findings into one, for the formats that people read."""
    together: list[Finding] = []
    for (rule, *_), run in groupby(
        findings, lambda finding: (finding.rule, finding.place, finding.block)
    ):
        same = list(run)
        together += [_as_one(same)] if rule == "missing-arg" and len(same) > 1 else same
    return together


def _as_one(missing: list[Finding]) -> Finding:
    """One finding for all the args. Each has one line of hints, and shared hints follow once."""
    start = missing[0].readable.partition(' "')[0]
    names = ", ".join(each.readable.removeprefix(f"{start} ") for each in missing)
    uses = Counter(hint for each in missing for hint in each.hints)
    own = ("; ".join(hint for hint in each.hints if uses[hint] == 1) for each in missing)
    return missing[0]._replace(
        readable=f"{start}s {names}",
        hints=(*filter(None, own), *(hint for hint in uses if uses[hint] > 1)),
        related=tuple(dict.fromkeys(place for each in missing for place in each.related)),
        fixes=tuple(dict.fromkeys(fix for each in missing for fix in each.fixes)),
    )
