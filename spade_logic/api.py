"""The Python interface. It never prints or exits, and writes a lockfile only when asked."""

import gc
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypedDict, Unpack

from spade_logic.catalog.catalog import of_manifests
from spade_logic.checking.checker import Locking, check_pipeline
from spade_logic.checking.discovery import Skipped, discover, means_several, open_entry
from spade_logic.checking.findings import Finding
from spade_logic.checking.loading import STRING
from spade_logic.checking.project import Workspace
from spade_logic.checking.settings import Options, Path, strings
from spade_logic.checking.verdict import unreadable
from spade_logic.comparing.report import Diff as Diff
from spade_logic.documents.manifest import Manifest, read_manifest
from spade_logic.documents.reader import Document, read_document
from spade_logic.documents.source import Source
from spade_logic.reports.report import BatchReport, offered
from spade_logic.reports.tables import records
from spade_logic.searching.bounds import Bounds, Effort
from spade_logic.support.errors import InputError, UsageError

if TYPE_CHECKING:
    from spade_logic.codes.commands import Change

GivenManifest = Path | Mapping[str, Any]
"""YAML text, the path of a manifest, or its parsed content."""


class Setup(TypedDict, total=False):
    """The keyword arguments of every entry point. They mean what the command's options do."""

    blocks: Path | Iterable[Path]
    manifests: Mapping[str, GivenManifest]
    rules: Path | Iterable[Path]
    select: str | Iterable[str]
    ignore: str | Iterable[str]
    strict: bool
    inspect: bool
    engine: Literal["auto", "compiled", "pydatalog"]


class Result(NamedTuple):
    path: str
    valid: bool
    findings: list[Finding]
    output: str
    """What `spade-logic check` prints when piped: stdout, then stderr."""
    wrote: str | None
    """The lockfile, if the check wrote it."""


class Answers(list[dict[str, str | int | float]]):
    """The rows of a query's answer. It knows its `columns` even if it has no row."""

    def __init__(self, rows: Iterable[dict[str, str | int | float]], columns: list[str]) -> None:
        super().__init__(rows)
        self.columns = columns

    def to_pandas(self) -> Any:
        """A DataFrame with these columns. It needs pandas, which spade-logic does not install."""
        return import_module("pandas").DataFrame(self, columns=self.columns)


class Proof(NamedTuple):
    holds: bool
    """Whether the goal has an answer or, with no goal, whether there is a finding."""
    text: str
    record: dict[str, Any]
    """As from `spade-logic explain --format json`."""

    def __str__(self) -> str:
        return self.text


class Checker:
    """Reads the settings, rules and manifests once, for any number of checks."""

    def __init__(self, **setup: Unpack[Setup]) -> None:
        self._workspace = _workspace(setup)

    def check(self, path: Path, *, write_lockfile: bool = False, locked: bool = False) -> Result:
        return self._check(os.fspath(path), Source.read, Locking(write_lockfile, locked))

    def check_text(self, text: str | bytes) -> Result:
        return self._check(STRING, lambda _: _source(text), Locking())

    def _check(self, path: str, read: Callable[[str], Source], locking: Locking) -> Result:
        with _collector_paused():
            try:
                source = read(path)
                verdict = check_pipeline(self._workspace.project_of(path), source, locking)
            except InputError as error:
                verdict = unreadable(path, error)
            out, err, _ = BatchReport(several=False).render(verdict)
            return Result(verdict.path, verdict.valid, offered(verdict), out + err, verdict.wrote)


class _OneCheck(Checker):
    """A checker for one pipeline, which reads only the manifests that it uses."""

    def __init__(self, setup: Setup) -> None:
        self._workspace = _workspace(setup, one_file=True)


def check(
    path: Path, *, write_lockfile: bool = False, locked: bool = False, **setup: Unpack[Setup]
) -> Result:
    """Check a pipeline file. One that does not load gives a finding of the rule load-error."""
    return _OneCheck(setup).check(path, write_lockfile=write_lockfile, locked=locked)


def check_text(text: str | bytes, **setup: Unpack[Setup]) -> Result:
    """Check a pipeline that is not in a file, and so has no lockfile."""
    return _OneCheck(setup).check_text(text)


