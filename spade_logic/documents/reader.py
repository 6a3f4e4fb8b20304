"""The first YAML document of a source, as plain dicts, lists and the text of its scalars.

Only where each value starts is kept: `outline` finds the rest, for the values that need it.
"""

import re
from array import array
from collections.abc import Sequence
from typing import Any, NamedTuple

import yaml
from yaml import AliasEvent, MappingEndEvent, MappingStartEvent, ScalarEvent, SequenceEndEvent

from spade_logic.documents import limits
from spade_logic.documents.events import TOO_DEEP, Events, breaks_at_once, consume_events
from spade_logic.documents.scalars import STANDARD_TAG, kind_of, resolve
from spade_logic.documents.source import Path, Source
from spade_logic.documents.value_offsets import ValueOffsets
from spade_logic.support.errors import InputError
from spade_logic.support.text import shorten

_TYPED_TAGS = {
    "!",
    *(STANDARD_TAG + name for name in ("int", "float", "bool", "null", "timestamp", "merge")),
}
# Files repeat the same few keys and values, so what each plain scalar resolves to is remembered.
_resolved: dict[str, str] = {}
_MOST_RESOLVED = 4096

Notation = tuple[int, int, str, str, str]
"""A way of writing YAML that leaves no trace in the values: start, end, what, field and detail."""


class Writing(NamedTuple):
    """How a document is written. rules/schema.dl describes the rows."""

    notations: Sequence[Notation] = ()
    aliasing: Sequence[tuple[int, int, int, int]] = ()


class Document(NamedTuple):
    source: Source
    root: Any
    markers: list[Notation]
    """Notations before or after the content, such as a %YAML line or a second document."""
    anchored: set[tuple[str | int, ...]]
    """The paths of the values that carry an anchor."""
    elaborate: bool = False
    """Whether it uses more of YAML than plain lists, mappings and scalars."""

    def writing(self, role: str, elaborate: bool = False) -> Writing:
        """The notations that matter in its role: pipeline, manifest, lockfile or snapshot.

        Only an elaborate document is searched for them.
        """
        if not (elaborate or self.elaborate):
            return Writing(self.markers)
        from spade_logic.documents.decoding import Decoder

        decoder = Decoder(self.source, role)
        notations = dict.fromkeys(self.markers + decoder.notations)
        return Writing(list(notations), list(dict.fromkeys(decoder.aliasing)))


def read_document(source: Source) -> Document:
    return consume_events(source, lambda events: _Reader(source).read(events))


