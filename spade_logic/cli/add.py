"""Append a block to a pipeline, with its inputs wired and all its args, and bind its code. The file
is created if there is none. If the block cannot be added, this says why and writes nothing."""

from argparse import Namespace

from spade_logic.authoring.adding import add
from spade_logic.checking.project import Workspace
from spade_logic.cli.arguments import Parser, options
from spade_logic.cli.output import write_lines
from spade_logic.support.errors import UsageError


def declare(parser: Parser) -> None:
    parser.add_argument("path", metavar="PATH")
    parser.add_argument("type", metavar="TYPE")
    purpose = "a block that feeds it, or exactly INPUT=@code.OUTPUT; default: the last block"
    parser.repeated("--from", "@code", purpose)
    parser.repeated("--arg", "NAME=VALUE", "an arg; the others get their defaults")
    parser.add_argument("--id", metavar="@code", help="default: the last part of TYPE")
    parser.shared("--blocks", "--rules")


def execute(parsed: Namespace) -> int:
    args: dict[str, object] = {}
    for name, equals, value in (each.partition("=") for each in parsed.arg):
        if not equals or name in args:
            raise UsageError("give each arg once, as --arg NAME=VALUE")
        args[name] = value
    workspace = Workspace(options(parsed), one_file=True)
    change = add(workspace, parsed.path, parsed.type, vars(parsed)["from"], args, parsed.id)
    write_lines(str(change))
    return 0
