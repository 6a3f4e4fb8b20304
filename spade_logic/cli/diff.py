"""The `diff` command."""

import sys

from spade_logic.cli.arguments import Parser, open_workspace
from spade_logic.cli.output import note
from spade_logic.comparing.report import Diff
from spade_logic.comparing.versions import compare_files, compare_with_revision
from spade_logic.support.errors import InputError, UsageError
from spade_logic.support.text import to_json


def run_diff(parser: Parser) -> int:
    """Compare two versions of a pipeline: diff OLD NEW, or diff --git REV [PATH...] for the
    pipelines at some paths. Shows changed blocks, wiring and findings, and what Spade will
    run again. Exits 0 for no difference, 1 for some, and 2 for trouble."""
    parser.add_argument("paths", nargs="*", metavar="PATH")
    parser.add_argument(
        "--git",
        metavar="REV",
        help="compare the working tree with REV or, for REV..., with where this branch left it",
    )
    parser.add_argument(
        "--fail-on",
        choices=("change", "stale"),
        default="change",
        help="stale: exit 1 only if Spade will or may restore a wrong result",
    )
    parser.formats("text", "markdown", "json")
    parser.shared("--blocks", "--rules", "--select", "--ignore")
    parser.engine()
    parsed = parser.read()
    if parsed.git is None and len(parsed.paths) != 2:
        raise UsageError("name two pipelines, OLD and NEW, or a revision with --git REV")
    try:
        if parsed.git is None:
            found = Diff(compare_files(open_workspace(parsed), *parsed.paths))
        else:
            found = Diff(compare_with_revision(open_workspace(parsed), parsed.git, parsed.paths))
    except (InputError, OSError) as error:  # Exit code 1 would claim a difference.
        note(f"Error: {error}")
        return 2
    for file in found.files:
        if file.error:
            note(f"Error: {file.error}")
    if parsed.format == "json":
        print(to_json(found.record))
    elif not all(file.error for file in found.files):
        sys.stdout.write(found.markdown if parsed.format == "markdown" else found.text)
    only_stale = parsed.fail_on == "stale" and found.exit_code != 2
    return int(found.stale) if only_stale else found.exit_code
