"""A document's outline: its syntax tree, with offsets. Broken YAML is outlined up to its error."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import yaml

from spade_logic.documents import limits
from spade_logic.documents.events import Events, consume_events
from spade_logic.documents.source_text import Path, SourceText
from spade_logic.support.errors import InputError

_KINDS = {
    yaml.ScalarEvent: "scalar",
    yaml.MappingStartEvent: "mapping",
    yaml.SequenceStartEvent: "list",
    yaml.AliasEvent: "alias",
}
_PROPERTIES = re.compile(r"(?:[&!]\S*\s+(?:#.*\s+)*)*")


class Node:
    """A scalar, alias, list or mapping. A mapping's children alternate key and value."""

    __slots__ = (
        *("_entries", "children", "end", "flow", "in_flow", "kind"),
        *("opening", "plain", "start", "tag", "target", "text"),
    )

    def __init__(self, kind: str, start: int, end: int, text: str = "") -> None:
        self.kind, self.start, self.end, self.text = kind, start, end, text
        self.children: list[Node] = []
        self.opening = start
        """Where a scalar's anchor or tag starts, if it has one."""
        self.tag = ""
        self.flow = self.in_flow = self.plain = False
        self.target: Node | None = None  # What an alias stands for.
        self._entries: dict[str, tuple[Node, Node]] | None = None

    @property
    def entries(self) -> dict[str, tuple["Node", "Node"]]:
        if self._entries is None:
            children = self.children if self.kind == "mapping" else []
            pairs = zip(children[::2], children[1::2], strict=False)
            self._entries = {key.text: (key, value) for key, value in pairs}
        return self._entries

    def entry(self, step: str | int) -> tuple["Node", "Node"] | None:
        """The key and value nodes for a key or a position. A list gives its item as both."""
        if isinstance(step, str):
            return self.entries.get(step)
        found = self.kind == "list" and 0 < step <= len(self.children)
        return (self.children[step - 1],) * 2 if found else None

    def locate(self, path: Path, key: bool = False) -> "Node":
        """The node that a finding at this path points at. An alias or a merge ends the path."""
        name, node = self, self
        for step in path:
            entry = node.entry(step)
            if entry is None:
                if "<<" in node.entries and self.definition(path):
                    return node.entries["<<"][1]
                return node if node.kind == "alias" else name
            name, node = entry
        return name if key or node.start == node.end else node

    def definition(self, path: Path) -> tuple["Node", "Node"] | None:
        """The key and value nodes at a path, following aliases and merges."""
        entry: tuple[Node, Node] | None = self, self
        for step in path:
            entry = entry and entry[1].inherited(step)
        return entry

    def inherited(self, step: str | int) -> tuple["Node", "Node"] | None:
        """Like `entry`, but it also looks behind an alias and in merged mappings."""
        waiting, seen = [self], set()
        while waiting:
            node = waiting.pop()
            node = node.target or node
            entry = node.entry(step)
            if entry:
                return entry
            if "<<" in node.entries and node not in seen:
                seen.add(node)
                merged = node.entries["<<"][1]
                merged = merged.target or merged
                waiting += reversed(merged.children) if merged.kind == "list" else [merged]
        return None

    def value(self, *path: str | int) -> "Node | None":
        entry = self.definition(path)
        return entry[1] if entry else None

    def text_at(self, *path: str | int) -> str:
        value = self.value(*path)
        return value.text if value else ""

    def items(self, key: str) -> list["Node"]:
        """The items of the list under a key. Any other value has none."""
        value = self.value(key)
        value = value and (value.target or value)
        return value.children if value and value.kind == "list" else []

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, in the order of the text."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting += reversed(node.children)


def written_ids(root: Node) -> Iterator[tuple[Node, bool]]:
    """Each block's id (with True) and each reference's target (with False), in a pipeline."""
    for block in root.items("blocks"):
        if name := block.value("id"):
            yield name, True
        for reference in block.items("inputs"):
            yield reference.value("block") or reference, False


def read_part(source: SourceText, extent: slice) -> Node:
    """The outline of the one mapping that starts the extent."""
    text = source.text[extent]
    indent = 0 if text[0] == "{" else source.position(extent.start)[1] - 1
    part = read_outline(SourceText.of_text(source.path, " " * indent + text))
    shift = extent.start - indent
    for node in part.walk():
        node.opening += shift
        node.start += shift
        node.end += shift
    return part


def read_outline(source: SourceText) -> Node:
    stack: list[Node] = []

    def consume(events: Events) -> None:
        stack[:] = [Node("list", 0, 0)]
        anchors: dict[str, Node] = {}
        for event in events:
            kind = _KINDS.get(type(event))
            if kind:
                node = _node(kind, event, source.text, anchors)
                node.in_flow = stack[-1].flow
                stack[-1].children.append(node)
                if kind == "mapping" or kind == "list":
                    node.flow = bool(event.flow_style)
                    stack.append(node)
            elif type(event) in (yaml.MappingEndEvent, yaml.SequenceEndEvent):
                node = stack.pop()
                # A block collection's end mark lies at the next token, past any comments.
                node.end = event.end_mark.index if node.flow else node.children[-1].end
            if (len(stack) == 1 and stack[0].children) or len(stack) > limits.NESTING + 1:
                return

    with suppress(InputError):
        consume_events(source, consume)
    for unfinished in stack:
        unfinished.end = len(source.text)
    return stack[0].children[0] if stack[0].children else Node("scalar", 0, 0)


def _node(kind: str, event: Any, text: str, anchors: dict[str, Node]) -> Node:
    start, end = event.start_mark.index, event.end_mark.index
    node = Node(kind, start, end, event.value if kind == "scalar" else "")
    node.plain = kind == "scalar" and not event.style
    if kind == "alias":
        node.target = anchors.get(event.anchor)
        node.text = node.target.text if node.target else ""
    elif event.anchor or event.tag:
        anchors[event.anchor] = node
        node.tag = "" if event.tag in (None, "!") else event.tag
        properties = _PROPERTIES.match(text, start, end)
        node.start = properties.end() if properties and kind == "scalar" else start
    return node
