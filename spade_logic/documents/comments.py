"""Where a document's comments are."""

import re
from collections.abc import Iterator

from spade_logic.documents.outline import Node
from spade_logic.documents.source import Source

_COMMENT = re.compile(r"#[^\r\n]*")
_BLOCK_HEADER = re.compile(r"[|>][-+0-9]*([ \t]+#[^\r\n]*)")


def comments(source: Source) -> Iterator[tuple[int, str]]:
    """Each comment's offset and text, in order. A # inside a value starts none."""
    text, done = source.text, 0
    if "#" not in text:
        return
    scalars = (node for node in source.outline.walk() if node.kind == "scalar")
    for node in *scalars, Node("scalar", len(text), len(text)):
        if node.start < node.end or node.start == len(text):
            end = node.start
            if header := _BLOCK_HEADER.match(text, node.start):
                end = header.end()
            for found in _COMMENT.finditer(text, done, end):
                yield found.start(), found[0].rstrip()
            done = node.end


def header_comment(source: Source, scalar: Node) -> str:
    """The comment after a block scalar's | or >, with the space before it."""
    found = _BLOCK_HEADER.match(source.text, scalar.start, scalar.end)
    return found[1] if found else ""