class Pipelines:
    """Loaded pipelines, to be asked any number of questions. `load` makes one."""

    def __init__(self, documents: Iterable[Document], several: bool, setup: Setup) -> None:
        from spade_logic.querying.answers import Loaded, load_for_questions

        workspace = _workspace(setup, for_queries=True)
        self._engine = setup.get("engine", "auto")
        with _collector_paused():
            subjects = [
                load_for_questions(workspace.project_of(each.source.path), each)
                for each in documents
            ]
        self._loaded = Loaded(workspace, subjects, several)
        self.notes: list[str] = []
        """What the command would have noted on stderr about the last query."""

    def query(self, goal: str, *, corpus: bool = False) -> Answers:
        """Sorted, distinct rows by variable. A goal with no variables gives [{}] or [].

        With `corpus`, it runs once over all files, and a pipeline's relations start with its file.
        """
        from spade_logic.querying.answers import Inquiry

        with _collector_paused():
            answer = self._loaded.answer(Inquiry(goal, self._engine, corpus))
        self.notes = answer.notes
        return Answers(records(answer.columns, answer.rows), answer.columns)

    def explain(self, goal: str | None = None, depth: int | None = None) -> Proof:
        """Prove each finding or the goal, or say why the goal fails."""
        from spade_logic.querying.explanation import Explanation, explanation_record
        from spade_logic.querying.explanation_text import explanation_text
        from spade_logic.querying.goals import Question

        subject = self._loaded.only("explain")
        question = None if goal is None else Question(goal, subject.project.book)
        with _collector_paused():
            found = Explanation(subject, question, depth)
            return Proof(bool(found.claims), explanation_text(found), explanation_record(found))

    def logic(self) -> Any:
        """A pyDatalog Logic with the facts and rules. `Logic(it)` makes it a thread's own."""
        from spade_logic.querying.exports import pydatalog_logic

        return pydatalog_logic(self._loaded.only("logic"))


def load(*paths: Path, **setup: Unpack[Setup]) -> Pipelines:
    """Load files and folders for queries. Invalid pipelines load; unreadable ones raise.

    With no path, goals can ask about block types alone.
    """
    names = [os.fspath(path) for path in paths]
    with _collector_paused():
        documents = [
            each for each in map(open_entry, discover(names)) if not isinstance(each, Skipped)
        ]
    if names and not documents:
        raise InputError(f"no pipeline found in {', '.join(names)}")
    return Pipelines(documents, means_several(names), setup)


def load_text(text: str | bytes, **setup: Unpack[Setup]) -> Pipelines:
    return Pipelines([read_document(_source(text))], False, setup)


def find(
    goal: str,
    *,
    max_blocks: int = Bounds().blocks,
    max_references: int = Bounds().references,
    types: str | Iterable[str] = (),
    timeout: float = Effort().seconds,
    **setup: Unpack[Setup],
) -> str | None:
    """A small pipeline in which the goal holds, as YAML; None if none is within the bounds.

    Raises UndecidedError at the timeout, or if the goal depends on what the search leaves out.
    """
    from spade_logic.querying.goals import Question
    from spade_logic.searching import finding

    project = _workspace(setup, for_queries=True).project_in(os.curdir)
    effort = Effort(Bounds(max_blocks, max_references, strings(types)), timeout)
    return finding.find(project, Question(goal, project.book), effort)


def diff(old: Path, new: Path, **setup: Unpack[Setup]) -> Diff:
    """Compare two pipeline files. One that does not load gives the status "failed"."""
    from spade_logic.comparing.versions import compare_files

    with _collector_paused():
        return Diff(compare_files(_workspace(setup), os.fspath(old), os.fspath(new)))


def diff_git(revision: str, *paths: Path, **setup: Unpack[Setup]) -> Diff:
    """Compare the pipelines at these paths, or in the current folder, with a Git revision."""
    from spade_logic.comparing.versions import compare_with_revision

    with _collector_paused():
        return Diff(compare_with_revision(_workspace(setup), revision, strings(paths)))


def add(
    path: Path,
    block_type: str,
    *,
    sources: str | Iterable[str] = (),
    args: Mapping[str, object] | None = None,
    code: str | None = None,
    **setup: Unpack[Setup],
) -> "Change":
    """Append a block, wired and with all its args, and bind its code. A refusal writes nothing."""
    from spade_logic.authoring import adding

    workspace = _workspace(setup, one_file=True)
    with _collector_paused():
        wanted = block_type, strings(sources), args or {}, code
        return adding.add(workspace, os.fspath(path), *wanted)


def _source(text: str | bytes) -> Source:
    return Source.of_text(STRING, text) if isinstance(text, str) else Source(STRING, text)


def _workspace(setup: Setup, for_queries: bool = False, one_file: bool = False) -> Workspace:
    unknown = setup.keys() - Setup.__annotations__.keys()
    if unknown:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    engine = setup.get("engine", "auto")
    if engine not in ("auto", "compiled", "pydatalog"):
        raise UsageError(f"no engine {engine}; use compiled or pydatalog")
    options = Options.of(setup)
    if "manifests" not in setup:
        return Workspace(options, None, for_queries, one_file)
    manifests = {name: _manifest(name, given) for name, given in setup["manifests"].items()}
    return Workspace(options, of_manifests(manifests, given=True), for_queries)


def _manifest(name: str, given: GivenManifest) -> Manifest:
    if isinstance(given, os.PathLike):
        return read_manifest(Source.read(os.fspath(given)))
    if not isinstance(given, str):
        given = json.dumps(dict(given), ensure_ascii=False, default=str)
    return read_manifest(Source.of_text(f"<manifest {name}>", given))


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Pause garbage collection, whose scans of a large pipeline's rows would double the time."""
    running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if running:
            gc.enable()
