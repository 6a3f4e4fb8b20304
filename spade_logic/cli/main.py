"""The entry point: picks the command, and turns every failure into a message and an exit code."""

import gc
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import Any

# Each command's module and summary. Its function is run_NAME, whose docstring is its --help text.
COMMANDS = {
    "check": ("check", "validate pipelines, or the block collection in this folder"),
    "add": ("editing", "append a block to a pipeline, wired and with its args"),
    "rename": ("editing", "rename a short code, and keep its UUID"),
    "lock": ("editing", "bind new short codes, and resolve merge conflicts in lockfiles"),
    "convert": ("editing", "turn a pipeline's short codes into UUIDs, or the reverse"),
    "diff": ("diff", "compare two versions of pipelines, and say what Spade will run again"),
    "query": ("questions", "ask a question of pipelines' facts"),
    "repl": ("repl", "ask questions interactively"),
    "facts": ("questions", "export pipelines' facts, or print the schema"),
    "graph": ("questions", "draw a pipeline's wiring"),
    "blocks": ("blocks", "list, search or show block types, or save a snapshot of them"),
    "rules": ("rules", "list, show, copy or export the rules"),
    "explain": ("questions", "prove a pipeline's findings, or say why a goal holds or fails"),
    "find": ("questions", "search for a small pipeline in which a goal holds"),
    "audit": ("audit", "test the rules: examples, coverage, engines and mutants"),
    "lsp": ("editing", "run the language server on stdin and stdout"),
}
_LONG_RUNNING = ("repl", "find", "audit", "lsp")
# For these, exit code 1 is an answer: "they differ", "there is none" or "some row matches".
_ANSWER_WITH_1 = ["diff"], ["find"], ["query"]
_INTERRUPTED, _PIPE_CLOSED = 130, 141


def run() -> None:
    arguments = sys.argv[1:]
    if not arguments or arguments[0] not in _LONG_RUNNING:
        gc.disable()  # Rows and documents form no cycles, and scanning them doubles a large check.
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        stream: Any = getattr(sys, name) or open(os.devnull, mode)  # noqa: SIM115 (stands in for a closed one)
        # CSV and patches bring their own line ends, which Windows would otherwise translate again.
        newline = None if name == "stdin" else "\n"
        stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline=newline)
        setattr(sys, name, stream)
    try:
        code = main(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        code = _INTERRUPTED
    except BrokenPipeError:
        code = _PIPE_CLOSED
    except (OSError, MemoryError) as error:
        with suppress(OSError):
            print(f"Error: {str(error) or 'out of memory'}", file=sys.stderr)
        code = 2 if arguments[:1] in _ANSWER_WITH_1 else 1
    with suppress(OSError):
        sys.stderr.flush()
    os._exit(code)  # Freeing every object one by one would only cost time.


def main(arguments: Sequence[str]) -> int:
    from spade_logic.cli.arguments import Parser
    from spade_logic.cli.output import report_error
    from spade_logic.support.errors import SpadeLogicError

    try:
        if not arguments or arguments[0] not in COMMANDS:
            return _overview(arguments)
        name, *rest = arguments
        command = getattr(import_module(f"spade_logic.cli.{COMMANDS[name][0]}"), f"run_{name}")
        return int(command(Parser(f"spade-logic {name}", command.__doc__, rest)))
    except SpadeLogicError as error:
        report_error(error)
        return error.exit_code
    except SystemExit as stop:
        return int(stop.code or 0)


def _overview(arguments: Sequence[str]) -> int:
    from spade_logic.support.errors import UsageError
    from spade_logic.support.nearest import did_you_mean
    from spade_logic.support.resources import version

    first = arguments[0] if arguments else ""
    if first in ("--version", "-V"):
        print(f"spade-logic {version()}")
        return 0
    if first not in ("", "-h", "--help", "help"):
        advice = did_you_mean(first, COMMANDS) or "; see spade-logic --help"
        raise UsageError(f"no command {first}{advice}")
    listed = "".join(f"  {name:9}{job}\n" for name, (_, job) in COMMANDS.items())
    usage = f"usage: spade-logic COMMAND [OPTIONS]\n\nA checker for Spade pipelines.\n\n{listed}"
    print(
        f"{usage}\nspade-logic COMMAND --help lists its options.",
        file=sys.stdout if first else sys.stderr,
    )
    return 0 if first else 2
