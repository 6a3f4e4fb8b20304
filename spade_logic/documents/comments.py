"""Finds a document's comments. YAML's parser drops them, so they are sought between values."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator

from spade_logic.documents.outline import Node
from spade_logic.documents.pipeline import Pipeline
from spade_logic.documents.source import BLOCK_HEADER, Source

_COMMENT, _HEADER = re.compile(r"#[^\r\n]*"), re.compile(BLOCK_HEADER)


def comments(source: Source, outline: Node | None = None) -> Iterator[tuple[int, str]]:
    """Each comment's offset and text. Beyond a partial `outline`, any # is taken to start one."""
    text, done = source.text, 0
    nodes = (outline or source.outline).walk() if "#" in text else ()
    scalars = [(n.start, n.end) for n in nodes if n.kind == "scalar" and n.start < n.end]
    for start, end in *scalars, (len(text), len(text)):
        header = _HEADER.match(text, start)
        for found in _COMMENT.finditer(text, done, header.end() if header else start):
            yield found.start(), found[0].rstrip()
        done = end


def outline_near(pipeline: Pipeline, offsets: Iterable[int]) -> Node:
    """A list of the blocks at these offsets and of the block after each, which is quick to outline.

    If some offset may lie outside the blocks, this is the outline of the whole file.
    """
    source, starts = pipeline.source, pipeline.source.block_starts()
    positions = {bisect_right(starts, at) for at in offsets}
    outside = [0] if list(pipeline.root)[-1:] == ["blocks"] else [0, len(starts)]
    if not source.offsets or not positions.isdisjoint(outside):
        return source.outline
    near = sorted(positions | {position + 1 for position in positions if position < len(starts)})
    blocks = Node("list", 0, 0)
    blocks.children = [entry[1] for at in near if (entry := source.node_at(("blocks", at)))]
    return blocks
