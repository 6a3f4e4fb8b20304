"""Edits a YAML document in the style that it is written in: block, flow or JSON."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from spade_logic.documents.outline import Node
from spade_logic.documents.scalars import kind_of, resolve, spelled
from spade_logic.documents.source import BLOCK_HEADER, Source
from spade_logic.support.text import Edit, to_json

_REST_OF_LINE = re.compile(r"(?P<comma>[ \t]*,)?[ \t]*(?:#[^\r\n]*)?(?=[\r\n]|\Z)")
_OPENING_BRACE = re.compile(r"(?:[&!]\S*\s+(?:#.*\s+)*)*\{")
_DASH = re.compile(r"( *)-(?: +(?=[^ #])|(?= |$))")
_LINE_END = re.compile(r"\r\n?|\n|\Z")
_JSON_START = re.compile(r'\s*\{\s*"')
_COMMA_AHEAD = re.compile(r"(?:\s|#.*(?=[\r\n]))*+(?P<comma>,)(?: +(?=[^ #]))?")


class Scalar(NamedTuple):
    text: str
    kind: str = "string"
    """A "string" is quoted where YAML needs that, and "yaml" is written as it is. With any other
    kind, only text that reads as a number, a boolean or null is left unquoted."""


Entries = Mapping[str, "Scalar | Entries | list[Scalar | Entries]"]
Writable = Scalar | Entries | list[Scalar | Entries]


class Writer:
    """Works out edits to one file. A method returns no edits if it cannot make its change."""

    def __init__(self, source: Source, like: Node | None = None) -> None:
        """Everything is quoted as in JSON if the file, or the mapping `like`, is written so."""
        self._source = source
        self._text = source.text
        self._line_end = source.line_end
        self._is_json = any(
            _JSON_START.match(self._text, at) for at in (0, like.start if like else 0)
        )

    def inline(self, value: Writable) -> str:
        """A value as YAML on one line, which suits both block and flow style."""
        if isinstance(value, list):
            return "[" + ", ".join(map(self.inline, value)) + "]"
        if not isinstance(value, Scalar):
            return "{" + ", ".join(self._pair(*entry) for entry in value.items()) + "}"
        text, kind = value.text, value.kind
        if kind != "string" and kind_of(resolve(text)) in ("number", "boolean", "null"):
            return text or "null"
        if kind == "yaml" and (not self._is_json or text[0] in '"[{'):
            return text
        return to_json(text) if self._is_json else spelled(text)

    def replacing(self, node: Node, text: str) -> Edit:
        """Put YAML text in a value's place. Single quotes stay, as does a comment after | or >."""
        written = self._text[node.start : node.end]
        if not written:
            space = " " * (self._text[node.start - 1] != " ")
            return Edit(node.start, node.end, space + text)
        if node.children and not node.flow:
            start = node.start
            while self._text[start - 1].isspace():
                start -= 1
            if self._text[start - 1] == ":":  # It goes on the line of its key.
                return Edit(start, node.start + len(written.rstrip()), " " + text)
        if written[0] in "|>":
            # A block scalar's span takes in the line ends after it.
            end = node.start + len(written.rstrip())
            header = re.match(BLOCK_HEADER, written)
            return Edit(node.start, end, text + (header[1] if header else ""))
        single = written[0] == "'" and text[:1] == '"' and not {"\\", "'"} & set(text)
        return Edit(node.start, node.end, f"'{text[1:-1]}'" if single else text)

    def expanding(self, items: Node, item: Node, mappings: Sequence[Entries]) -> Edit:
        """Put one or more mappings in the place of a list's scalar item."""
        indent = self._before(item).partition("-")[0]
        between = ", " if items.flow else f"{self._line_end}{indent}- "
        return self.replacing(item, between.join(map(self.inline, mappings)))

    def adding(self, mapping: Node, entries: Entries, place: int | None = None) -> list[Edit]:
        """New entries after the first `place` of those that are there; by default, after all."""
        place = len(mapping.children) // 2 if place is None else place
        if mapping.flow:
            return self._adding_in_flow(mapping, entries, place)
        if not mapping.children:
            return []
        lines = self.lines(entries, self._source.indent_of(mapping))
        if place == 0 and not self._before(mapping.children[0]).strip():
            return [self._lines_above(mapping.children[0], lines)]
        return [self._lines_below(mapping.children[2 * max(place, 1) - 1].end, lines)]

    def filling(self, mapping: Node, key: str, entries: Entries, step: str = "  ") -> list[Edit]:
        """Give entries to a key whose value is null or {}. `step` indents them in block style."""
        name, value = mapping.entries[key]
        written = self._text[value.start : value.end]
        if value.kind == "scalar":
            if kind_of(resolve(written)) != "null":
                return []
        elif written.strip("{ }"):
            return self.adding(value, entries)
        if mapping.flow:
            has_colon = ":" in self._text[name.end : value.start]
            return [self.replacing(value, self.inline(entries))] if has_colon else []
        return self._moving_below(
            name, value, self.lines(entries, self._source.indent_of(mapping) + step)
        )

    def appending(self, key: str, length: int, entries: Entries) -> list[Edit]:
        """Add a mapping to the list of this length that is written under a top-level key."""
        last, rest = self._source.outline_around((key, length))
        if not rest and re.fullmatch(" *- +", self._before(last)):
            return [self._item_below(last, entries, length)]
        root = self._source.outline
        name, items = root.entry(key) or (root, root)
        if items.kind != "list":
            return []
        if not items.flow:
            return [self._item_below(items.children[-1], entries, length)]
        item = self.inline(entries)
        if items.children:
            return self._after_in_flow(items.children[-1], items.children[-1], [item])
        if root.flow or self._text[items.start : items.end].strip("[ ]"):
            indent, end = self._before(name), self._line_end
            text = item if indent.strip() else f"{end}{indent}  {item}{end}{indent}"
            return [Edit(items.end - 1, items.end - 1, text)]
        return self._moving_below(
            name, items, self._item(entries, self._source.indent_of(root) + "  - ")
        )

    def _moving_below(self, key: Node, empty: Node, lines: Iterable[str]) -> list[Edit]:
        """Replace a key's empty value, such as null or [], by lines below it."""
        start = key.end + len(self._text[key.end : empty.start].rstrip(" "))
        erased = [Edit(start, empty.end, "")] if empty.start < empty.end else []
        return [*erased, self._lines_below(empty.end, lines)]

    def _item(self, entries: Entries, lead: str) -> Iterator[str]:
        """A mapping in block style, with `lead`, such as "  - ", before its first key."""
        for number, line in enumerate(self.lines(entries, " " * len(lead))):
            yield line if number else lead + line.lstrip(" ")

    def _item_below(self, last: Node, entries: Entries, length: int) -> Edit:
        """Add an item in the style of the last one, below any comments indented under that."""
        source = self._source
        first, end = (source.position(at)[0] for at in (last.start, max(last.start, last.end - 1)))
        while not (dash := _DASH.match(source.line(first))):
            first -= 1
        lead = dash[0] if dash[0].endswith(" ") else dash[0] + " "
        while end < len(source.line_starts) and re.match(f"{dash[1]} +#", source.line(end + 1)):
            end += 1
        above = source.line(self._first_comment_above(first) - 1)
        spaced = not above.strip() if length > 1 else not last.flow
        # A block scalar that opens with |+ would take in the blank line.
        spaced &= not re.search(r"[|>]\d?\+", self._text[last.start : last.end])
        lines = [lead + self.inline(entries)] if last.flow else self._item(entries, lead)
        return self._lines_below(source.line_starts[end - 1] + 1, [""] * spaced + [*lines])

    def removing(self, mapping: Node, keys: Collection[str]) -> list[Edit]:
        """Take entries out. Comments stay, as they may be about more than one entry."""
        edits: list[Edit] = []
        last_comma: list[Edit] = []
        for key, (name, value) in mapping.entries.items():
            comma = _COMMA_AHEAD.match(self._text, value.end) if mapping.flow else None
            its_comma = [Edit(comma.start("comma"), comma.end(), "")] if comma else []
            if key not in keys:
                last_comma = its_comma
            elif comma and "#" in comma[0]:
                edits += self._erasing(name, value.end), *its_comma
            else:
                edits.append(self._erasing(name, comma.end() if comma else value.end))
                edits += [] if comma else last_comma  # JSON allows none before the brace.
        return edits

    def _erasing(self, key: Node, end: int) -> Edit:
        """Delete from a key to `end`, and the whole line if nothing else is on it."""
        while self._text[end : end + 1] == " ":
            end += 1
        before = self._before(key)
        line_end = _LINE_END.match(self._text, end)
        if line_end and not before.strip(" ?"):
            return Edit(key.start - len(before), line_end.end(), "")
        return Edit(key.start, end, "")

    def _adding_in_flow(self, mapping: Node, entries: Entries, place: int) -> list[Edit]:
        brace = _OPENING_BRACE.match(self._text, mapping.start)
        if not brace or self._text[mapping.end - 1] != "}":  # [block: x] has no braces.
            return []
        pairs = [self._pair(*entry) for entry in entries.items()]
        if not mapping.children:
            return [Edit(brace.end(), brace.end(), ", ".join(pairs))]
        key, value = mapping.children[2 * max(place, 1) - 2 : 2 * max(place, 1)]
        if place:
            return self._after_in_flow(key, value, pairs, is_last=value is mapping.children[-1])
        indent = self._before(key)
        if indent.strip() or not _REST_OF_LINE.match(self._text, value.end):
            return [Edit(key.start, key.start, ", ".join(pairs) + ", ")]
        return [self._lines_above(key, (f"{indent}{pair}," for pair in pairs))]

    def _after_in_flow(
        self, first: Node, last: Node, new: Sequence[str], is_last: bool = True
    ) -> list[Edit]:
        """Add after the item or entry from `first` to `last`, on new lines if that has its own."""
        indent, rest = self._before(first), _REST_OF_LINE.match(self._text, last.end)
        if indent.strip() or not rest or not (is_last or rest["comma"]):
            # A colon needs a space after it even where no value follows.
            comma = " , " if self._text[last.end - 1] == ":" else ", "
            return [Edit(last.end, last.end, comma + ", ".join(new))]
        lines = [f"{indent}{each}," for each in new]
        if rest["comma"]:
            return [self._lines_below(last.end, lines)]
        lines[-1] = lines[-1].removesuffix(",")
        return [Edit(last.end, last.end, ","), self._lines_below(last.end, lines)]

    def _pair(self, key: str, value: Writable) -> str:
        return f"{self.inline(Scalar(key))}: {self.inline(value)}"

    def lines(self, entries: Entries, indent: str) -> Iterator[str]:
        """The entries in block style. A list of scalars stays on one line."""
        for key, value in entries.items():
            opening = f"{indent}{self.inline(Scalar(key))}:"
            if value == Scalar("", "null"):
                yield opening + " "
            elif isinstance(value, Mapping):
                yield opening
                yield from self.lines(value, indent + "  ")
            elif isinstance(value, list) and {*map(type, value)} - {Scalar}:
                yield opening
                yield from (f"{indent}  - {self.inline(item)}" for item in value)
            else:
                yield f"{opening} {self.inline(value)}"

    def _lines_below(self, offset: int, lines: Iterable[str]) -> Edit:
        line = self._source.position(offset - 1)[0]
        end = self._source.line_starts[line - 1] + len(self._source.line(line))
        return Edit(end, end, "".join(self._line_end + each for each in lines))

    def _lines_above(self, key: Node, lines: Iterator[str]) -> Edit:
        """Insert lines above a key, and above the comments that belong to it."""
        line = self._first_comment_above(self._source.position(key.start)[0])
        start = self._source.line_starts[line - 1]
        return Edit(start, start, "".join(each + self._line_end for each in lines))

    def _first_comment_above(self, line: int) -> int:
        """The first of the comment lines right above a line, or else that line."""
        while line > 1 and self._source.line(line - 1).lstrip().startswith("#"):
            line -= 1
        return line

    def _before(self, node: Node) -> str:
        """What is on the node's line before it. Of a very long line, only the last part."""
        column = self._source.position(node.start)[1]
        return self._text[node.start - min(column - 1, 1000) : node.start]
