"""The `repl` command."""

import re
import sys
from argparse import Namespace
from collections.abc import Callable

from spade_logic.cli.arguments import Parser
from spade_logic.cli.output import note, report_error, write_lines
from spade_logic.cli.pipelines import Pipelines
from spade_logic.cli.questions import CORPUS_HELP
from spade_logic.cli.session import Session
from spade_logic.datalog.language.parser import is_unfinished
from spade_logic.querying.answers import Loaded, load_for_questions
from spade_logic.support.errors import InputError, SpadeLogicError, UsageError


def run_repl(parser: Parser) -> int:
    """Ask questions about pipelines, at a prompt or from piped lines. :help lists the commands."""
    parser.add_argument("paths", nargs="*", metavar="PATH")
    parser.shared("--blocks", "--inspect", "--rules", "--select", "--ignore")
    parser.engine("auto")
    parser.flag("--corpus", CORPUS_HELP)
    parsed = parser.read()
    if "-" in parsed.paths:
        raise UsageError("the REPL reads its entries from stdin, so the pipeline must be a file")
    session = Session(lambda: _load(parsed), parsed.engine, parsed.corpus)
    read_line: Callable[[str], str] = _piped_line
    if sys.stdin.isatty():
        from spade_logic.cli.prompt import line_editor

        read_line = line_editor(session)
        note(f"Loaded {', '.join(parsed.paths) or 'no pipeline'}. Enter a goal, or :help.")
    exit_code = 0
    while True:
        try:
            reply = session.respond(_entry(read_line))
            if reply:
                write_lines(reply)
                sys.stdout.flush()
        except SpadeLogicError as error:
            report_error(error)
            if read_line is _piped_line:  # A script has no other way to notice.
                exit_code = max(exit_code, error.exit_code)
        except KeyboardInterrupt:
            if read_line is _piped_line:
                raise
        except EOFError:
            return exit_code


def _load(parsed: Namespace) -> Loaded:
    pipelines = Pipelines(parsed)
    try:
        subjects = list(pipelines.each(load_for_questions)) if parsed.paths else []
    except SystemExit:
        raise InputError("no pipeline could be loaded") from None
    return Loaded(pipelines.workspace, subjects, pipelines.several)


def _piped_line(prompt: str) -> str:
    line = sys.stdin.buffer.readline()
    if not line:
        raise EOFError
    return line.decode("utf-8-sig", "replace").rstrip("\r\n")


def _entry(read_line: Callable[[str], str]) -> str:
    """An empty line, or the end of the input, ends an entry that is still open."""
    entry = read_line("?- ")
    while is_unfinished(re.sub(r"^:explain|^:find[\s0-9]*", "", entry)):
        try:
            line = read_line("|  ")
        except EOFError:
            break
        if not line.strip():
            break
        entry += "\n" + line
    return entry
