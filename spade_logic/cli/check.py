"""The `check` command."""

import os
import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from itertools import chain

from spade_logic.checking.batches import Deferred
from spade_logic.checking.checker import Locking, check_collection, start_check
from spade_logic.checking.discovery import (
    Entry,
    collections_among,
    discover,
    is_in,
    means_several,
    none_found,
    without_manifests,
)
from spade_logic.checking.loading import has_folder, sibling_lockfile
from spade_logic.checking.project import Project, Workspace
from spade_logic.checking.settings import FORMATS, folder_of
from spade_logic.checking.verdict import Verdict, unreadable
from spade_logic.cli.arguments import Parser, open_workspace
from spade_logic.cli.output import note, wants_colour
from spade_logic.cli.pipelines import for_each
from spade_logic.documents.lockfile import Lockfile, lockfile_path
from spade_logic.documents.reader import Document
from spade_logic.documents.source import Source
from spade_logic.reports.report import Outcome, Rendered, Report
from spade_logic.support.errors import InputError, UsageError
from spade_logic.support.text import counted

_Awaited = Callable[[], Lockfile | None]
_FILES_WORTH_A_WORKER = 40
_LOCKFILE_BYTES_WORTH_A_WORKER = 200_000
_BESIDE_A_PATCH = ("spade", "full")
# Freeing a large pipeline's rows would only cost time, since the process is about to end.
_kept_until_exit: list[Verdict] = []


def run_check(parser: Parser) -> int:
    """Validate pipelines and block collections: files, folders, or - for stdin. With no path,
    validate the collection in this folder. Exits 0 if all is valid, 1 if not, and 2 for a
    wrong call, setting or rule."""
    parser.add_argument("paths", nargs="*", metavar="PATH")
    parser.shared("--blocks", "--inspect", "--rules", "--select", "--ignore")
    parser.engine()
    parser.add_argument(
        "--format",
        choices=FORMATS,
        help="default: the setting, else full on a terminal, else spade",
    )
    parser.flag("--statistics", "print the number of findings of each rule, in their place")
    parser.flag("--strict", "fail on warnings too")
    parser.flag("--locked", "fail if a short code has no binding, and write no lockfile")
    parser.flag("--no-write", "write no lockfile")
    parser.flag("--fix", "make the fixes that keep the pipeline's meaning")
    parser.flag("--diff", "print the fixes as a patch, and write nothing")
    parser.flag("--unsafe-fixes", "with --fix or --diff, also make guesses")
    parser.flag(
        "--only-pipelines", "skip named files that are not pipelines, as a folder walk does"
    )
    parser.flag("--hook", "check the pipelines that a commit of these files affects")
    parser.add_argument(
        "--stdin-filename", metavar="PATH", help="read stdin as this file, with its lockfile"
    )
    parsed = parser.read()
    if parsed.stdin_filename and not parsed.paths:
        parsed.paths = ["-"]
    _refuse_conflicts(parsed)
    run = _Run(parsed)
    if parsed.hook:
        return run.check_commit()
    return run.check_paths() if parsed.paths else run.check_this_collection()


def _refuse_conflicts(parsed: Namespace) -> None:
    if parsed.unsafe_fixes and not (parsed.fix or parsed.diff):
        raise UsageError("--unsafe-fixes goes with --fix or --diff")
    if parsed.diff and parsed.format not in (None, *_BESIDE_A_PATCH):
        raise UsageError(f"--diff and --format {parsed.format} both need stdout")
    if parsed.statistics and (parsed.diff or parsed.format in ("sarif", "github")):
        other = "--diff" if parsed.diff else f"--format {parsed.format}"
        raise UsageError(f"--statistics and {other} both need stdout")
    if parsed.stdin_filename and ("-" not in parsed.paths or parsed.hook):
        raise UsageError("--stdin-filename names what comes from stdin; give - as the path")
    if (
        parsed.fix
        and not parsed.diff
        and (parsed.no_write or "-" in parsed.paths or not all(map(has_folder, parsed.paths)))
    ):
        raise UsageError("--fix rewrites files; with --no-write or -, use --diff")


def open_report(name: str, several: bool, colour: bool) -> Report:
    """The format with this name. The others are not imported."""
    if name == "spade":
        from spade_logic.reports.report import BatchReport

        return BatchReport(several)
    if name == "full":
        from spade_logic.reports.full import FullReport

        return FullReport(several, colour)
    if name == "sarif":
        from spade_logic.reports.sarif import SarifReport

        return SarifReport(several)
    from spade_logic.reports import plain

    if name == "json":
        return plain.JsonReport(several)
    return plain.GithubReport(several) if name == "github" else plain.ConciseReport(several)


def _chosen_report(parsed: Namespace, several: bool, workspace: Workspace) -> Report:
    if parsed.statistics:
        from spade_logic.reports.plain import StatisticsReport

        return StatisticsReport(several, as_json=parsed.format == "json")
    only_spade = workspace.options.select == ("spade",)
    name = parsed.format or ("" if only_spade else _format_setting(parsed, workspace))
    for_a_person = parsed.hook or (sys.stderr.isatty() and not only_spade)
    return open_report(name or ("full" if for_a_person else "spade"), several, wants_colour())


