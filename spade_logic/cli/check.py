"""Validate pipelines: files, folders, or - for stdin. With no path, validate the block collection
in this folder. Exits 0 if all is valid, 1 if not, and 2 for a wrong call, setting or rule."""

import gc
import os
import sys
from argparse import Namespace
from collections.abc import Iterable
from typing import NamedTuple

from spade_logic.checking.checker import Locking, check_collection, check_pipeline, unreadable
from spade_logic.checking.discovery import (
    Candidate,
    Skipped,
    discover,
    means_several,
    open_candidate,
    read_source,
)
from spade_logic.checking.loading import has_folder
from spade_logic.checking.project import Project, Workspace
from spade_logic.checking.subject import PipelineSubject
from spade_logic.checking.verdict import Verdict
from spade_logic.cli.arguments import Parser, options
from spade_logic.cli.output import wants_colour
from spade_logic.documents.reader import Document
from spade_logic.reports.report import FORMATS, Rendered, open_report
from spade_logic.support.errors import InputError, UsageError
from spade_logic.support.text import printable

_FILES_WORTH_A_WORKER = 40
_BYTES_BETWEEN_COLLECTIONS = 2_000_000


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


class _Outcome(NamedTuple):
    rendered: Rendered
    exit_code: int | None
    """None for a file that was skipped."""


def execute(parsed: Namespace) -> int:
    _refuse_conflicts(parsed)
    run = _Run(parsed)
    if not parsed.paths:
        verdict = check_collection(run.workspace.project_in(os.curdir), os.curdir)
        return run.print([_Outcome(run.report.render(verdict), verdict.exit_code)])
    entries = discover(parsed.paths, trust_names=not parsed.only_pipelines)
    if len(entries) < _FILES_WORTH_A_WORKER or "-" in parsed.paths:
        return run.print(map(run.check, entries))
    from spade_logic.support.workers import spread, with_progress

    outcomes = spread(run.check, entries, _FILES_WORTH_A_WORKER)
    # On a terminal the bar comes first, and the results after it.
    return run.print(list(with_progress(outcomes, len(entries), "file")))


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
        self.uncollected = 0

    def check(self, entry: Candidate | Skipped) -> _Outcome:
        if self.uncollected > _BYTES_BETWEEN_COLLECTIONS:
            self.uncollected = 0
            gc.collect()
        source = None
        try:
            if isinstance(entry, Candidate):
                source = read_source(entry.path)
                self.uncollected += len(source.data)
                opened = open_candidate(entry, source)
                if isinstance(opened, Document):
                    return self._check(self.workspace.project_of(entry.path), opened)
                entry = opened
        except InputError as error:
            return self._outcome(unreadable(entry.path, error, source))
        return _Outcome(Rendered(err=printable(str(entry)) + "\n" if entry.reason else ""), None)

    def _check(self, project: Project, document: Document) -> _Outcome:
        if not (self.parsed.fix or self.parsed.diff):
            return self._outcome(check_pipeline(project, document, self.locking))
        from spade_logic.checking.fixing import fixed, save
        from spade_logic.reports.diffs import diff

        before = document.source
        verdict = check_pipeline(project, document, self.locking._replace(write=False))
        after, count = fixed(project, verdict, self.parsed.unsafe_fixes)
        if self.parsed.diff:
            rendered, code = self._outcome(verdict)
            patch = diff(before, after, for_terminal=sys.stdout.isatty())
            return _Outcome(Rendered(patch, rendered.err), code or int(count > 0))
        if count:
            save(before, after)
        if count or (isinstance(verdict.subject, PipelineSubject) and verdict.subject.unbound):
            verdict = check_pipeline(project, after if count else document, self.locking)
        verdict.fixed = count
        return self._outcome(verdict)

    def _outcome(self, verdict: Verdict) -> _Outcome:
        return _Outcome(self.report.render(verdict), verdict.exit_code)

    def print(self, outcomes: Iterable[_Outcome]) -> int:
        codes, data = [], []
        for rendered, code in outcomes:
            _write(rendered)
            if code is not None:
                codes.append(code)
                data.append(rendered.data)
        _write(self.report.finish(data, invalid=sum(map(bool, codes))))
        if not codes and not self.parsed.only_pipelines:
            raise InputError(f"no pipeline found in {', '.join(self.parsed.paths)}")
        return max(codes, default=0)


def _write(rendered: Rendered) -> None:
    sys.stdout.write(rendered.out)
    if rendered.err:
        sys.stdout.flush()
        sys.stderr.write(rendered.err)
