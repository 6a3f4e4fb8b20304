"""Rename a short code in a pipeline and its lockfile, so that it keeps its UUID. If it is already
renamed in the pipeline, this moves the old UUID to it."""

from argparse import Namespace

from spade_logic.cli.arguments import Parser
from spade_logic.cli.output import write_lines
from spade_logic.codes.commands import rename


def declare(parser: Parser) -> None:
    parser.add_argument("path", metavar="PATH")
    parser.add_argument("old", metavar="OLD", help="a short code; the @ may be left out")
    parser.add_argument("new", metavar="NEW")


def execute(parsed: Namespace) -> int:
    write_lines(str(rename(parsed.path, parsed.old, parsed.new)))
    return 0
