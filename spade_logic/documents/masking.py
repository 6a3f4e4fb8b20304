"""A source's text with its credentials starred out. Every offset and line break stays."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from spade_logic.documents import credentials
from spade_logic.documents.credentials import Span
from spade_logic.documents.outline import Node
from spade_logic.documents.reader import last_read
from spade_logic.documents.scalars import literal_kind
from spade_logic.documents.source import Path, Source
from spade_logic.support.errors import InputError

# A comment can hold the rest of a value with a # in it, or an entry that was commented out.
_COMMENT = r"(?<!\S)#(?![ \t]*spade-logic:)[^\r\n]*"
_COMMENTED_ENTRY = r"[ \t]*#[ \t]*[\w./-]+ ?[:=]"
_KEY = r"""(?<![\w-])([\w-]++)["']?:"""
_DEEPER_COMMENT = r"\r?\n(?=[ \t]*#)[ \t#]{%d}(?![ \t]*spade-logic:)([^\r\n]*)"
_PROPERTIES = r"(?:[&!]\S*\s*)*"


class Masked:
    """A line costs only the blocks that lie on it."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._lines: dict[int, str] = {}
        self._spans_of_block: dict[int, list[Span]] = {}
        self._sections: dict[int, list[Path]] = {}
        """By the position of their block, or 0."""
        try:
            document = last_read(source)
            self._intact = document.intact
            hiding = document.hiding()
        except InputError:
            self._intact, hiding = 0, None
        for path in hiding.sections if hiding and self._intact else ():
            position = source.offsets.block_of(path) if source.offsets else 0
            self._sections.setdefault(position, []).append(path)

    @cached_property
    def text(self) -> str:
        spans = [span for position in self._sections if position for span in self._spans(position)]
        return _starred(self._outside_blocks, spans + _passwords(self.source.text))

    def line(self, number: int) -> str:
        if number not in self._lines:
            source, offsets = self.source, self.source.offsets
            written, start = source.line(number), source.line_starts[number - 1]
            end = start + len(written)
            spans = _passwords(written)
            if offsets and self._sections:
                for position in range(
                    offsets.block_before(start) or 1, offsets.block_before(end) + 1
                ):
                    spans += [(a - start, b - start) for a, b in self._spans(position)]
            self._lines[number] = _starred(self._outside_blocks[start:end], spans)
        return self._lines[number]

    @cached_property
    def _outside_blocks(self) -> str:
        text = self.source.text
        spans = self._spans(0) + credentials.suspect_spans(text, self._intact)
        return _starred(text, [*spans, *_commented_out(text)])

    def _spans(self, position: int) -> list[Span]:
        if position not in self._spans_of_block:
            paths = self._sections.get(position, ())
            self._spans_of_block[position] = [s for path in paths for s in self._section(path)]
        return self._spans_of_block[position]

    def _section(self, path: Path) -> Iterator[Span]:
        entry = self.source.node_at(path)
        if entry is None:
            yield 0, len(self.source.text)  # Better to show nothing than to guess.
            return
        key, value = entry
        is_complete = _has_value(value) or credentials.is_sensitive(key.text)
        if not credentials.is_entry_name(key.text, is_complete):
            yield key.opening, key.end
        yield from self._comments(key.start, value.end)
        waiting, seen = [value], {value}
        for node in waiting:
            parts = node.children
            if node.kind == "mapping":
                parts = node.children[1::2] + [
                    name
                    for name, item in zip(node.children[::2], node.children[1::2], strict=True)
                    if not credentials.is_entry_name(name.text, _has_value(item))
                ]
            elif node.target:
                parts = [node.target]
                yield from self._comments(node.target.opening, node.target.end)
            # A value that starts with ! or & is taken for a tag or an anchor.
            properties = re.compile(_PROPERTIES).match(self.source.text, node.opening, node.end)
            yield (
                node.opening,
                properties.end() if properties and node.kind != "scalar" else node.end,
            )
            waiting += [part for part in parts if part not in seen]
            seen.update(parts)

    def _comments(self, start: int, end: int) -> Iterator[Span]:
        """Those on the lines of a section, and below it while they seem to be part of it."""
        source = self.source
        indent, number = (
            _indent(source.line(source.position(start)[0])),
            source.position(end - 1)[0],
        )
        while number < len(source.line_starts):
            below = source.line(number + 1)
            is_inside = below.lstrip()[:1] in ("#", "") and _indent(below) > indent
            if below.strip() and not (is_inside or re.match(_COMMENTED_ENTRY, below)):
                break
            number += 1
        stop = source.line_starts[number] if number < len(source.line_starts) else len(source.text)
        at = source.text.find("#", start, stop)
        for comment in re.compile(_COMMENT).finditer(source.text, at, stop) if at >= 0 else ():
            yield comment.start() + 1, comment.end()


def _commented_out(text: str) -> Iterator[Span]:
    """In a comment, all that follows a key for secrets, and the deeper comments below it."""
    for comment in re.finditer(_COMMENT, text):
        keys = re.finditer(_KEY, comment[0])
        key = next((each for each in keys if credentials.is_sensitive(each[1])), None)
        if key:
            yield comment.start() + key.end(), comment.end()
            column = comment.start() + key.start() - text.rfind("\n", 0, comment.start()) - 1
            deeper, end = re.compile(_DEEPER_COMMENT % (column + 1)), comment.end()
            while below := deeper.match(text, end):
                yield below.span(1)
                end = below.end()


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" -"))


def _has_value(node: Node) -> bool:
    return not node.plain or literal_kind(node.text) != "null"


def _passwords(text: str) -> list[Span]:
    return [found.span(1) for found in credentials.passwords(text)]


def _starred(text: str, spans: Iterable[Span]) -> str:
    """Each line keeps its indentation."""
    parts: list[str] = []
    done = 0
    for start, end in sorted(spans):
        start, end = max(start, done), min(end, len(text))
        if start < end:
            stars = re.sub(r"\S[^\r\n]*", lambda line: "*" * len(line[0]), text[start:end])
            parts += text[done:start], stars
            done = end
    return "".join([*parts, text[done:]]) if parts else text
