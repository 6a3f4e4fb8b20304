"""A graph as terminal text, Mermaid or DOT."""

import re
from collections.abc import Iterator

from spade_logic.querying.graph import Edge, Graph, Node
from spade_logic.support.text import printable, shorten

_COLOURS = {"error": ("#fde0dd", "#c0392b"), "warning": ("#fff3cd", "#b8860b")}


def _level(node: Node) -> str:
    return "error" if node.errors else "warning" if node.warnings else ""


def _faults(node: Node) -> list[str]:
    return [f"error: {rule}" for rule in node.errors] + [f"warning: {r}" for r in node.warnings]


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
            marks = "".join(f"  [{fault}]" for fault in _faults(node))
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
            style = f":::{_level(node)}" if _level(node) else ""
            yield f"  {node.key}[{label(node.name, node.type, *_faults(node))}]{style}"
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
            fill, stroke = _COLOURS.get(_level(node), ("white", "black"))
            text = label(node.name, node.type, *_faults(node))
            yield f'  {node.key} [{text}, fillcolor="{fill}", color="{stroke}"];'
    for edge in graph.edges:
        style = "" if edge.input else ", style=dashed"
        text = label(*(f" {line}" for line in (_ports(edge), *edge.carries)))
        yield f"  {edge.source.key} -> {edge.target.key} [{text}{style}];"
    yield "}"


DRAWINGS = {"text": as_text, "mermaid": as_mermaid, "dot": as_dot}
