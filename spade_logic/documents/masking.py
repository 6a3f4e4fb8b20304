"""Masking a file's credentials in whatever is shown of it.

Rules see true values. Every output passes a file's lines through `Mask.starred`, and the values
in rows through `Mask.value`, before it quotes, escapes or shortens them.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property
from typing import TypeVar

from spade_logic.documents.scalars import to_number
from spade_logic.support.credentials import MASK, PART, WHOLE, credential_spans, masked
from spade_logic.support.text import spliced

Value = TypeVar("Value", bound=str | int | float)
_WORD = r"[^\W_]+"
_ITEM = r"""(?:"(?:\\.|[^"\\])*"|'[^']*'|[\d.]+)(:?)"""
_SHORTEST_PIECE = 4


class Mask:
    """The credentials of one file.

    A rule may show a credential without its key, or only a piece of it. So values are compared
    with the texts of the file's credentials, besides being searched on their own.
    """

    def __init__(self, text: str) -> None:
        self._text = text
        self._spans = credential_spans(text)
        self._shown: dict[str, str] = {}

    def __bool__(self) -> bool:
        return bool(self._spans)

    @classmethod
    def of_all(cls, masks: Iterable["Mask"]) -> "Mask":
        """One mask with the credentials of several files, for rows that join them."""
        joined = cls("")
        for each in filter(None, masks):
            joined._spans += each._spans[:1]  # Any span makes the mask count as not empty.
            joined._values.update(each._values)
            joined._pieces.update(filter(each._is_private, each._pieces))
        return joined

    def starred(self, start: int = 0, end: int | None = None) -> str:
        """Part of the file with stars for its credentials. Offsets and line breaks stay."""
        text = self._text[start:end]
        first = bisect_right(self._spans, start, key=lambda span: span.end)
        last = bisect_right(self._spans, start + len(text), key=lambda span: span.start)
        spans = ((max(a - start, 0), b - start) for a, b, _ in self._spans[first:last])
        return spliced(text, ((a, b, _stars(text[a:b])) for a, b in spans))

    def covers(self, start: int, end: int) -> bool:
        """Whether any of these characters is part of a credential."""
        return self.starred(start, end) != self._text[start:end]

    def row(self, row: tuple[Value, ...]) -> tuple[Value | str, ...]:
        return tuple(map(self.value, row)) if self else row

    def value(self, value: Value) -> Value | str:
        if isinstance(value, str):
            return self.text(value)
        is_piece = len(str(value)) >= _SHORTEST_PIECE and self._is_private(str(value))
        return MASK if is_piece or value in self._values else value

    def text(self, text: str) -> str:
        """The text with *** in place of each credential, or piece of one, that it holds."""
        if not self:
            return text
        if text not in self._shown:
            words = re.findall(_WORD, text.lower())
            is_piece = self._is_private(text.lower()) or (
                words and all(map(self._is_private, words))
            )
            if is_piece or _bare(text) in self._values:
                self._shown[text] = MASK
            else:
                self._shown[text] = self._without_pieces(masked(self._without_items(text)))
        return self._shown[text]

    def _without_items(self, text: str) -> str:
        """Mask credentials among the items of a list or mapping, as in `passwords: [a, b]`."""

        def shown(item: re.Match[str]) -> str:
            mark = item[0][0] if item[0][0] in "\"'" else ""
            return mark + MASK + mark if not item[1] and _bare(item[0]) in self._values else item[0]

        return re.sub(_ITEM, shown, text) if text.startswith(("[", "{", "!!")) else text

    @cached_property
    def _values(self) -> set[object]:
        """The values of keys such as `password`. Each is masked even if another key has it too."""
        values: set[object] = set()
        for written in self._written(WHOLE):
            # The value lacks any anchor, tag, block scalar's header and comment.
            scalar = re.sub(r"^(?:[&!|>]\S*\s+)+|\s#.*|,$", "", written)
            values.update(map(_bare, (written, scalar, _unescaped(scalar), *scalar.split(", "))))
            for number in map(to_number, scalar.split(", ")):
                if number is not None and abs(number) > 9:
                    values.update((number, str(number).removesuffix(".0")))
            if scalar.isdecimal() and 1 < len(scalar) < 20:  # 0123 is 83, but 123 in a list.
                values.add(int(scalar))
        return values - {""}

    @cached_property
    def _pieces(self) -> set[str]:
        """The credentials and their parts, in lower case."""
        pieces: set[str] = set()
        for written in self._written(PART):
            for text in {written, _unescaped(written)}:
                # A lower-case word, such as raster in my-raster-2020, is too common to mask.
                words = [w for w in re.findall(_WORD, text) if not (w.isalpha() and w.islower())]
                parts = re.split(r"[\s,/#?]+", text.partition(" #")[0])
                pieces.update(map(str.lower, [text, *parts, *words]))
        return pieces

    def _written(self, least_share: int) -> set[str]:
        return {self._text[start:end] for start, end, share in self._spans if share >= least_share}

    @cached_property
    def _public_words(self) -> set[str]:
        return set(re.findall(_WORD, self.starred().lower()))

    def _is_private(self, piece: str) -> bool:
        """Whether this is a piece of a credential, and appears nowhere else in the file."""
        return piece in self._pieces and not self._public_words >= set(re.findall(_WORD, piece))

    @cached_property
    def _lengths(self) -> dict[str, set[int]]:
        """The lengths of the pieces, indexed by their first letters."""
        lengths: dict[str, set[int]] = {}
        for piece in self._pieces:
            lengths.setdefault(piece[:_SHORTEST_PIECE], set()).add(len(piece))
        return lengths

    def _without_pieces(self, text: str) -> str:
        lowered, edits, done = text.replace("\u0130", "i").lower(), [], 0
        for at in range(len(text) - _SHORTEST_PIECE + 1):
            lengths = self._lengths.get(lowered[at : at + _SHORTEST_PIECE], ())
            for end in sorted((at + each for each in lengths), reverse=True):
                piece, around = lowered[at:end], lowered[at - 1 : at] + lowered[end : end + 1]
                # A short word of a passphrase may occur inside a longer word by chance.
                is_chance = len(piece) < 8 and piece.isalpha() and any(map(str.isalpha, around))
                if at >= done and not is_chance and self._is_private(piece):
                    edits.append((at, done := end, MASK))
        return spliced(text, edits)


def _stars(text: str) -> str:
    """The text as stars, with each line's indentation kept."""
    return re.sub(r"\S[^\r\n]*", lambda line: "*" * len(line[0]), text)


def _bare(text: str) -> str:
    """The text without tag, quotes, spaces and case, so that a value equals its spelling."""
    return re.sub(r"""^'?!!\w+ |[\s"'\\]""", "", text).lower()


def _unescaped(text: str) -> str:
    def character(escape: re.Match[str]) -> str:
        return chr(int(escape[0][2:], 16)) if escape[0][2:] else " "

    return re.sub(r"\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|[nrt])", character, text)
