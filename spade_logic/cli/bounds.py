"""The options that bound a search."""

from argparse import Namespace

from spade_logic.cli.arguments import Parser, names, whole_number
from spade_logic.searching.outcomes import DEFAULT_SECONDS, Bounds


def declare_bounds(parser: Parser, purpose: str, blocks: int | None) -> None:
    add = parser.add_argument
    add("--max-blocks", type=whole_number, default=blocks, metavar="N", help=purpose)
    purpose, default = "in each block; default: %(default)s", Bounds().references
    add("--max-references", type=whole_number, default=default, metavar="K", help=purpose)
    parser.repeated("--types", "PATTERN", "search only these block types, such as 'gdal.*'")
    purpose = "for each search; default: %(default)s"
    add("--timeout", type=float, default=DEFAULT_SECONDS, metavar="SECONDS", help=purpose)


def bounds(parsed: Namespace) -> Bounds:
    return Bounds(parsed.max_blocks, parsed.max_references, names(parsed.types))