def _format_setting(parsed: Namespace, workspace: Workspace) -> str:
    """A run has one format, so it takes the setting that applies to its first path."""
    path = "" if parsed.hook else parsed.stdin_filename or next(iter(parsed.paths), "")
    name = workspace.project_in(path if os.path.isdir(path) else folder_of(path)).options.format
    return "" if parsed.diff and name not in _BESIDE_A_PATCH else name


class _Run:
    def __init__(self, parsed: Namespace) -> None:
        self.parsed = parsed
        several = parsed.hook or means_several(parsed.paths)
        self.workspace = open_workspace(parsed, one_file=not several)
        self.locking = Locking(write=not (parsed.no_write or parsed.diff), required=parsed.locked)
        self.report = _chosen_report(parsed, several, self.workspace)
        self.checked = 0
        self._lockfile: _Awaited = lambda: None

    def check_this_collection(self) -> int:
        code = self.print([os.curdir], [])
        exact = self.parsed.format == "spade" or self.workspace.project_in(os.curdir).only_spade
        if code and not exact and not os.path.isdir("blocks"):
            note("To check every pipeline in this folder and below, run: spade-logic check .")
        return code

    def check_paths(self) -> int:
        parsed = self.parsed
        entries = discover(parsed.paths, not parsed.only_pipelines, parsed.stdin_filename)
        collections = []
        for folder in collections_among(parsed.paths, entries):
            project = self.workspace.project_in(folder)
            if project.collection_rules:
                collections.append(folder)
                entries = without_manifests(entries, folder)
                if not project.pipeline_rules:
                    entries = [entry for entry in entries if not is_in(entry, folder)]
        with self._reading_lockfile(entries) as self._lockfile:
            code = self.print(collections, entries)
        if not self.checked and not parsed.only_pipelines:
            raise none_found(parsed.paths, entries)
        return code

    def _reading_lockfile(self, entries: Sequence[Entry]) -> AbstractContextManager[_Awaited]:
        """Has another core read the large lockfile of a single pipeline, while that is read."""
        with suppress(OSError, ValueError):
            ((path, *_),) = entries
            if os.path.getsize(lockfile_path(path)) > _LOCKFILE_BYTES_WORTH_A_WORKER:
                from spade_logic.support.workers import in_background

                return in_background(lambda: sibling_lockfile(path))
        return nullcontext(self._lockfile)

    def check_commit(self) -> int:
        from spade_logic.checking.commits import Commit, lockfiles_to_stage

        parsed = self.parsed
        entries = Commit(parsed.paths).pipelines(self.workspace.options)
        code = self.print([], entries)
        for fault in lockfiles_to_stage(entries) if parsed.locked or not parsed.no_write else ():
            note(f"Error: {fault}; git add it, and commit again")
            code = code or 1
        return code

    def check(self, project: Project, document: Document) -> Outcome | Deferred[Outcome]:
        locking, path = self.locking, document.source.path
        if path == self.parsed.stdin_filename:
            locking = locking._replace(write=False)  # The text may never be saved.
        if self.parsed.fix or self.parsed.diff:
            from spade_logic.cli.fix import check_and_fix

            return check_and_fix(project, document, locking, self.report, self.parsed)
        subject, wanted, finish = start_check(project, document, locking, self._lockfile())
        return Deferred(subject, wanted, lambda: self._outcome(finish()))

    def _outcome(self, verdict: Verdict) -> Outcome:
        if not self.report.several:
            _kept_until_exit[:] = [verdict]
        return self.report.outcome(verdict)

    def _check_collection(self, folder: str) -> Outcome:
        verdict = check_collection(self.workspace.project_in(folder), folder)
        rendered, code = self.report.outcome(verdict)
        # With --diff, stdout has the patch alone.
        return Outcome(Rendered(err=rendered.err) if self.parsed.diff else rendered, code)

    def failed(self, path: str, error: InputError, source: Source | None) -> Outcome:
        return self.report.outcome(unreadable(path, error, source))

    def print(self, collections: Sequence[str], entries: Sequence[Entry]) -> int:
        """Check these collections and files, and return the exit code."""
        pipelines = for_each(
            entries, self.workspace, self.check, self.failed, _FILES_WORTH_A_WORKER
        )
        codes, data = [], []
        for rendered, code in chain(map(self._check_collection, collections), pipelines):
            _write(rendered)
            codes.append(code)
            data.append(rendered.data)
        self.checked = len(codes)
        tally = _tally(codes, len(collections)) if self.report.several else ""
        _write(self.report.finish(data, tally))
        return max(codes, default=0)


def _tally(codes: Sequence[int], collections: int) -> str:
    counts = (collections, "collection"), (len(codes) - collections, "pipeline")
    checked = " and ".join(counted(count, noun) for count, noun in counts if count)
    invalid = sum(map(bool, codes))
    return f"{checked} checked: {invalid:,} invalid.\n" if invalid else ""


def _write(rendered: Rendered) -> None:
    sys.stdout.write(rendered.out)
    if rendered.err:
        sys.stdout.flush()
        sys.stderr.write(rendered.err)
