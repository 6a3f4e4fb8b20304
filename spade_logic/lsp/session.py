"""The files that are open in the editor, and the latest check of each."""

import os
from collections.abc import Callable, Iterable
from glob import escape, glob
from typing import Any, NamedTuple, TypeVar, cast

from lsprotocol import types
from pygls.uris import from_fs_path, to_fs_path

from spade_logic.checking.checker import check_collection, check_pipeline
from spade_logic.checking.discovery import Candidate, open_candidate
from spade_logic.checking.loading import STRING
from spade_logic.checking.project import Project
from spade_logic.checking.settings import Options, find_own_blocks, find_settings
from spade_logic.checking.subject import PipelineSubject
from spade_logic.checking.verdict import Verdict, unreadable
from spade_logic.documents import recognition
from spade_logic.documents.edits import Rewrite
from spade_logic.documents.lockfile import SUFFIX, Lockfile, LockfileError, lockfile_path
from spade_logic.documents.reader import Document
from spade_logic.documents.source import Source
from spade_logic.lsp.pages import Page
from spade_logic.lsp.projects import Opened, stamp
from spade_logic.support.errors import InputError, UsageError

Result = TypeVar("Result")
# A collection's manifests, and the folders in which an entrypoint may appear.
_IN_COLLECTION = ("", "*/", "src/*/", "blocks/*")


class Checked(NamedTuple):
    page: Page
    project: Project | None
    """None if the settings, the rules or the blocks fail to open."""
    verdict: Verdict

    @property
    def subject(self) -> PipelineSubject | None:
        subject = self.verdict.subject
        return subject if isinstance(subject, PipelineSubject) else None


class Session:
    def __init__(self, options: Options) -> None:
        self.encoding = "utf-16"
        self.versioned_edits = False
        """Whether edits may name a version, so that the editor refuses them for a changed text."""
        self.pages: dict[str, Page] = {}
        """The open files by URI. The one that was edited last comes last."""
        self._options = options
        self._projects: dict[tuple[str | None, str], Opened] = {}
        self._results: dict[str, dict[object, tuple[object, Any]]] = {}

    def put(self, uri: str, text: str, version: int) -> None:
        path = to_fs_path(uri) if uri.startswith("file:") else None
        source = Source.of_text(os.path.normpath(path) if path else STRING, text)
        self.pages.pop(uri, None)
        self.pages[uri] = Page(uri, source, self.encoding, version)

    def close(self, uri: str) -> None:
        self.pages.pop(uri, None)
        self._results.pop(uri, None)

    def unsaved(self, path: str) -> Source | None:
        """The editor's text of a file, if that is open."""
        return next((page.source for page in self.pages.values() if page.source.path == path), None)

    def page_of(self, source: Source, current: Page) -> Page:
        """The open page that this source came from, or else a page for the file on disk."""
        for page in current, *self.pages.values():  # Untitled pages all have one path.
            if (page.source.path, page.source.data) == (source.path, source.data):
                return page
        return Page(
            from_fs_path(os.path.abspath(source.path)) or source.path, source, self.encoding
        )

    def workspace_edit(self, rewrites: Iterable[Rewrite], current: Page) -> types.WorkspaceEdit:
        pages = ((self.page_of(r.before, current), s) for r in rewrites for s in r.splices)
        edited = [(page, [*map(page.edit, splice.edits)]) for page, splice in pages if splice.edits]
        if not self.versioned_edits:
            return types.WorkspaceEdit(changes={page.uri: edits for page, edits in edited})
        identifier = types.OptionalVersionedTextDocumentIdentifier
        return types.WorkspaceEdit(
            document_changes=[
                types.TextDocumentEdit(identifier(uri=page.uri, version=page.version), edits)
                for page, edits in edited
            ]
        )

    def checked(self, uri: str) -> Checked | None:
        """The check of an open pipeline. None for other files."""
        page = self.pages.get(uri)
        read = self._cached(uri, _as_pipeline, page.source) if page else None
        if page is None or read is None:
            return None
        opened, path = (
            self._opened(os.path.dirname(page.source.path)),
            lockfile_path(page.source.path),
        )
        lockfile = self._cached(uri, _lockfile, path, self.unsaved(path), state=stamp(path))
        verdict = self._cached(uri, _pipeline_verdict, page.source, read, opened, lockfile)
        return Checked(page, None if opened.failure else opened.project, verdict)

    def checked_manifest(self, page: Page) -> Checked | None:
        """The check of the collection that an open file is a manifest of. None for other files."""
        blocks = os.path.dirname(page.source.path)
        if not self._cached(page.uri, _is_manifest, page.source, state=stamp(blocks)):
            return None
        folder = os.path.dirname(blocks)
        opened = self._opened(folder)
        project = opened.project
        if project is None:
            verdict = self._cached(
                page.uri, unreadable, page.source.path, opened.failure, page.source
            )
            return Checked(page, None, verdict)
        if not project.collection_rules:
            return None
        sources = (each.source for each in self.pages.values())
        unsaved = {source for source in sources if os.path.dirname(source.path) == blocks}
        paths = (
            path for each in _IN_COLLECTION for path in glob(os.path.join(escape(folder), each))
        )
        stamps = {path: stamp(path) for path in paths}
        verdict = self._cached(folder, check_collection, project, folder, unsaved, state=stamps)
        return Checked(page, project, verdict)

    def forget_stale_projects(self) -> None:
        self._projects = {key: each for key, each in self._projects.items() if not each.is_stale()}

    def _opened(self, folder: str) -> Opened:
        found = find_settings(folder), find_own_blocks(folder)
        if found not in self._projects:
            self._projects[found] = Opened(self._options, folder, *found)
        return self._projects[found]

    def _cached(
        self, owner: str, function: Callable[..., Result], *given: object, state: object = None
    ) -> Result:
        """Call the function, unless its last call for this owner had the same values and state."""
        results = self._results.setdefault(owner, {})
        if function not in results or results[function][0] != (given, state):
            results[function] = (given, state), function(*given)
        return cast(Result, results[function][1])


def _as_pipeline(source: Source) -> Document | InputError | None:
    """The pipeline's document or its load error. None if the file is no pipeline."""
    if source.path.endswith(SUFFIX):
        return None
    try:
        document = open_candidate(Candidate(source.path, "offered"), source)
    except InputError as error:
        return error
    return document if isinstance(document, Document) else None


def _is_manifest(source: Source) -> bool:
    """Whether the file is a manifest of a collection, even a half-typed one."""
    if not recognition.is_yaml(source.path) or not recognition.in_blocks_folder(source.path):
        return False
    folder = os.path.dirname(os.path.dirname(source.path))
    belongs = recognition.is_manifest(source) or recognition.is_collection(folder)
    return belongs and os.path.isdir(folder)


def _lockfile(path: str, unsaved: Source | None) -> Lockfile | LockfileError:
    """The lockfile or its load error. The editor's text wins, as a rename leaves it unsaved."""
    try:
        return Lockfile(unsaved) if unsaved else Lockfile.read(path)
    except InputError as error:
        return LockfileError(error.reason, error.place)


def _pipeline_verdict(
    source: Source, read: Document | InputError, opened: Opened, lockfile: Lockfile | LockfileError
) -> Verdict:
    if isinstance(read, InputError):
        return unreadable(source.path, read, source)
    if isinstance(lockfile, LockfileError):
        return unreadable(source.path, lockfile, source)
    if opened.failure or opened.project is None:
        return unreadable(source.path, opened.failure, source)
    try:
        return check_pipeline(opened.project, read, lockfile=lockfile)
    except UsageError as error:
        return unreadable(source.path, error, source)
