"""A file, and the place of each value in it."""

from functools import cached_property
from typing import TYPE_CHECKING

from spade_logic.documents.source_text import Path, SourceText
from spade_logic.support.errors import InputError, Place

if TYPE_CHECKING:
    from spade_logic.documents.outline import Node

__all__ = ["Path", "Source"]


class Source(SourceText):
    @cached_property
    def outline(self) -> "Node":
        from spade_logic.documents.outline import read_outline

        return read_outline(self)

    def indent_of(self, mapping: "Node") -> str:
        """The spaces that line a new key up with those of a block mapping."""
        line, column = self.position(mapping.children[0].start)
        before = self.line(line)[: column - 1]
        return " " * (len(before) - len(before.lstrip(" -")))

    def place(self, path: Path, key: bool = False) -> Place:
        """Where the value, or its key, is written; failing that, the nearest thing above it.

        The path `("span", start, end)` names those characters.
        """
        match path:
            case ("span", int(start), int(end)):
                return self.span(start, end)
        node = self.outline.locate(path, key)
        return self.span(node.start, node.end)

    def error(self, reason: str, path: Path, key: bool = False) -> InputError:
        return InputError(reason, self.place(path, key))
