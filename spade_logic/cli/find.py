"""Print a smallest pipeline in which a goal holds. Exits 1 if there is none within the bounds."""

import os
from argparse import Namespace

from spade_logic.checking.project import Workspace
from spade_logic.cli.arguments import Parser, options
from spade_logic.cli.bounds import declare_bounds, effort
from spade_logic.cli.output import write_data, write_lines
from spade_logic.querying.goals import Question
from spade_logic.searching.bounds import Bounds
from spade_logic.searching.finding import find, none_within


def declare(parser: Parser) -> None:
    parser.add_argument("goal", metavar="GOAL", help="as for query; clauses may come before it")
    declare_bounds(parser, "default: %(default)s", Bounds().blocks)
    parser.blocks()
    parser.rules()


def execute(parsed: Namespace) -> int:
    project = Workspace(options(parsed), for_queries=True).project_in(os.curdir)
    question = Question(parsed.goal, project.book)
    witness = find(project, question, effort(parsed))
    if witness is None:
        write_lines(none_within(project, effort(parsed).bounds))
        return 1
    write_data(witness)
    return 0
