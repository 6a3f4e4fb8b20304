"""Run the language server on stdin and stdout, for an editor to start."""

from argparse import Namespace
from importlib.util import find_spec

from spade_logic.cli.arguments import Parser, options
from spade_logic.support.errors import UsageError


def declare(parser: Parser) -> None:
    parser.shared("--blocks", "--rules", "--select", "--ignore")
    parser.flag("--stdio", "changes nothing; some editors add it")


def execute(parsed: Namespace) -> int:
    if find_spec("pygls") is None:
        raise UsageError(
            'the language server needs the lsp extra; run pip install ".[lsp]" in a clone of '
            "spade-logic"
        )
    from spade_logic.lsp.server import Server

    return Server(options(parsed)).serve()
