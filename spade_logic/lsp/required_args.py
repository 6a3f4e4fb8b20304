"""The edit that gives a block the args that its type needs."""

from collections.abc import Mapping

from spade_logic.documents.edits import Edit
from spade_logic.documents.outline import Node
from spade_logic.documents.writer import Scalar, Writer
from spade_logic.lsp.half_typed import Mended

UNSET = Scalar("", "null")
"""For an arg with no default. A rule reports it until it is filled in."""


def adding_args(mended: Mended, block: Node, values: Mapping[str, Scalar]) -> list[Edit]:
    """New args go right after the type, or first in `args`: what follows may be half typed."""
    missing = {name: each for name, each in values.items() if not block.definition(("args", name))}
    _, args = block.entry("args") or (None, None)
    # Args that come through an alias or a merge belong to other blocks too.
    shared = args.kind == "alias" if args else block.inherited("args")
    if not missing or shared or "name" not in block.entries:
        return []
    writer = Writer(mended.source, like=block)
    if args is None:
        edits = writer.adding(block, {"args": missing}, list(block.entries).index("name") + 1)
    elif args.kind == "mapping":
        edits = writer.adding(args, missing, 0)
    else:
        edits = writer.filling(block, "args", missing) if args.kind == "scalar" else []
    return [Edit(mended.original(start), mended.original(end), text) for start, end, text in edits]
