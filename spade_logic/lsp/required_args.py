"""The edit that gives a block the args that its type needs."""

from collections.abc import Iterable

from spade_logic.checking.findings import Edit
from spade_logic.documents.outline import Node
from spade_logic.documents.scalars import spelled
from spade_logic.documents.source import Source
from spade_logic.lsp.code_actions import Mended
from spade_logic.support.text import quote


def adding_args(typed: Source, mended: Mended, block: Node, names: Iterable[str]) -> Edit | None:
    """The values are left null, which a rule reports until they are filled in."""
    missing = [name for name in names if not block.definition(("args", name))]
    key, args = block.entry("args") or (None, None)
    # Args that come through an alias or a merge belong to other blocks too.
    shared = args.kind == "alias" if args else block.inherited("args")
    if not missing or shared or "name" not in block.entries:
        return None
    name_key, name = block.entries["name"]
    spell = quote if mended.source.text[name_key.start] == '"' else spelled
    pairs = ", ".join(f"{spell(each)}: null" for each in missing)
    lines = [f"{spell(each)}: " for each in missing]

    def inserted(offset: int, text: str) -> Edit:
        return Edit(mended.original(offset), mended.original(offset), text)

    def below(above: Node, mapping: Node, lines: list[str]) -> Edit:
        indent = mended.source.indent_of(mapping)
        return _lines_below(typed, mended.original(above.end), [indent + each for each in lines])

    deeper = [f"  {line}" for line in lines]
    if key is None or args is None:
        if block.flow:
            return inserted(name.end, f", {spell('args')}: {{{pairs}}}")
        return below(name, block, [f"{spell('args')}:", *deeper])
    if args.kind != "mapping":
        return below(key, block, deeper) if args.start == args.end and not block.flow else None
    if not args.flow:
        return below(key, args, lines) if args.children else None
    if args.children:
        return inserted(args.children[0].start, f"{pairs}, ")
    return inserted(mended.source.text.index("{", args.start) + 1, pairs)


def _lines_below(source: Source, offset: int, lines: list[str]) -> Edit:
    line, end = source.position(offset)[0], source.line_end
    if line == len(source.line_starts):
        return Edit(len(source.text), len(source.text), end + end.join(lines))
    start = source.line_starts[line]
    return Edit(start, start, end.join(lines) + end)
