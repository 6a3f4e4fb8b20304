"""Going through the pipelines at some paths, for the commands that only read them."""

import os
from argparse import Namespace
from collections.abc import Callable, Iterator
from typing import TypeVar

from spade_logic.checking.discovery import (
    Candidate,
    Skipped,
    discover,
    means_several,
    open_entry,
    read_source,
)
from spade_logic.checking.loading import STDIN
from spade_logic.checking.project import Project, Workspace
from spade_logic.checking.subject import PipelineSubject
from spade_logic.cli.arguments import options
from spade_logic.cli.output import note
from spade_logic.documents.reader import Document, read_document
from spade_logic.querying.answers import load_for_questions
from spade_logic.support.errors import InputError, UsageError

Result = TypeVar("Result")
_FILES_WORTH_A_WORKER = 100


def one_pipeline(parsed: Namespace, all_types: bool = True) -> PipelineSubject:
    if os.path.isdir(parsed.path):
        raise UsageError(f"{parsed.path} is a folder; name one pipeline")
    source = read_source(STDIN if parsed.path == "-" else parsed.path)
    project = Workspace(options(parsed), for_queries=True).project_of(source.path)
    return load_for_questions(project, read_document(source), all_types)


class Pipelines:
    """A file that does not load is reported, sets `exit_code`, and does not stop the rest."""

    def __init__(self, parsed: Namespace, for_queries: bool = True) -> None:
        self._paths = parsed.paths
        self._entries = discover(parsed.paths)
        self.workspace = Workspace(options(parsed), for_queries=for_queries)
        self.several = means_several(parsed.paths)
        self.exit_code = 0

    def each(
        self, work: Callable[[Project, Document], Result], in_workers: bool = False
    ) -> Iterator[Result]:
        def attempt(entry: Candidate | Skipped) -> tuple[Result] | Skipped | InputError:
            try:
                opened = open_entry(entry)
                if isinstance(opened, Skipped):
                    return opened
                return (work(self.workspace.project_of(entry.path), opened),)
            except InputError as error:
                return error

        outcomes: Iterator[tuple[Result] | Skipped | InputError] = map(attempt, self._entries)
        if in_workers and self.several and "-" not in self._paths:
            from spade_logic.support.workers import spread

            outcomes = spread(attempt, self._entries, _FILES_WORTH_A_WORKER)
        found = False
        for outcome in outcomes:
            if isinstance(outcome, InputError):
                note(f"Error: {outcome}")
                self.exit_code = 1
            elif not isinstance(outcome, Skipped):
                found = True
                yield outcome[0]
            elif outcome.reason:
                note(str(outcome))
        if not found:
            if self.exit_code:
                raise SystemExit(self.exit_code)
            raise InputError(f"no pipeline found in {', '.join(self._paths)}")
