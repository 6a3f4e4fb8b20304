"""Showing users' text safely, and splicing it."""

from collections.abc import Iterable
from typing import NamedTuple

_NAMED = {"\a": "a", "\b": "b", "\f": "f", "\n": "n", "\r": "r", "\t": "t", "\v": "v"}


def _escape(character: str) -> str:
    code = ord(character)
    if character in _NAMED:
        return "\\" + _NAMED[character]
    if code < 0x80:
        return f"\\x{code:02x}"
    return f"\\u{code:04x}" if code < 0x10000 else f"\\U{code:08x}"


def printable(text: str) -> str:
    """The text with everything that a terminal would act on or hide written as an escape."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else _escape(each) for each in text)


def quote(text: str) -> str:
    """Go's %q. YAML and the rule language read the result back as the same text."""
    return '"' + printable(text.replace("\\", "\\\\").replace('"', '\\"')) + '"'


def shorten(text: str, width: int = 60) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."


class Edit(NamedTuple):
    """Replace these characters of a file's text."""

    start: int
    end: int
    text: str


def spliced(text: str, edits: Iterable[tuple[int, int, str]]) -> str:
    """The text with each span replaced. The spans are in order, and do not overlap."""
    parts: list[str] = []
    done = 0
    for start, end, replacement in edits:
        parts += text[done:start], replacement
        done = end
    return "".join([*parts, text[done:]])


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def to_json(value: object, indent: int | None = None) -> str:
    """JSON that keeps accents readable and holds no raw control character."""
    import json

    text = json.dumps(value, indent=indent, ensure_ascii=False)
    if text.replace("\n", "").isprintable():
        return text
    return "".join(
        each if each.isprintable() or each == "\n" else json.dumps(each)[1:-1] for each in text
    )


def width(text: str) -> int:
    """How many terminal cells printable text takes."""
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth

    return max(int(wcswidth(text)), 0)
