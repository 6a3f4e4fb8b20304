"""How far a search goes."""

from fnmatch import fnmatchcase
from typing import NamedTuple

from spade_logic.checking.project import Project
from spade_logic.support.errors import UsageError
from spade_logic.support.nearest import did_you_mean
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

    def chosen_types(self, project: Project) -> list[str]:
        known = project.catalog.everything
        for pattern in self.types:
            if not any(fnmatchcase(name, pattern) for name in known):
                advice = did_you_mean(pattern, known) or "; write a pattern such as 'gdal.*'"
                raise UsageError(f"no block type matches {pattern}{advice}")
        if not known:
            raise UsageError("there are no block types to make pipelines of")
        return [name for name in known if any(fnmatchcase(name, p) for p in self.types or ["*"])]

    def in_words(self, project: Project) -> str:
        types = len(self.chosen_types(project))
        return (
            f"up to {counted(self.blocks, 'block')} of {counted(types, 'type')}, "
            f"each with up to {counted(self.references, 'reference')}"
        )


class Effort(NamedTuple):
    """The bounds of a search, with its time limit."""

    bounds: Bounds = Bounds()
    seconds: float = 120
    """For each search."""
    label: str = ""
    """The label of the progress line on a terminal. Without one, no progress is shown."""
