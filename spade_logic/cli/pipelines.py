"""Loading the pipelines that a command's paths name, one at a time or in worker processes."""

import gc
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, pairwise
from typing import Any, TypeVar

from spade_logic.checking.batches import FEWEST_FILES, MOST_FILES, Deferred, in_batches
from spade_logic.checking.discovery import (
    Candidate,
    Skipped,
    discover,
    means_several,
    none_found,
    open_candidate,
)
from spade_logic.checking.project import Project, Workspace
from spade_logic.cli.arguments import open_workspace
from spade_logic.cli.output import note
from spade_logic.documents.reader import Document
from spade_logic.documents.source import Source
from spade_logic.support.errors import InputError

Result = TypeVar("Result")
Failure = TypeVar("Failure")
_FILES_WORTH_A_WORKER = 100
_BYTES_BETWEEN_COLLECTIONS = 2_000_000


class Pipelines:
    """The pipelines at the paths. One that does not load is reported, and sets `exit_code`."""

    def __init__(self, parsed: Namespace, for_queries: bool = True) -> None:
        self._paths = parsed.paths
        self._entries = discover(parsed.paths)
        self.several = means_several(parsed.paths)
        self.workspace = open_workspace(parsed, for_queries, one_file=not self.several)
        self.exit_code = 0

    def each(
        self,
        work: Callable[[Project, Document], Result | Deferred[Result]],
        in_workers: bool = False,
    ) -> Iterator[Result]:
        worth = _FILES_WORTH_A_WORKER if in_workers else None
        found = False
        for outcome in for_each(self._entries, self.workspace, work, _error_of, worth):
            if isinstance(outcome, InputError):
                note(f"Error: {outcome}")
                self.exit_code = 1
            else:
                found = True
                yield outcome
        if not found:
            if self.exit_code:
                raise SystemExit(self.exit_code)
            raise none_found(self._paths, self._entries)


def _error_of(_path: str, error: InputError, _source: Source | None) -> InputError:
    return error


def for_each(
    entries: Sequence[Candidate | Skipped],
    workspace: Workspace,
    work: Callable[[Project, Document], Result | Deferred[Result]],
    failed: Callable[[str, InputError, Source | None], Failure],
    files_worth_a_worker: int | None,
) -> Iterator[Result | Failure]:
    """Call `work` for each pipeline, or `failed` if it does not load, and note skipped files."""
    uncollected = 0

    def finish(job: Deferred[Result], path: str, source: Source) -> Result | Failure:
        try:
            return job.finish()
        except InputError as error:
            return failed(path, error, source)

    def attempt(entry: Candidate | Skipped) -> Any:
        nonlocal uncollected
        if isinstance(entry, Skipped):
            return entry
        if uncollected > _BYTES_BETWEEN_COLLECTIONS:
            uncollected = 0
            gc.collect()
        source = None
        try:
            source = entry.read()
            uncollected += len(source.data)
            opened = open_candidate(entry, source)
            if isinstance(opened, Skipped):
                return opened
            job = work(workspace.project_of(entry.path), opened)
        except InputError as error:
            return failed(entry.path, error, source)
        if isinstance(job, Deferred):
            return Deferred(job.subject, job.wanted, partial(finish, job, entry.path, source))
        return job

    outcomes: Iterable[Result | Failure | Skipped]
    outcomes = in_batches(map(attempt, entries), may_fork=bool(files_worth_a_worker))
    piped = any(isinstance(entry, Candidate) and entry.piped for entry in entries)
    if files_worth_a_worker and len(entries) >= files_worth_a_worker and not piped:
        from spade_logic.support.workers import cores, spread

        # The first few files run before the workers start, and load what all of them need.
        size = min(MOST_FILES, len(entries) // (2 * cores()) + 1)
        starts = [0, *range(FEWEST_FILES, len(entries), size), len(entries)]
        shares = [entries[start:end] for start, end in pairwise(starts)]
        worth = max(1, round(files_worth_a_worker * len(shares) / len(entries)))
        done = spread(lambda share: list(in_batches(map(attempt, share))), shares, worth, "batch")
        outcomes = chain.from_iterable(done)
    for outcome in outcomes:
        if not isinstance(outcome, Skipped):
            yield outcome
        elif outcome.reason:
            note(str(outcome))
