"""Finding what is at the cursor. Half-typed YAML is first mended, by inserting what is missing."""

import re
from typing import NamedTuple

from spade_logic.documents.edits import Splice
from spade_logic.documents.outline import Node
from spade_logic.documents.source import Source
from spade_logic.support.text import Edit, spliced

_CLOSERS = {"[": "]", "{": "}"}
_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^']|'')*'"""
_STRING_ENDS = {'"': re.compile(r'(?:[^"\\]|\\.)*"'), "'": re.compile(r"(?:[^']|'')*'")}
# What comes before a value in block style: dashes, a key, an anchor or a tag.
_LEAD = re.compile(
    r"(?P<dashes> *(?:-(?: +|$))*)"
    rf"""(?P<key>(?:{_QUOTED}|[^\s"'\[{{#](?:(?! #).)*?) *:(?: +|$))?(?:[&!]\S* *)*"""
)
_PLAIN_IN_FLOW = r"[^][{},:\s](?:[^][{},:\s]|:(?=[^][{},\s])| +(?=[^][{},:\s#]))*"
_FLOW_TOKEN = re.compile(rf"""[][{{}}"']|#|[&!][^][{{}},\s]*|[,:]|{_PLAIN_IN_FLOW}""")
_LONE_WORD = re.compile(r"""(["']?)[\w.-]+\1(?= *$| +#)""")
_WORD_BREAK = re.compile(r"[^\w@.-]")
_STAND_IN = "x"


class Spot(NamedTuple):
    """A scalar or an alias, and the keys and positions that lead to it."""

    path: tuple[str | int, ...]
    node: Node
    is_key: bool


def spot_at(root: Node, offset: int) -> Spot | None:
    path: list[str | int] = []
    node, is_key = root, False
    while node.kind in ("mapping", "list"):
        touching = [at for at, each in enumerate(node.children) if each.start <= offset <= each.end]
        if not touching:
            return None
        at = touching[0]
        is_key = node.kind == "mapping" and at % 2 == 0
        path.append(node.children[at - at % 2].text if node.kind == "mapping" else at + 1)
        node = node.children[at]
    return Spot(tuple(path), node, is_key)


class Word(NamedTuple):
    """What is being typed, without its quotes."""

    start: int
    end: int
    quote: str
    closed: bool


def word_at(source: Source, offset: int) -> Word:
    line, column = source.position(offset)
    text = source.line(line)
    before = _WORD_BREAK.split(text[: column - 1])[-1]
    after = _WORD_BREAK.split(text[column - 1 :], maxsplit=1)[0]
    start, end = offset - len(before), offset + len(after)
    opener = source.text[start - 1 : start]
    quote = opener if opener in _STRING_ENDS else ""
    return Word(start, end, quote, source.text.startswith(quote, end))


def block_lines(text: str, offset: int) -> slice | None:
    """The lines of the block at this offset, if it is in block style and uses no alias."""
    opening = re.search(r"(?m)^blocks: *\r?\n(?: *(?:#.*)?\r?\n)*( *)- ", text)
    if not opening:
        return None
    start = text.rfind(f"\n{opening[1]}- ", opening.start(), offset) + 1
    outdent = re.compile(rf"\n {{0,{len(opening[1])}}}[^\s#]").search(text, start)
    lines = slice(start, outdent.start() + 1 if outdent else len(text))
    is_listed = start and not re.compile(r"\n[^\s#-]").search(text, opening.end(), start)
    is_inside = offset < lines.stop or (not outdent and not text.endswith("\n"))
    at_margin = offset - text.rfind("\n", 0, offset) <= len(opening[1]) + 1
    return lines if is_listed and is_inside and not at_margin and "*" not in text[lines] else None


class Mended:
    """The text with a stand-in letter at the cursor, and with every quote and bracket closed."""

    def __init__(self, source: Source, word: Word, only: slice | None = None) -> None:
        """`only` keeps just these lines, for speed. Spaces pad them, so that offsets stay true."""
        text, end = source.text, source.line_end
        if only:
            text = "blocks:".ljust(only.start - len(end)) + end + text[only]
        self._stand_in = Edit(word.end, word.end, _STAND_IN + ("" if word.closed else word.quote))
        text = spliced(text, [self._stand_in])
        self._closings = _Scanner(Source.of_text(source.path, text), word.end).scan()
        self.source = Source.of_text(source.path, spliced(text, self._closings))
        self.cursor = Splice(self._closings).moved(word.end)

    def original(self, offset: int) -> int:
        """Where an offset of the mended text lies in the text as typed."""
        for at, _, inserted in *self._closings, self._stand_in:
            if offset > at:
                offset = max(at, offset - len(inserted))
        return offset


class _Scanner:
    """Finds the quotes, brackets and colons to insert.

    An unclosed value is taken to end where the indentation returns to that of its key or dash.
    """

    def __init__(self, source: Source, cursor: int) -> None:
        self._source = source
        self._cursor_line = source.position(cursor)[0]
        self._insertions: list[Edit] = []
        self._awaited: list[str] = []  # The closer of each open quote and bracket.
        self._owner_column = -1  # That of the key or dash whose value is being read.
        self._in_text = False  # Inside an unquoted scalar, which may go on over more lines.
        self._value_is_due = True
        self._last_end = 0

    def scan(self) -> list[Edit]:
        for number, start in enumerate(self._source.line_starts, 1):
            line = self._source.line(number)
            content = line.lstrip()
            if not content or content[0] == "#":
                continue
            inside = len(line) - len(content) > self._owner_column
            if self._awaited and (inside or content[0] in "]}"):
                self._scan_flow(line, 0, start)
            elif not (self._in_text and inside):
                self._close(0)
                self._scan_block(line, start, number == self._cursor_line)
        self._close(0)
        return self._insertions

    def _scan_block(self, line: str, start: int, has_cursor: bool) -> None:
        lead = _LEAD.match(line)
        assert lead is not None
        dashes, value = lead["dashes"], line[lead.end() :]
        lone = None if lead["key"] or "-" in dashes else _LONE_WORD.match(line, lead.end())
        if lone and (has_cursor or not self._value_is_due):
            self._insertions.append(Edit(start + lone.end(), start + lone.end(), ":"))
            self._owner_column, self._in_text = len(dashes), False
            return
        if lead["key"] or "-" in dashes:
            self._owner_column = len(dashes) if lead["key"] else dashes.rindex("-")
        self._value_is_due = value[:1] in ("", "#") or line.startswith(("---", "%"))
        opens = value[:1] in (*_CLOSERS, *_STRING_ENDS)
        self._in_text = not (opens or self._value_is_due)
        if opens:
            self._scan_flow(line, lead.end(), start)

    def _scan_flow(self, line: str, at: int, start: int) -> None:
        awaited = self._awaited
        while at < len(line):
            if awaited and awaited[-1] in _STRING_ENDS:
                rest = _STRING_ENDS[awaited[-1]].match(line, at)
                at = rest.end() if rest else len(line)
                del awaited[len(awaited) - bool(rest) :]
            else:
                found = _FLOW_TOKEN.search(line, at)
                if found is None or found[0] == "#":
                    return
                token, at = found[0], found.end()
                if token in _CLOSERS or token in _STRING_ENDS:
                    awaited.append(_CLOSERS.get(token, token))
                elif token in awaited:
                    self._close(len(awaited) - awaited[::-1].index(token))
                    awaited.pop()
            self._last_end = start + at

    def _close(self, depth: int) -> None:
        if self._awaited[depth:]:
            closers = "".join(reversed(self._awaited[depth:]))
            self._insertions.append(Edit(self._last_end, self._last_end, closers))
            del self._awaited[depth:]