class _Reader:
    def __init__(self, source: Source) -> None:
        self.source = source
        # Each open collection's start event, with the items of the collection around it.
        self.open: list[tuple[Any, list[Any]]] = []
        self.anchors: dict[str, tuple[Any, int] | None] = {}
        self.expansion = 0
        self.expansion_before: dict[int, int] = {}
        self.markers: list[Notation] = []
        self.anchored: set[tuple[str | int, ...]] = set()
        self.elaborate = source.mentions("\\/") or source.mentions("\n\ufeff")
        if source.mentions("#"):  # A comment may follow `? key`, or a comma that starts a line.
            marks = r"\?(?<![^\s{,[]\?)", r",(?<=\s,)[ \t]*#"
            self.elaborate |= any(re.search(mark, source.text) for mark in marks)

    def read(self, events: Events) -> Document:
        """Builds the document. Every check spends its time here, so common cases are inline."""
        items: list[Any] = []
        stack, plain, deepest = self.open, _resolved, limits.NESTING
        sequence_start = yaml.SequenceStartEvent
        starts, grandchildren = array("I"), array("I")
        note_start = starts.append
        # An id and its references become one object, which joins then compare by address.
        same_text = dict[str, str]().setdefault
        for event in events:
            kind = type(event)
            if kind is ScalarEvent:
                note_start(event.start_mark.index)
                if event.anchor or event.tag:
                    items.append(self._decorated_scalar(event, items))
                elif event.style:
                    items.append(same_text(event.value, event.value))
                else:
                    items.append(plain.get(event.value) or self._plain_scalar(event))
            elif kind is MappingStartEvent or kind is sequence_start:
                if event.anchor or event.tag:
                    self._decorated_collection(event, items)
                stack.append((event, items))
                items = []
                depth = len(stack)
                if depth == 3:
                    grandchildren.append(len(starts))
                elif depth > deepest:
                    raise self._error(TOO_DEEP, event)
                note_start(event.start_mark.index)
            elif kind is MappingEndEvent or kind is SequenceEndEvent:
                value: Any = items
                if kind is MappingEndEvent:
                    pairs = iter(items)
                    try:
                        value = dict(zip(pairs, pairs))  # noqa: B905 (strict= is slow)
                    except TypeError:
                        value = {}
                    if len(value) * 2 != len(items):
                        # A bad key is only a fault where Spade decodes it, so `writing` raises.
                        self.elaborate = True
                    if "<<" in value:
                        self._merge_into(value)
                opening, items = stack.pop()
                items.append(value)
                if opening.anchor:
                    self._close_anchor(opening, event, value)
            elif kind is AliasEvent:
                items.append(self._alias(event))
            elif kind is yaml.DocumentStartEvent and event.version == (1, 2):
                at = self.source.text.find("%YAML")
                self.markers.append((at, at + 9, "version directive", "", ""))
            elif kind is yaml.DocumentEndEvent:
                self._note_further_document(events, event)
                source, root = self.source, items[0]
                if not self.elaborate and type(root) is dict and "blocks" in root:
                    offsets = ValueOffsets(root, starts, grandchildren)
                    source = Source(source.path, source.data, offsets)
                return Document(source, root, self.markers, self.anchored, self.elaborate)
            elif kind is yaml.StreamEndEvent:
                return Document(self.source, None, [], set())
        limit = f"{limits.YAML_EVENTS:,} YAML keys, values and brackets"
        raise self._error(f"the file is past the limit of {limit}", event)

    def _plain_scalar(self, event: Any) -> str:
        text: str = event.value
        if text[8::5][:4] == "----" and "?" not in text and text[0] != "@":
            return text  # Shaped like a UUID: common, no number, and seldom worth remembering.
        value = resolve(text)
        if text and "?" not in text and text[0] != "@":
            if len(_resolved) > _MOST_RESOLVED:
                _resolved.clear()
            _resolved[text] = value
        elif text.startswith("@") or (self.open and self.open[-1][0].flow_style):
            self.elaborate = True
        return value

    def _decorated_scalar(self, event: Any, items: list[Any]) -> str:
        value: str = event.value if event.style else self._plain_scalar(event)
        if event.tag and not (event.tag == "!" and event.style):
            self.elaborate = True
            value = resolve(event.value) if event.tag in _TYPED_TAGS else event.value
        if event.anchor:
            self._open_anchor(event, items)
            self._close_anchor(event, event, value)
        return value

    def _decorated_collection(self, event: Any, items: list[Any]) -> None:
        self.elaborate = self.elaborate or self.source.mentions("#")  # As in `key: # c` above it.
        if event.anchor:
            self._open_anchor(event, items)

    def _open_anchor(self, event: Any, items: list[Any]) -> None:
        self.anchors[event.anchor] = None
        self.expansion_before[id(event)] = self.expansion
        if len(self.open) <= 4:
            self.anchored.add(self._path(items))

    def _close_anchor(self, opening: Any, closing: Any, value: Any) -> None:
        within = self.expansion - self.expansion_before.pop(id(opening))
        # An anchor of the same name inside this value came later, and wins.
        if self.anchors[opening.anchor] is None:
            size = closing.end_mark.index - opening.start_mark.index + within
            self.anchors[opening.anchor] = value, size

    def _alias(self, event: Any) -> Any:
        is_known = self.anchors.get(event.anchor)
        if not is_known and self.source.mask.covers(event.start_mark.index, event.end_mark.index):
            reason = (
                "this starts with *, which makes it an alias, and no anchor above fits; quote it"
            )
            raise self._error(reason, event)
        name = shorten(event.anchor)
        if event.anchor not in self.anchors:
            raise self._error(f"unknown alias *{name}; define &{name} above it", event)
        anchored = self.anchors[event.anchor]
        if anchored is None:
            raise self._error(f"alias *{name} is inside its own anchor; move it out", event)
        self.elaborate = True
        self.expansion += anchored[1]
        if self.expansion > limits.ALIAS_CHARACTERS:
            limit = f"{limits.ALIAS_CHARACTERS >> 20} MiB"
            raise self._error(f"aliases expand past the limit of {limit}", event)
        return anchored[0]

    def _merge_into(self, mapping: dict[str, Any]) -> None:
        self.elaborate = True
        if any(getattr(key, "kind", "") == "merge" for key in mapping):
            merged = mapping.pop("<<")
            for other in merged if isinstance(merged, list) else [merged]:
                for key, value in other.items() if isinstance(other, dict) else ():
                    mapping.setdefault(key, value)

    def _path(self, items: list[Any]) -> tuple[str | int, ...]:
        """The path of the next value of the innermost open collection, which has these items."""
        contents = [*(around for _, around in self.open[1:]), items]
        return tuple(
            (held[-1] if len(held) % 2 and isinstance(held[-1], str) else "")
            if type(opening) is MappingStartEvent
            else len(held) + 1
            for (opening, _), held in zip(self.open, contents, strict=False)
        )

    def _note_further_document(self, events: Events, last: Any) -> None:
        at = last.end_mark.index
        try:
            for event in events:
                start = event.start_mark.index
                if type(event) is yaml.DocumentStartEvent:
                    at = start
                elif isinstance(event, yaml.NodeEvent) and (
                    type(event) is not ScalarEvent or kind_of(resolve(event.value)) != "null"
                ):
                    break
            else:
                return
        except yaml.YAMLError:
            pass  # Only the first tokens of what follows matter, and those are scanned below.
        broken = breaks_at_once(self.source.text[last.start_mark.index :])
        what = "broken further document" if broken else "further document"
        self.markers.append((at, at + 3, what, "", ""))

    def _error(self, reason: str, event: Any) -> InputError:
        return InputError(reason, self.source.span(event.start_mark.index, event.end_mark.index))


