"""A file, and the place of each value in it."""

from functools import cached_property
from typing import TYPE_CHECKING

from spade_logic.documents.source_text import Path, SourceText
from spade_logic.support.errors import InputError, Place
from spade_logic.support.text import quote, shorten

if TYPE_CHECKING:
    from spade_logic.documents.masking import Mask
    from spade_logic.documents.outline import Node
    from spade_logic.documents.value_offsets import ValueOffsets

__all__ = ["BLOCK_HEADER", "Path", "Source"]

BLOCK_HEADER = r"[|>][-+0-9]*([ \t]+#[^\r\n]*)"
"""The | or > of a block scalar, with the comment after it."""
# Blocks are outlined one by one as they are asked for. Only the latest are kept.
_MOST_BLOCK_OUTLINES = 256
# Once the blocks outlined add up to this many times the file's size, outline the whole file.
_MOST_REREADS = 2


class Source(SourceText):
    """A file. `offsets`, which reading a pipeline yields, make places quicker to find."""

    def __init__(self, path: str, data: bytes, offsets: "ValueOffsets | None" = None) -> None:
        super().__init__(path, data)
        self.offsets = offsets
        self._block_outlines: dict[int, Node] = {}
        self._outlined_in_parts = 0

    @cached_property
    def mask(self) -> "Mask":
        """What keeps the file's credentials out of anything that is shown of it."""
        from spade_logic.documents.masking import Mask

        return Mask(self.text)

    def quoted(self, value: str) -> str:
        """One of the file's values, fit for an error message."""
        return quote(shorten(self.mask.text(value)))

    def starred_line(self, number: int) -> str:
        start = self.line_starts[number - 1]
        return self.mask.starred(start, start + len(self.line(number)))

    @cached_property
    def outline(self) -> "Node":
        """The outline of the whole file. That is slow for a large one: prefer `outline_around`."""
        from spade_logic.documents.outline import read_outline

        return read_outline(self)

    def outline_around(self, path: Path) -> tuple["Node", Path]:
        """The smallest outline that holds the path, and the rest of the path from its root."""
        position = self.offsets.block_of(path) if self.offsets else 0
        if not self.offsets or not position or "outline" in vars(self):
            return self.outline, path
        outlines = self._block_outlines
        if position not in outlines:
            if self._outlined_in_parts > _MOST_REREADS * len(self.text):
                return self.outline, path
            from spade_logic.documents.outline import read_part

            if len(outlines) == _MOST_BLOCK_OUTLINES:
                del outlines[next(iter(outlines))]
            part = outlines[position] = read_part(self, self.offsets.extent(position))
            self._outlined_in_parts += part.end - part.start
        return outlines[position], path[2:]

    def block_starts(self) -> list[int]:
        """The offset of each item that is written under `blocks`."""
        if self.offsets and (starts := self.offsets.block_starts()):
            return starts
        listed = self.outline.entry("blocks")
        return [block.start for block in listed[1].children] if listed else []

    def node_at(self, path: Path) -> tuple["Node", "Node"] | None:
        """The key and value as written, wherever aliases and merges lead."""
        outline, rest = self.outline_around(path)
        return outline.definition(rest)

    def indent_of(self, mapping: "Node") -> str:
        """The spaces that line a new key up with those of a block mapping."""
        line, column = self.position(mapping.children[0].start)
        before = self.line(line)[: column - 1]
        return " " * (len(before) - len(before.lstrip(" -")))

    def place(self, path: Path, key: bool = False) -> Place:
        """Where the value, or its key, is written; failing that, the nearest thing above it.

        The path `("span", start, end)` names those characters.
        """
        span = self.offsets.span(self.text, path, key) if self.offsets else None
        if span:
            return self.span(*span)
        match path:
            case ("span", int(start), int(end)):
                return self.span(start, end)
        outline, rest = self.outline_around(path)
        node = outline.locate(rest, key)
        return self.span(node.start, node.end)

    def error(self, reason: str, path: Path, key: bool = False) -> InputError:
        return InputError(reason, self.place(path, key))
