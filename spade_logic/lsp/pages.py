"""A file as the editor sees it: its URI, and positions in the units that the editor counts."""

import codecs
import re
from collections.abc import Iterable
from typing import NamedTuple

from lsprotocol import types

from spade_logic.documents.source import Source
from spade_logic.support.errors import Place
from spade_logic.support.text import Edit, printable

# Each position encoding's codec, and the bytes in one of its units.
_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Page(NamedTuple):
    uri: str
    source: Source
    encoding: str
    version: int | None = None
    """None for a file that is not open in the editor."""

    def _position_as_json(self, line: int, column: int) -> dict[str, int]:
        mark = self._byte_order_mark(line)
        if self.source.text.isascii() and not mark:  # Encoding is slow on a very long line.
            return {"line": line - 1, "character": column - 1}
        codec, size = _UNITS[self.encoding]
        start = self.source.offset(line, 1)
        before = mark + self.source.text[start : start + column - 1]
        return {"line": line - 1, "character": len(before.encode(codec)) // size}

    def offset(self, position: types.Position) -> int:
        line = position.line + 1
        if line > len(self.source.line_starts):
            return len(self.source.text)
        codec, size = _UNITS[self.encoding]
        mark = self._byte_order_mark(line)
        units = (mark + self.source.line(line)).encode(codec)[: position.character * size]
        before = units.decode(codec, "ignore").removeprefix(mark)
        return self.source.offset(line, len(before) + 1)

    def range(self, start: int, end: int) -> types.Range:
        ends = (self._position_as_json(*self.source.position(at)) for at in (start, end))
        return types.Range(*(types.Position(**each) for each in ends))

    def range_as_json(self, place: Place) -> dict[str, dict[str, int]]:
        return {
            "start": self._position_as_json(place.line, place.column),
            "end": self._position_as_json(place.end_line, place.end_column),
        }

    def edit(self, edit: Edit) -> types.TextEdit:
        return types.TextEdit(self.range(edit.start, edit.end), edit.text)

    def _byte_order_mark(self, line: int) -> str:
        """A BOM takes up a position only where the editor sent it as part of the text."""
        sent = self.version is not None and self.source.data.startswith(codecs.BOM_UTF8)
        return "\ufeff" if sent and line == 1 else ""


def as_markup(lines: Iterable[str], markdown: bool) -> types.MarkupContent:
    """The lines as literal text. Some editors take any text for Markdown, so a fence is safer."""
    text = "\n".join(map(printable, lines))
    if not markdown:
        return types.MarkupContent(types.MarkupKind.PlainText, text)
    fence = max(["``", *re.findall("`+", text)], key=len) + "`"
    return types.MarkupContent(types.MarkupKind.Markdown, f"{fence}text\n{text}\n{fence}")
