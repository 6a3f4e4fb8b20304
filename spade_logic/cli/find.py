"""Print a smallest pipeline in which a goal holds. Exits 1 if there is none within the bounds."""

import os
from argparse import Namespace

from spade_logic.checking.project import Workspace
from spade_logic.cli.arguments import Parser, names, options, whole_number
from spade_logic.cli.output import write_data, write_lines
from spade_logic.querying.goals import Question
from spade_logic.searching.bounds import Bounds, Effort
from spade_logic.searching.finding import find, none_within


def declare(parser: Parser) -> None:
    parser.add_argument("goal", metavar="GOAL", help="as for query; clauses may come before it")
    declare_bounds(parser, "default: %(default)s", Bounds().blocks)
    parser.shared("--blocks", "--rules")


def execute(parsed: Namespace) -> int:
    project = Workspace(options(parsed), for_queries=True).project_in(os.curdir)
    question = Question(parsed.goal, project.book)
    witness = find(project, question, effort(parsed))
    if witness is None:
        write_lines(none_within(project, effort(parsed).bounds))
        return 1
    write_data(witness)
    return 0


def declare_bounds(parser: Parser, purpose: str, blocks: int | None) -> None:
    """The options that bound a search, which `audit` has too."""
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
