"""Draw which output feeds which input, with maps as boxes and faulty blocks marked."""

from argparse import Namespace

from spade_logic.cli.arguments import Parser
from spade_logic.cli.pipelines import one_pipeline
from spade_logic.querying.drawing import DRAWINGS
from spade_logic.querying.graph import Graph


def declare(parser: Parser) -> None:
    parser.add_argument("path", metavar="PATH")
    parser.shared("--blocks", "--inspect", "--rules", "--select", "--ignore")
    parser.engine()
    parser.formats(*DRAWINGS)


def execute(parsed: Namespace) -> int:
    print("\n".join(DRAWINGS[parsed.format](Graph(one_pipeline(parsed, all_types=False)))))
    return 0
