"""A file's bytes, its text, and the lines and columns in it."""

import codecs
import os
import re
from array import array
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from io import BufferedIOBase
from itertools import chain
from typing import Self

from spade_logic.documents import limits
from spade_logic.support.errors import InputError, Place

Path = Sequence[str | int]
"""Keys and list positions, counted from 1, that lead from a document's root to one value."""
_MARKED = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


class SourceText:
    """A file's content. Its text and lines are worked out only when something asks for them."""

    def __init__(self, path: str, data: bytes) -> None:
        if len(data) > limits.FILE_BYTES:
            reason = f"the file is past the limit of {limits.FILE_BYTES >> 20} MiB"
            raise InputError(reason, Place(path))
        self.path = path
        self.data = data
        self._bom = next(filter(data.startswith, _MARKED), b"")
        self._encoding = _MARKED.get(self._bom, "utf-8")

    @classmethod
    def of_text(cls, path: str, text: str) -> Self:
        return cls(path, text.encode("utf-8", "surrogatepass"))

    @classmethod
    def of_stream(cls, path: str, stream: BufferedIOBase) -> Self:
        data = stream.read(1 << 16)
        if len(data) == 1 << 16:
            data += stream.read(limits.FILE_BYTES)
        return cls(path, data)

    @classmethod
    def read(cls, path: str) -> Self:
        try:
            with open(path, "rb") as stream:
                return cls.of_stream(path, stream)
        except OSError as error:
            raise InputError(f"cannot read the file: {error.strerror}", Place(path)) from None

    @classmethod
    def read_regular(cls, path: str) -> Self:
        """Reads a file that the user did not name. Refuses a pipe or device, which may block."""
        if not os.path.isfile(path) and os.path.exists(path):
            raise InputError("it is not a regular file", Place(path))
        return cls.read(path)

    @classmethod
    def read_or_empty(cls, path: str) -> Self:
        """Reads a file that may have yet to be created."""
        return cls.read_regular(path) if os.path.exists(path) else cls(path, b"")

    def decode(self, data: bytes) -> str:
        """The text that libyaml sees, so that its marks index it."""
        return data[len(self._bom) :].decode(self._encoding, "replace")

    def encode(self, text: str) -> bytes:
        """Edited text in the file's own encoding."""
        return self._bom + text.encode(self._encoding)

    @cached_property
    def text(self) -> str:
        return self.decode(self.data)

    @property
    def undecodable(self) -> Place | None:
        """Where the first byte is that is not text in the file's encoding."""
        at = self.text.find("\ufffd")
        return None if self.encode(self.text) == self.data else self.span(at, at + 1)

    def mentions(self, word: str) -> bool:
        return word.encode(self._encoding) in self.data

    @cached_property
    def line_starts(self) -> Sequence[int]:
        ends = re.finditer(r"\r\n?|\n" if "\r" in self.text else r"\n", self.text)
        return array("I", chain([0], map(re.Match.end, ends)))

    @property
    def line_end(self) -> str:
        first = re.search(r"\r\n?|\n", self.text)
        return first[0] if first else "\n"

    def line(self, number: int) -> str:
        start, end, *_ = *self.line_starts[number - 1 : number + 1], len(self.text), 0
        return self.text[start:end].rstrip("\r\n")

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self.line_starts, offset)
        return line, offset - self.line_starts[line - 1] + 1

    def offset(self, line: int, column: int) -> int:
        return self.line_starts[min(line, len(self.line_starts)) - 1] + column - 1

    def span(self, start: int, end: int) -> Place:
        size = len(self.text)
        return Place(self.path, *self.position(min(start, size)), *self.position(min(end, size)))
