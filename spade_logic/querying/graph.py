"""A pipeline's resolved wiring, as nodes and edges inside nested maps."""

from collections.abc import Iterator
from typing import NamedTuple

from spade_logic.checking.subject import PipelineSubject
from spade_logic.checking.verdict import Verdict
from spade_logic.datalog.language.values import Value, in_order

# Deeper maps are drawn inside the deepest box, so that indentation stays bounded.
_DEEPEST_BOX = 8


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


class Graph:
    def __init__(self, subject: PipelineSubject) -> None:
        self.name = subject.pipeline.name
        self._subject = subject
        self._nodes: dict[Value, Node] = {
            position: Node(f"b{position}", subject.name("position", position), type_name, [], [])
            for position, _, type_name in subject.pipeline.blocks
        }
        for hit in Verdict(subject.path).evaluate(subject).hits:
            block = hit.block(subject)
            if block:
                node = self._nodes[block[0]]
                faults = node.errors if hit.rule.level == "error" else node.warnings
                faults += [] if hit.rule.name in faults else [hit.rule.name]
        self.edges = list(self._edges())
        self._inside: dict[Value, list[Value]] = {}
        chains = {node: (chain, depth) for node, chain, depth in subject.model.rows("context")}
        boxes: dict[Value, Value] = {"": ""}
        for uuid, (chain, depth) in sorted(chains.items(), key=lambda item: item[1][1]):
            boxes[uuid] = chain if int(depth) <= _DEEPEST_BOX else boxes.get(chain, "")
        for key in self._nodes:
            block = subject.block("position", key)
            box = boxes.get(subject.uuid(block[1]), "") if block else ""
            self._inside.setdefault(self._key(box) if box else "", []).append(key)

    def _key(self, uuid: Value) -> Value:
        block = self._subject.block("id", uuid)
        if block is None and uuid not in self._nodes:
            name = self._subject.name("id", uuid)
            self._nodes[uuid] = Node(f"m{len(self._nodes)}", name, "no such block", [], [])
        return block[0] if block else uuid

    def _edges(self) -> Iterator[Edge]:
        model = self._subject.model
        lost = {row[:2] for row in model.rows("replaced")}
        wires: dict[tuple[Value, Value], list[tuple[str, str]]] = {}
        for position, turn, _, index, _, output, _, name in in_order(model.rows("takes")):
            if (position, turn) not in lost:
                wires.setdefault((position, index), []).append((str(output), str(name)))
        for position, index, target, _, output, _ in model.rows("reference"):
            source = self._nodes[self._key(target)]
            for ports in wires.get((position, index), [(str(output), "")]):
                yield Edge(source, self._nodes[position], *ports)

    def layout(self, box: Value = "") -> Iterator[tuple[str, Node]]:
        """Each node as a "node" step; after a map come "open", what is inside it, and "close"."""
        for key in self._inside.get(box, ()):
            yield "node", self._nodes[key]
            if key in self._inside:
                yield "open", self._nodes[key]
                yield from self.layout(key)
                yield "close", self._nodes[key]
