"""Edits to spans of a text, and where the text around them ends up."""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from spade_logic.documents.source import Source
from spade_logic.support.text import Edit, spliced


class Splice:
    """Edits that do not overlap, made at once. Insertions at one offset keep their order."""

    def __init__(self, edits: Iterable[Edit]) -> None:
        self.edits = sorted(edits, key=lambda edit: edit[:2])
        self._ends = [edit.end for edit in self.edits]
        growth = (len(text) - (end - start) for start, end, text in self.edits)
        self._growth = list(accumulate(growth, initial=0))

    def on(self, text: str) -> str:
        return spliced(text, self.edits)

    def applied(self, source: Source) -> Source:
        """The edited file, in its own encoding."""
        return Source(source.path, source.encode(self.on(source.text)))

    def moved(self, offset: int) -> int:
        """The new offset of the character that was at `offset`."""
        return offset + self._growth[bisect_right(self._ends, offset)]

    def written(self, edit: Edit) -> tuple[int, int]:
        """The span that an edit's text has in the result."""
        end = self.moved(edit.end)
        return end - len(edit.text), end


class Rewrite(NamedTuple):
    """A file's content before and after some rounds of edits."""

    before: Source
    after: Source
    splices: tuple[Splice, ...] = ()

    @classmethod
    def of(cls, source: Source, edits: Iterable[Edit] = ()) -> "Rewrite":
        return cls(source, source).then(Splice(edits))

    def then(self, splice: Splice) -> "Rewrite":
        if not splice.edits:
            return self
        return Rewrite(self.before, splice.applied(self.after), (*self.splices, splice))

    @property
    def changes(self) -> bool:
        return self.before.data != self.after.data
