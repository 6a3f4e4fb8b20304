"""Give each new short code a UUID in its pipeline's lockfile, and resolve Git's conflict markers
there by merging both sides. Takes pipelines, lockfiles and folders."""

from argparse import Namespace

from spade_logic.checking.discovery import Skipped, discover, means_several, none_found, open_entry
from spade_logic.cli.arguments import Parser
from spade_logic.cli.output import note, write_lines
from spade_logic.codes.commands import carried_out, pipeline_file
from spade_logic.codes.locking import locked
from spade_logic.codes.sharing import Links
from spade_logic.documents.pipeline import Pipeline
from spade_logic.support.errors import InputError, UsageError


def declare(parser: Parser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH")
    parser.flag("--prune", "drop the bindings of codes that are no longer used")
    parser.add_argument(
        "--renew",
        action="append",
        default=[],
        metavar="CODE",
        help="give this code a new UUID, so that Spade runs the blocks that read it again",
    )


def execute(parsed: Namespace) -> int:
    if parsed.renew and means_several(parsed.paths):
        raise UsageError("--renew takes one pipeline")
    entries = discover([pipeline_file(path) for path in parsed.paths])
    exit_codes, links = [], Links()
    for entry in entries:
        try:
            opened = open_entry(entry)
            if not isinstance(opened, Skipped):
                plan = locked(Pipeline(opened), links, parsed.prune, parsed.renew)
                write_lines(str(carried_out(plan)))
                exit_codes.append(0)
            elif opened.reason:
                note(str(opened))
        except InputError as error:
            note(f"Error: {error}")
            exit_codes.append(error.exit_code)
    if not exit_codes:
        raise none_found(parsed.paths, entries)
    return max(exit_codes)
