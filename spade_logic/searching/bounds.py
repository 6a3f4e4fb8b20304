"""How far a search goes."""

from typing import NamedTuple

from spade_logic.support.errors import UsageError
from spade_logic.support.text import counted

MOST_BLOCKS = 20
MOST_REFERENCES = 8


class Bounds(NamedTuple):
    blocks: int = 6
    references: int = 2
    """In each block."""
    types: tuple[str, ...] = ()
    """Shell patterns for the block types; none means all."""

    def check(self) -> None:
        limits = (
            (self.blocks, MOST_BLOCKS, "blocks"),
            (self.references, MOST_REFERENCES, "references"),
        )
        for bound, most, what in limits:
            if not 0 <= bound <= most:
                raise UsageError(f"a search takes from 0 to {most} {what}, not {bound}")

    def in_words(self, types: int) -> str:
        return (
            f"up to {counted(self.blocks, 'block')} of {counted(types, 'type')}, "
            f"each with up to {counted(self.references, 'reference')}"
        )


class Effort(NamedTuple):
    bounds: Bounds = Bounds()
    seconds: float = 120
    """For each search."""
    label: str = ""
    """With one, a terminal shows how far the search has got."""
