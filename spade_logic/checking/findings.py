"""What a check reports."""

from typing import NamedTuple

from spade_logic.documents.edits import Edit
from spade_logic.support.errors import Place

LOAD_ERROR = "load-error"
UNLOCKED_CODE = "unlocked-code"
UNUSED_SUPPRESSION = "unused-suppression"
# These are about reading files and applying options, not about the pipeline, so no rule has them.
NOTICES = {
    LOAD_ERROR: "A file cannot be read, or is not shaped like a pipeline, lockfile or manifest.",
    UNLOCKED_CODE: "With --locked, every short code already has a binding in the lockfile.",
    UNUSED_SUPPRESSION: "Each rule in an ignore comment exists, and has a finding to silence.",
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
    """Whether it renames a key or a block's type, so that the rules get to read more."""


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
