"""Validate pipelines: files, folders, or - for stdin. With no path, validate the block collection
in this folder. Exits 0 if all is valid, 1 if not, and 2 for a wrong call, setting or rule."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterable

from spade_logic.checking.checker import Locking, check_collection, check_pipeline, unreadable
from spade_logic.checking.discovery import discover, means_several
from spade_logic.checking.loading import has_folder
from spade_logic.checking.project import Project, Workspace
from spade_logic.cli.arguments import Parser, options
from spade_logic.cli.output import wants_colour
from spade_logic.cli.pipelines import for_each, none_found
from spade_logic.documents.reader import Document
from spade_logic.documents.source import Source
from spade_logic.reports.formats import FORMATS, open_report
from spade_logic.reports.report import Outcome, Rendered
from spade_logic.support.errors import InputError, UsageError

_FILES_WORTH_A_WORKER = 40


def declare(parser: Parser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH")
    parser.blocks()
    parser.rules()
    parser.selection()
    parser.engine()
    parser.add_argument("--format", choices=FORMATS, help="default: full on a terminal, else spade")
    parser.flag("--strict", "fail on warnings too")
    parser.flag("--locked", "fail if a short code has no binding, and write no lockfile")
    parser.flag("--no-write", "write no lockfile")
    parser.flag("--fix", "make the fixes that keep the pipeline's meaning")
    parser.flag("--diff", "print the fixes as a patch, and write nothing")
    parser.flag("--unsafe-fixes", "with --fix or --diff, also make guesses")
    parser.flag(
        "--only-pipelines", "skip named files that are not pipelines, as a folder walk does"
    )


def execute(parsed: Namespace) -> int:
    _refuse_conflicts(parsed)
    run = _Run(parsed)
    if not parsed.paths:
        verdict = check_collection(run.workspace.project_in(os.curdir), os.curdir)
        return run.print([run.report.outcome(verdict)])
    entries = discover(parsed.paths, trust_names=not parsed.only_pipelines)
    return run.print(for_each(entries, run.workspace, run.check, run.failed, _FILES_WORTH_A_WORKER))


def _refuse_conflicts(parsed: Namespace) -> None:
    if parsed.unsafe_fixes and not (parsed.fix or parsed.diff):
        raise UsageError("--unsafe-fixes goes with --fix or --diff")
    if parsed.diff and parsed.format not in (None, "spade", "full"):
        raise UsageError(f"--diff and --format {parsed.format} both need stdout")
    if (
        parsed.fix
        and not parsed.diff
        and (parsed.no_write or "-" in parsed.paths or not all(map(has_folder, parsed.paths)))
    ):
        raise UsageError("--fix rewrites files; with --no-write or -, use --diff")


class _Run:
    def __init__(self, parsed: Namespace) -> None:
        self.parsed = parsed
        self.workspace = Workspace(options(parsed))
        self.locking = Locking(write=not (parsed.no_write or parsed.diff), required=parsed.locked)
        several = means_several(parsed.paths)
        as_spade = self.workspace.options.select == ("spade",) or not sys.stderr.isatty()
        name = parsed.format or ("spade" if as_spade else "full")
        self.report = open_report(name, several, wants_colour())

    def check(self, project: Project, document: Document) -> Outcome:
        if self.parsed.fix or self.parsed.diff:
            from spade_logic.cli.fix import check_and_fix

            return check_and_fix(project, document, self.locking, self.report, self.parsed)
        return self.report.outcome(check_pipeline(project, document, self.locking))

    def failed(self, path: str, error: InputError, source: Source | None) -> Outcome:
        return self.report.outcome(unreadable(path, error, source))

    def print(self, outcomes: Iterable[Outcome]) -> int:
        codes, data = [], []
        for rendered, code in outcomes:
            _write(rendered)
            codes.append(code)
            data.append(rendered.data)
        _write(self.report.finish(data, invalid=sum(map(bool, codes))))
        if not codes and not self.parsed.only_pipelines:
            raise none_found(self.parsed.paths)
        return max(codes, default=0)


def _write(rendered: Rendered) -> None:
    sys.stdout.write(rendered.out)
    if rendered.err:
        sys.stdout.flush()
        sys.stderr.write(rendered.err)