_REMEDIES = {
    "text": "write one value, in quotes if it has brackets or a colon",
    "a list": 'write it as [a, b], or start each item with "- "',
    "a mapping": "write it as key: value lines",
}


def wrong_kind(source: Source, path: Path, value: object, wanted: str) -> InputError:
    kind = kind_of(value)
    if kind in ("list", "mapping"):
        found = f"a {kind}"
    else:
        found = "empty" if kind == "null" else source.quoted(str(value))
    if not path:
        name = "the document"
    else:
        key = source.mask.text(str(path[-2] if isinstance(path[-1], int) else path[-1]))
        name = f"item {path[-1]} of {key}" if isinstance(path[-1], int) else key
    return source.error(f"{name} must be {wanted}, not {found}; {_REMEDIES[wanted]}", path)


def as_text(source: Source, path: Path, value: object) -> str:
    if kind_of(value) == "null":
        return ""
    if isinstance(value, str):
        return str(value)
    raise wrong_kind(source, path, value, "text")


def as_list(source: Source, path: Path, value: object) -> list[Any]:
    if isinstance(value, list):
        return value
    if kind_of(value) == "null":
        return []
    raise wrong_kind(source, path, value, "a list")


def as_mapping(source: Source, path: Path, value: object) -> dict[str, Any]:
    if isinstance(value, dict):
        return value
    if kind_of(value) == "null":
        return {}
    raise wrong_kind(source, path, value, "a mapping")
