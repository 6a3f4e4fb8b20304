"""Finds the notations in a document that Spade's YAML library may refuse, such as tags and aliases.

The library decodes a value into the field that Spade declares for it, and passes over the value of
any other key. So the same notation can matter in one place and not in another, and each is recorded
with its field. Whether it matters is for the rules to say.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from spade_logic.documents.outline import Node
from spade_logic.documents.scalars import STANDARD_TAG, literal_kind
from spade_logic.documents.source import Source
from spade_logic.support.errors import InputError, Place


class Field(NamedTuple):
    """The Go type that Spade decodes a value into."""

    kind: str
    """id, reference, text, switch, list, mapping, or value for anything at all."""
    keys: Mapping[str, "Field"] = {}
    """The keys that are read, where they are fixed."""
    each: "Field | None" = None
    """Every item of a list, or every value of a mapping whose keys are free."""


_ID, _TEXT, _VALUE = Field("id"), Field("text"), Field("value")
_REFERENCE = Field("reference", {"block": _ID, "output": _TEXT, "as": _TEXT})
_BLOCK = {
    **dict.fromkeys(("name", "version"), _TEXT),
    "id": _ID,
    "inputs": Field("list", each=_REFERENCE),
    "outputs": Field("list", each=_TEXT),
    "args": Field("mapping", each=_VALUE),
    "secrets": Field("mapping", each=_TEXT),
}
_PIPELINE = {
    **dict.fromkeys(("name", "version", "description"), _TEXT),
    "id": Field("id"),  # Not _ID, as Spade resolves no short code here.
    "blocks": Field("list", each=Field("mapping", _BLOCK)),
}
_PORT = Field("mapping", dict.fromkeys(("type", "format", "item_type", "description"), _TEXT))
_MANIFEST = {
    **dict.fromkeys(("id", "version", "kind", "description", "entrypoint"), _TEXT),
    **dict.fromkeys(("inputs", "outputs"), Field("mapping", each=_PORT)),
    "network": Field("switch"),
}
_LOCKFILE = {"pipeline": _TEXT, "version": _TEXT, "bindings": Field("mapping", each=_TEXT)}
_ROOTS = {
    "pipeline": Field("mapping", _PIPELINE),
    "manifest": Field("mapping", _MANIFEST),
    "lockfile": Field("mapping", _LOCKFILE),
    "snapshot": _VALUE,
}
_TAGS = ("!!str", "!!int", "!!float", "!!bool", "!!null", "!!timestamp", "!!binary")
_ESCAPED_SLASH = re.compile(r"(?<!\\)(?:\\\\)*\\/")
_STRAY_MARK = re.compile("^\ufeff", re.M)
_TAG_AND_COMMA = re.compile(r"(?:&\S+\s+)?!\S*,")
_COLON_COMMENT = re.compile(r"(?:\s|#[^\r\n]*+)*+:[ \t]+(#[^\r\n]*)")
_COMMENT_AHEAD = re.compile(r"[ \t]+(#[^\r\n]*)")
# After a comment on a line of its own, the library gives the one after a comma to the next key.
_COMMA_COMMENT = re.compile(r"[ \t]*[\r\n](?:\s*+#[^\r\n]*+)++\r?\n *,[ \t]*(#[^\r\n]*)")
_MARK_COMMENT = re.compile(r"(?:[^#?]|#[^\r\n]*+)*+\?[ \t]+(#[^\r\n]*)")


class Decoder:
    """Walks a document as the library does, to collect the rows of `notation` and `aliasing`.

    Raises for a fault such as a repeated key.
    """

    def __init__(self, source: Source, role: str) -> None:
        self.notations: list[tuple[int, int, str, str, str]] = []
        self.aliasing: list[tuple[int, int, int, int]] = []
        self._source = source
        root = source.outline
        self._values, self._aliased = 1, 0  # The library limits the share of aliased values.
        # The outermost alias, and the outermost alias or merge, that led to the present value.
        self._alias: Node | None = None
        self._detour: Node | None = None
        self._sizes: dict[Node, int] = {}
        self._fields: dict[Node, str] = {}
        # Spade resolves only the short codes that are written in a block's own `id` and `inputs`.
        self._own_codes: set[Node] = set()
        self._code_detours: set[Node] = set()
        try:
            self._decode(root, _ROOTS[role])
        except RecursionError:
            raise InputError("aliases nest a value past the limit", Place(source.path)) from None
        if self.aliasing:
            self.aliasing.append((*self.aliasing[-1][:2], self._values, self._aliased))
        blocks = root.entry("blocks")
        if role == "pipeline" and blocks and blocks[1].kind == "alias":
            self._note(blocks[1], "alias for blocks", "list")
        self._note_spellings(root)

    def _decode(self, node: Node, field: Field, taken: set[str] | None = None) -> None:
        """Walk one value. For one that `<<` merges, `taken` has the keys that are already set."""
        self._count(1)
        if node.target:
            self._follow(node, node.target, field, taken)
        elif node.kind == "scalar":
            self._scalar(node, field)
        elif field.kind in ("text", "switch"):
            self._note(node, node.kind, field.kind)
        elif node.kind == "list":
            for item in node.children:
                self._decode(item, field.each or _VALUE)
        elif field is _REFERENCE and taken is None:
            # Spade decodes an explicit reference apart, so that it counts as one value.
            counts = self._values, self._aliased, len(self.aliasing)
            self._mapping(node, field, None)
            self._values, self._aliased, known = counts
            del self.aliasing[known:]
        else:
            self._mapping(node, field, taken)

    def _count(self, values: int) -> None:
        self._values += values
        if self._alias:
            self._aliased += values

    def _follow(self, alias: Node, target: Node, field: Field, taken: set[str] | None) -> None:
        outer = self._alias, self._detour
        self._alias, self._detour = self._alias or alias, self._detour or alias
        if field is not _VALUE or taken is not None:
            self._decode(target, field, taken)
        elif target in self._sizes:
            self._count(self._sizes[target])
        else:
            before = self._values
            self._decode(target, field)
            self._sizes[target] = self._values - before
        self._alias, self._detour = outer
        if not self._alias:
            self.aliasing.append((alias.start, alias.end, self._values, self._aliased))

    def _mapping(self, node: Node, field: Field, taken: set[str] | None) -> None:
        pairs = list(zip(node.children[::2], node.children[1::2], strict=True))
        self._check_keys(node.children[::2])
        merge = None
        for key, value in pairs:
            if key.text == "<<" and key.plain:
                merge = value
                continue
            self._decode(key, _TEXT)
            inner = field.keys.get(key.text) if field.keys else field.each or _VALUE
            if inner and key.text not in (taken or ()):
                self._decode(value, inner)
        if merge and taken is None:
            self._count(len(pairs))  # The library reads the keys again, to see what is set.
            taken = set()
        if taken is not None:
            taken.update(node.entries)
            if merge:
                self._merge(merge, field, taken)

    def _merge(self, merge: Node, field: Field, taken: set[str]) -> None:
        outer = self._detour
        for part in merge.children if merge.kind == "list" else [merge]:
            if (part.target or part).kind != "mapping":
                reason = "<< merges a mapping or a list of mappings; give it an alias of one"
                raise self._error(reason, part)
            self._detour = outer or part
            self._decode(part, field, taken)
        self._detour = outer

    def _check_keys(self, keys: list[Node]) -> None:
        seen = set()
        for key in keys:
            if (key.target or key).kind != "scalar":
                remedy = "quote a value that starts with {{ or [["
                raise self._error(f"a key must be text, not a list or a mapping; {remedy}", key)
            if key.text in seen:
                name = self._source.quoted(key.text)
                raise self._error(f"duplicate key {name}; remove or rename one of the two", key)
            seen.add(key.text)

    def _scalar(self, node: Node, declared: Field) -> None:
        field = declared.kind
        if field in ("id", "reference") and node.text[:1] == "@":
            self._fields[node] = field
            if not self._detour and declared is not _PIPELINE["id"]:
                self._own_codes.add(node)
            if node in self._own_codes:
                return  # Spade replaces it, tag and all.
            if self._detour and self._detour not in self._code_detours:
                self._code_detours.add(self._detour)
                how = "alias of a code" if self._detour.target is node else "borrowed code"
                self._note(self._detour, how, field, node.text)
        tag = node.tag.replace(STANDARD_TAG, "!!")
        if tag in _TAGS:
            text = self._source.text
            start = text.find("!", node.opening)
            end = start + len(text[start : node.start].partition("&")[0])
            kind = literal_kind(node.text, as_binary=tag == "!!binary")
            self.notations.append((start, end, tag, field, kind))
        elif node.plain and node.in_flow and not node.text and not tag:
            self._note(node, "empty value in flow style", field)
        if field == "switch":
            is_text = tag not in ("!!bool", "!!null") if tag else not node.plain
            self._note(node, "string" if is_text else literal_kind(node.text), field, node.text)

    def _note_spellings(self, root: Node) -> None:
        """Notations that the library's scanner meets. They count even under ignored keys."""
        text = self._source.text
        further = text.find("\n---", root.end)
        for mark in _STRAY_MARK.finditer(text, 0, len(text) if further < 0 else further):
            self.notations.append((*mark.span(), "byte order mark", "", ""))
        for node in root.walk():
            if node.kind == "mapping":
                self._note_key_comments(node)
            if node.kind != "scalar":
                continue
            if node.tag and _TAG_AND_COMMA.fullmatch(text, node.opening, node.end + 1):
                self.notations.append((node.opening, node.end, "tag before a comma", "", ""))
            field = self._fields.get(node, "")
            if node.plain and node.text[:1] == "@":
                self._note(node, "unquoted @", field)
            if node.plain and node.in_flow and "?" in node.text:
                self._note(node, "? in flow style", field)
            written = text[node.start : node.end] if "/" in node.text else ""
            if written[:1] == '"' and _ESCAPED_SLASH.search(written):
                self._note(node, "escaped slash", field)

    def _note_key_comments(self, mapping: Node) -> None:
        """Comments that belong to a key, and that the library may write out in a wrong place."""
        text, done = self._source.text, mapping.start
        for key, value in mapping.entries.values():
            marks = [(_COMMENT_AHEAD, key.end, value.start), (_MARK_COMMENT, done, key.start)]
            if mapping.flow:
                marks.append((_COMMA_COMMENT, done, key.start))
            what, done = "", value.end
            if mapping.flow and value.kind in ("list", "mapping"):
                what = "comment on a ? key"
            elif value.children and not value.flow and text[value.start] in "&!":
                what = "comment before an anchor" * (value.start < value.children[0].opening)
                marks.append((_COLON_COMMENT, key.end, value.start))
            for pattern, start, end in marks if what else ():
                if comment := pattern.match(text, start, end):
                    self.notations.append((*comment.span(1), what, "", ""))

    def _note(self, node: Node, what: str, field: str, detail: str = "") -> None:
        self.notations.append((node.start, node.end, what, field, detail))

    def _error(self, reason: str, node: Node) -> InputError:
        return InputError(reason, self._source.span(node.start, node.end))
