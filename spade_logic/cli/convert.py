"""Print a pipeline with UUIDs in place of its short codes, or with short codes in place of its
UUIDs. With --write, replace the file, and keep every UUID in the lockfile."""

import sys
from argparse import Namespace

from spade_logic.checking.discovery import named
from spade_logic.checking.loading import has_folder, sibling_lockfile
from spade_logic.cli.arguments import Parser
from spade_logic.cli.output import note, write_data, write_lines
from spade_logic.codes.commands import convert, open_pipeline
from spade_logic.codes.converting import FORMS, converted
from spade_logic.documents.pipeline import Pipeline
from spade_logic.documents.reader import read_document


def declare(parser: Parser) -> None:
    parser.add_argument("path", metavar="PATH", help="a pipeline, or - for stdin")
    parser.add_argument("--to", choices=FORMS, required=True)
    parser.flag("--write", "replace the file, instead of printing it")


def execute(parsed: Namespace) -> int:
    if parsed.write:
        write_lines(str(convert(parsed.path, parsed.to, write=True)))
        return 0
    given = named(parsed.path)
    on_disk = has_folder(given.path)
    pipeline = open_pipeline(given.path) if on_disk else Pipeline(read_document(given.read()))
    plan = converted(pipeline, sibling_lockfile(pipeline.source.path), parsed.to, will_write=False)
    if sys.stdout.isatty():
        write_data(plan.pipeline.after.mask.starred())
    else:
        sys.stdout.buffer.write(plan.pipeline.after.data)  # A file to use, so exact to the byte.
    for line in plan.notes:
        note(line)
    if plan.lockfile.changes:
        note("The new codes keep their UUIDs only with --write, which puts them in the lockfile.")
    return 0
