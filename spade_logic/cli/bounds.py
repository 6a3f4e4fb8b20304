"""The options that bound a search."""

from argparse import Namespace

from spade_logic.cli.arguments import Parser, names, whole_number
from spade_logic.searching.bounds import Bounds, Effort


def declare_bounds(parser: Parser, purpose: str, blocks: int | None) -> None:
    add = parser.add_argument
    add("--max-blocks", type=whole_number, default=blocks, metavar="N", help=purpose)
    purpose, default = "in each block; default: %(default)s", Bounds().references
    add("--max-references", type=whole_number, default=default, metavar="K", help=purpose)
    parser.repeated("--types", "PATTERN", "search only these block types, such as 'gdal.*'")
    purpose = "for each search; default: %(default)s"
    add("--timeout", type=float, default=Effort().seconds, metavar="SECONDS", help=purpose)


def effort(parsed: Namespace) -> Effort:
    bounds = Bounds(parsed.max_blocks, parsed.max_references, names(parsed.types))
    return Effort(bounds, parsed.timeout, label="Searching")
