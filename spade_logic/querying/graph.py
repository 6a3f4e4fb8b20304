"""Draws a pipeline's wiring, with its maps as nested boxes, as text, Mermaid or DOT."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from spade_logic.checking.subject import PipelineSubject
from spade_logic.checking.verdict import judge
from spade_logic.datalog.language.values import Row, Value, in_order
from spade_logic.rulebook import interface
from spade_logic.support.errors import LimitError
from spade_logic.support.text import printable, shorten

# Deeper maps are drawn inside the deepest box, so that indentation stays bounded.
_DEEPEST_BOX = 8
_MOST_COLUMNS = 8
_COLOURS = {"error": ("#fde0dd", "#c0392b"), "warning": ("#fff3cd", "#b8860b")}


class Carried:
    """What the rules know of the data on each wire, in words for `graph` and the editor."""

    def __init__(self, subject: PipelineSubject) -> None:
        self._model, self._masked = subject.model, subject.source.mask.text

    @cached_property
    def _can_list_columns(self) -> bool:
        """False if listing them passes the row limit, as on a long chain that adds columns."""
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
    faults: list[str]
    """Its findings, as in "error: cycle", with the errors first."""

    @property
    def level(self) -> str:
        return self.faults[0].partition(":")[0] if self.faults else ""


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
            self._nodes[name] = Node(f"b{position}", shown, masked(type_name), [])
        for hit in sorted(judge(subject).hits, key=lambda hit: hit.rule.level):
            if block := hit.block(subject):
                faults = self._nodes[subject.names.at[block[0]]].faults
                fault = f"{hit.rule.level}: {hit.rule.name}"
                faults += [] if fault in faults else [fault]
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
            self._nodes[name] = Node(f"m{len(self._nodes)}", shown, "no such block", [])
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


def _ports(edge: Edge) -> str:
    return f"{edge.output} → {edge.input}" if edge.input else "feeds nothing"


def as_text(graph: Graph) -> Iterator[str]:
    incoming: dict[str, list[Edge]] = {}
    for edge in graph.edges:
        incoming.setdefault(edge.target.key, []).append(edge)
    margin = ""
    for step, node in graph.layout():
        if step == "open":
            yield printable(f"{margin}┌─ for each item of {node.name}")
            margin += "│ "
        elif step == "close":
            margin = margin[:-2]
            yield f"{margin}└─"
        else:
            marks = "".join(f"  [{fault}]" for fault in node.faults)
            yield printable(f"{margin}{node.name} ({node.type}){marks}")
            for edge in incoming.get(node.key, ()):
                source = edge.source.name + (f".{edge.output}" if edge.output else "")
                source += f"  ({'; '.join(edge.carries)})" if edge.carries else ""
                yield printable(f"{margin}    {edge.input or '(nothing)'} <- {source}")


def as_mermaid(graph: Graph) -> Iterator[str]:
    def label(*lines: str) -> str:
        # Entity codes keep quotes, brackets, HTML and Markdown from meaning anything.
        escaped = (
            re.sub(r"[^\w @.,→-]|\b_|_\b", lambda m: f"#{ord(m[0])};", printable(s)) for s in lines
        )
        return '"' + ("<br>".join(escaped) or " ") + '"'

    yield "flowchart TD"
    for step, node in graph.layout():
        if step == "open":
            yield f"  subgraph in_{node.key}[{label('for each item of ' + node.name)}]"
        elif step == "close":
            yield "  end"
        else:
            style = f":::{node.level}" if node.level else ""
            yield f"  {node.key}[{label(node.name, node.type, *node.faults)}]{style}"
    for edge in graph.edges:
        arrow = "-->" if edge.input else "-.->"
        yield f"  {edge.source.key} {arrow}|{label(_ports(edge), *edge.carries)}| {edge.target.key}"
    for level, (fill, stroke) in _COLOURS.items():
        yield f"  classDef {level} fill:{fill},stroke:{stroke},color:#000"


def as_dot(graph: Graph) -> Iterator[str]:
    def label(*lines: str) -> str:
        shown = (printable(shorten(line, 200)) for line in lines)
        escaped = (s.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for s in shown)
        return 'label="' + "\\n".join(escaped) + '"'

    yield "digraph pipeline {"
    yield f'  graph [{label(graph.name)}, labelloc=t, fontname="Helvetica"];'
    yield '  node [shape=box, style="rounded,filled", fillcolor=white, fontname="Helvetica"];'
    yield '  edge [fontname="Helvetica", fontsize=10];'
    for step, node in graph.layout():
        if step == "open":
            title = label("for each item of " + node.name)
            yield f"  subgraph cluster_{node.key} {{"
            yield f"  {title}; style=dashed; labeljust=l; fontsize=10;"
        elif step == "close":
            yield "  }"
        else:
            fill, stroke = _COLOURS.get(node.level, ("white", "black"))
            text = label(node.name, node.type, *node.faults)
            yield f'  {node.key} [{text}, fillcolor="{fill}", color="{stroke}"];'
    for edge in graph.edges:
        style = "" if edge.input else ", style=dashed"
        text = label(*(f" {line}" for line in (_ports(edge), *edge.carries)))
        yield f"  {edge.source.key} -> {edge.target.key} [{text}{style}];"
    yield "}"


DRAWINGS = {"text": as_text, "mermaid": as_mermaid, "dot": as_dot}
