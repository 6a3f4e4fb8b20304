"""The bounds of a search, and how it can end without a witness."""

from typing import NamedTuple

from spade_logic.support.errors import LimitError, UsageError
from spade_logic.support.text import counted

MOST_BLOCKS = 20
MOST_REFERENCES = 8
DEFAULT_SECONDS = 120


class Bounds(NamedTuple):
    blocks: int = 6
    references: int = 2
    """In each block."""
    types: tuple[str, ...] = ()
    """Shell patterns for the block types; none means all."""

    def check(self) -> None:
        limits = (self.blocks, MOST_BLOCKS, "blocks"), (self.references, MOST_REFERENCES, "references")
        for bound, most, what in limits:
            if not 0 <= bound <= most:
                raise UsageError(f"a search takes from 0 to {most} {what}, not {bound}")

    def in_words(self, types: int) -> str:
        return (
            f"up to {counted(self.blocks, 'block')} of {counted(types, 'type')}, "
            f"each with up to {counted(self.references, 'reference')}"
        )


class UndecidedError(LimitError):
    """A search ran out of time, or its answer depends on something that it does not try."""
