"""A pipeline's resolved wiring, as nodes and edges inside nested maps."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from spade_logic.checking.subject import PipelineSubject
from spade_logic.checking.verdict import judge
from spade_logic.datalog.language.values import Row, Value, in_order
from spade_logic.rulebook import interface
from spade_logic.support.errors import LimitError
from spade_logic.support.text import shorten

# Deeper maps are drawn inside the deepest box, so that indentation stays bounded.
_DEEPEST_BOX = 8
_MOST_COLUMNS = 8


class Carried:
    """What the rules know of the data on each wire, in words for `graph` and the editor."""

    def __init__(self, subject: PipelineSubject) -> None:
        self._model, self._masked = subject.model, subject.source.mask.text

    @cached_property
    def _can_list_columns(self) -> bool:
        """False past the row limit, which a very long chain that keeps adding columns reaches."""
        with suppress(LimitError):
            return bool(self._model.rows(interface.KNOWN_COLUMN))
        return False

    def columns(self, block: Value, output: Value) -> list[str]:
        if not self._can_list_columns:
            return []
        rows = self._model.matching(interface.KNOWN_COLUMN, {0: block, 1: output})
        return sorted(self._masked(str(row[2])) for row in rows)

    def phrases(self, block: Value, output: Value, most_columns: int) -> list[str]:
        """The format, the other traits and then the columns, as far as they are known."""
        wire = {0: block, 1: output}
        rows = in_order(self._model.matching(interface.KNOWN_DATA, wire))
        phrases = [str(value) for *_, trait, value in rows if trait == "format"]
        phrases += [
            f"{trait} {shorten(self._masked(str(value)), 40)}"
            for *_, trait, value in rows
            if trait not in ("format", "extension")
        ]
        if columns := self.columns(block, output):
            left_out = len(columns) - most_columns
            listed = ", ".join(columns[:most_columns]) + f" and {left_out} more" * (left_out > 0)
            is_complete = self._model.matching(interface.ALL_KNOWN, wire)
            phrases.append(f"columns {listed}" if is_complete else f"columns include {listed}")
        return phrases


class Node(NamedTuple):
    key: str
    name: str
    type: str
    errors: list[str]
    warnings: list[str]


class Edge(NamedTuple):
    source: Node
    target: Node
    output: str
    input: str
    """Empty for a reference that feeds nothing."""
    carries: list[str]


class Graph:
    def __init__(self, subject: PipelineSubject) -> None:
        self._masked = masked = subject.source.mask.text
        self.name = masked(subject.pipeline.name)
        self._subject = subject
        self._nodes: dict[Value, Node] = {}
        for position, _, type_name in subject.pipeline.blocks:
            name = subject.names.at[position]
            shown = masked(subject.name("block", name))
            self._nodes[name] = Node(f"b{position}", shown, masked(type_name), [], [])
        for hit in judge(subject).hits:
            block = hit.block(subject)
            if block:
                node = self._nodes[subject.names.at[block[0]]]
                faults = node.errors if hit.rule.level == "error" else node.warnings
                faults += [] if hit.rule.name in faults else [hit.rule.name]
        self.edges = list(self._edges())
        self._inside: dict[Value | None, list[Value]] = {}
        """The nodes in each map's box. None is the top level."""
        boxes = self._boxes()
        firsts = {row[0]: row[1] for row in subject.model.rows(interface.HAS_ID)}
        for key in self._nodes:
            self._inside.setdefault(boxes.get(firsts.get(key, key)), []).append(key)

    def _boxes(self) -> dict[Value, Value | None]:
        """The map in whose box each block is drawn."""
        model = self._subject.model
        depths = {block: int(depth) for block, depth in model.rows(interface.MAP_DEPTH)}
        boxes: dict[Value, Value | None] = {}
        for block, around in sorted(model.rows(interface.INSIDE_MAP), key=lambda r: depths[r[0]]):
            boxes[block] = around if depths[block] <= _DEEPEST_BOX else boxes.get(around)
        return boxes

    def _node(self, name: Value) -> Node:
        if name not in self._nodes:
            shown = self._masked(str(name)) or self._subject.uuid("")
            self._nodes[name] = Node(f"m{len(self._nodes)}", shown, "no such block", [], [])
        return self._nodes[name]

    def _edges(self) -> Iterator[Edge]:
        model, carried = self._subject.model, Carried(self._subject)
        wires: dict[Row, list[tuple[str, str]]] = {}
        for block, index, output, name in in_order(model.rows(interface.FEEDS)):
            wires.setdefault((block, index), []).append((str(output), str(name)))
        for block, index, output in model.rows(interface.EXPLICIT):
            wires.setdefault((block, index), [(str(output), "")])
        for block, index, source in model.rows(interface.REFERENCE):
            for output, name in wires.get((block, index), [("", "")]):
                ports = self._masked(output), self._masked(name)
                carries = carried.phrases(source, output, _MOST_COLUMNS)
                yield Edge(self._node(source), self._nodes[block], *ports, carries)

    def layout(self, box: Value | None = None) -> Iterator[tuple[str, Node]]:
        """Each node as a "node" step; after a map come "open", what is inside it, and "close"."""
        for key in self._inside.get(box, ()):
            yield "node", self._nodes[key]
            if key in self._inside:
                yield "open", self._nodes[key]
                yield from self.layout(key)
                yield "close", self._nodes[key]
