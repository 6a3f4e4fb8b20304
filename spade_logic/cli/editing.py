"""The commands that help to write a pipeline: `add`, `rename`, `lock`, `convert` and `lsp`."""

import sys
from importlib.util import find_spec

from spade_logic.checking.discovery import (
    Skipped,
    discover,
    means_several,
    named,
    none_found,
    open_entry,
)
from spade_logic.checking.loading import has_folder, sibling_lockfile
from spade_logic.checking.settings import Options
from spade_logic.cli.arguments import Parser, open_workspace
from spade_logic.cli.output import note, write_data, write_lines
from spade_logic.codes.commands import carried_out, convert, open_pipeline, pipeline_file, rename
from spade_logic.codes.converting import FORMS, converted
from spade_logic.codes.locking import locked
from spade_logic.codes.sharing import Links
from spade_logic.documents.pipeline import Pipeline
from spade_logic.documents.reader import read_document
from spade_logic.support.errors import InputError, UsageError


def run_add(parser: Parser) -> int:
    """Append a block to a pipeline, with its inputs wired and all its args, and bind its code.
    The file is created if there is none. If the block cannot be added, this says why and
    writes nothing."""
    from spade_logic.authoring.adding import add

    parser.add_argument("path", metavar="PATH")
    parser.add_argument("type", metavar="TYPE")
    purpose = "a block that feeds it, or exactly INPUT=@code.OUTPUT; default: the last block"
    parser.repeated("--from", "@code", purpose)
    parser.repeated("--arg", "NAME=VALUE", "an arg; the others get their defaults")
    parser.add_argument("--id", metavar="@code", help="default: the last part of TYPE")
    parser.shared("--blocks", "--inspect", "--rules")
    parsed = parser.read()
    args: dict[str, object] = {}
    for name, equals, value in (each.partition("=") for each in parsed.arg):
        if not equals or name in args:
            raise UsageError("give each arg once, as --arg NAME=VALUE")
        args[name] = value
    workspace = open_workspace(parsed, one_file=True)
    change = add(workspace, parsed.path, parsed.type, vars(parsed)["from"], args, parsed.id)
    write_lines(str(change))
    return 0


def run_rename(parser: Parser) -> int:
    """Rename a short code in a pipeline and its lockfile, so that it keeps its UUID. If it is
    already renamed in the pipeline, this moves the old UUID to it."""
    parser.add_argument("path", metavar="PATH")
    parser.add_argument("old", metavar="OLD", help="a short code; the @ may be left out")
    parser.add_argument("new", metavar="NEW")
    parsed = parser.read()
    write_lines(str(rename(parsed.path, parsed.old, parsed.new)))
    return 0


def run_lock(parser: Parser) -> int:
    """Give each new short code a UUID in its pipeline's lockfile, and resolve Git's conflict
    markers there by merging both sides. Takes pipelines, lockfiles and folders."""
    parser.add_argument("paths", nargs="+", metavar="PATH")
    parser.flag("--prune", "drop the bindings of codes that are no longer used")
    purpose = "give this code a new UUID, so that Spade runs the blocks that read it again"
    parser.repeated("--renew", "CODE", purpose)
    parsed = parser.read()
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


def run_convert(parser: Parser) -> int:
    """Print a pipeline with UUIDs in place of its short codes, or with short codes in place of
    its UUIDs. With --write, replace the file, and keep every UUID in the lockfile."""
    parser.add_argument("path", metavar="PATH", help="a pipeline, or - for stdin")
    parser.add_argument("--to", choices=FORMS, required=True)
    parser.flag("--write", "replace the file, instead of printing it")
    parsed = parser.read()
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
    if plan.lockfiles[0].changes:
        note("The new codes keep their UUIDs only with --write, which puts them in the lockfile.")
    return 0


def run_lsp(parser: Parser) -> int:
    """Run the language server on stdin and stdout, for an editor to start."""
    parser.shared("--blocks", "--rules", "--select", "--ignore")
    parser.flag("--stdio", "changes nothing; some editors add it")
    parsed = parser.read()
    if find_spec("pygls") is None:
        raise UsageError(
            'the language server needs the lsp extra; run pip install ".[lsp]" in a clone of '
            "spade-logic"
        )
    from spade_logic.lsp.server import Server

    return Server(Options.of(vars(parsed))).serve()
