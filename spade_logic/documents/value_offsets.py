"""Where the values of a pipeline's blocks start, as noted during the one read.

A check may report thousands of places. An outline of the whole file would cost several times what
the check does, so places in blocks come from one number for each value.
"""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from spade_logic.documents.source_text import Path

# Each step counts the values before it, which is only quick in a short list or mapping.
_MOST_SIBLINGS = 64
_CLOSING = re.compile(r"[\s,]*[]}]")


class ValueOffsets:
    """Finds values by counting those before them. So the document must have no alias or merge."""

    def __init__(self, root: Any, starts: Sequence[int], grandchildren: Sequence[int]) -> None:
        self._root = root
        self._starts = starts
        """The offset of every key and value, in the order of the text."""
        self._grandchildren = grandchildren
        """For each list or mapping two levels below the root, its index among the starts."""

    @cached_property
    def _blocks(self) -> Sequence[int]:
        """The index of each block among the starts. Empty unless all blocks are mappings."""
        blocks = self._root.get("blocks") if type(self._root) is dict else None
        if type(blocks) is not list or set(map(type, blocks)) != {dict}:
            return ()
        skipped = 0
        for value in self._root.values():
            if value is blocks:
                break
            if not isinstance(value, str):
                parts = value.values() if type(value) is dict else value
                skipped += sum(not isinstance(part, str) for part in parts)
        return self._grandchildren[skipped : skipped + len(blocks)]

    def block_of(self, path: Path) -> int:
        """The position of the block that the path leads into, or 0."""
        position = path[1] if len(path) > 1 and path[0] == "blocks" else 0
        return position if type(position) is int and 0 < position <= len(self._blocks) else 0

    def block_starts(self) -> list[int]:
        return [self._starts[index] for index in self._blocks]

    def extent(self, position: int) -> slice:
        """The text from a block's start to that of the next value outside it."""
        first = self._blocks[position - 1]
        after = first + _count(self._root["blocks"][position - 1])
        return slice(
            self._starts[first], self._starts[after] if after < len(self._starts) else None
        )

    def span(self, text: str, path: Path, key: bool) -> tuple[int, int] | None:
        """The start and end of a value in a block. None if it takes an outline to find them."""
        position = self.block_of(path)
        if not position:
            return None
        index, value = self._blocks[position - 1], self._root["blocks"][position - 1]
        name = None
        for step in path[2:]:
            if not isinstance(value, str) and len(value) > _MOST_SIBLINGS:
                return None
            if type(value) is dict and step in value:
                for name, part in value.items():
                    index += 1
                    if name == step:
                        break
                    index += 1 if type(part) is str else _count(part)
                index, value = index + 1, value[step]
            elif type(value) is list and type(step) is int and 0 < step <= len(value):
                index, value, name = index + _count(value[: step - 1]), value[step - 1], None
            else:
                key = True  # What is not written is shown at the key or item above it.
                break
        if key and name is not None:
            index, value = index - 1, name
        end = self._end(text, index, value)
        return None if end is None else (self._starts[index], end)

    def _end(self, text: str, index: int, value: Any) -> int | None:
        start = self._starts[index]
        if isinstance(value, str):
            return _verbatim_end(text, start, value)
        if len(value) > _MOST_SIBLINGS or text[start] in "&!":
            return None
        end: int | None = start + 1
        if value:
            *_, last = value.values() if type(value) is dict else value
            end = self._end(text, index + _count(value) - _count(last), last)
        if end is None or text[start] not in "{[":
            return end
        closing = _CLOSING.match(text, end)
        return closing.end() if closing else None


def _verbatim_end(text: str, start: int, value: str) -> int | None:
    if not value:
        return None
    mark = text[start] if text[start] in "\"'" else ""
    written = mark + value + mark
    escaped = mark and (mark in value or "\\" in value)
    return start + len(written) if text.startswith(written, start) and not escaped else None


def _count(value: Any) -> int:
    """How many offsets this value has: its own, and one for each key and value inside it."""
    if isinstance(value, str):
        return 1
    if type(value) is dict:
        return 1 + len(value) + sum(map(_count, value.values()))
    return 1 + sum(map(_count, value))
