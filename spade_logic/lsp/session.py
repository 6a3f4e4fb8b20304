"""The files that are open in the editor, and the latest check of each."""

import os
from typing import NamedTuple

from pygls.uris import to_fs_path

from spade_logic.checking.checker import check_collection, check_pipeline
from spade_logic.checking.discovery import Candidate, open_candidate
from spade_logic.checking.findings import Finding, with_missing_args_together
from spade_logic.checking.loading import STRING
from spade_logic.checking.project import Project
from spade_logic.checking.settings import Options, find_own_blocks, find_settings
from spade_logic.checking.subject import PipelineSubject
from spade_logic.checking.verdict import Verdict, unreadable
from spade_logic.documents.lockfile import SUFFIX, Lockfile, LockfileError, lockfile_path
from spade_logic.documents.reader import Document
from spade_logic.documents.source import Source
from spade_logic.lsp.pages import Page
from spade_logic.lsp.projects import Opened, Stamp, collection_of, collection_stamps, stamp
from spade_logic.support.errors import InputError, UsageError

# Everything that a check depends on, besides the pipeline's own text.
_Surroundings = tuple[Opened, Lockfile | LockfileError]


class Checked(NamedTuple):
    page: Page
    project: Project | None
    verdict: Verdict
    of_collection: bool = False

    @property
    def findings(self) -> list[Finding]:
        """The findings to show, without fixes. A manifest shows only those that lie in it."""
        path = self.page.source.path
        found = with_missing_args_together(self.verdict.hinted_findings)
        return [each for each in found if each.place.path == path] if self.of_collection else found

    @property
    def subject(self) -> PipelineSubject | None:
        subject = self.verdict.subject
        return subject if isinstance(subject, PipelineSubject) else None


class Session:
    def __init__(self, options: Options) -> None:
        self.encoding = "utf-16"
        self.pages: dict[str, Page] = {}
        self._options = options
        self._projects: dict[tuple[str | None, str], Opened] = {}
        self._checks: dict[str, tuple[_Surroundings, Checked] | None] = {}
        self._lockfiles: dict[str, tuple[Source | Stamp, Lockfile | LockfileError]] = {}
        self._collections: dict[str, tuple[object, Verdict]] = {}

    def put(self, uri: str, text: str, version: int) -> None:
        path = to_fs_path(uri) if uri.startswith("file:") else None
        source = Source.of_text(os.path.normpath(path) if path else STRING, text)
        self.pages[uri] = Page(uri, source, self.encoding, version)
        self._checks.pop(uri, None)

    def close(self, uri: str) -> None:
        page = self.pages.pop(uri, None)
        self._checks.pop(uri, None)
        if page:
            self._lockfiles.pop(lockfile_path(page.source.path), None)

    def unsaved(self, path: str) -> Page | None:
        return next((page for page in self.pages.values() if page.source.path == path), None)

    def page_of(self, source: Source) -> Page:
        """The open page that this source came from, or else a page for the file on disk."""
        read = source.path, source.data
        shown = (
            each for each in self.pages.values() if read == (each.source.path, each.source.data)
        )
        return next(shown, None) or Page.on_disk(source, self.encoding)

    def checked(self, uri: str) -> Checked | None:
        """The check of an open pipeline, cached while nothing changes. None for other files."""
        page = self.pages.get(uri)
        if page is None:
            return None
        if uri in self._checks:
            last = self._checks[uri]
            if last is None or last[0] == self._surroundings(page.source.path):
                return last and last[1]
        read = _as_pipeline(page.source)
        if read is None:
            self._checks[uri] = None
            return None
        opened, lockfile = self._surroundings(page.source.path)
        checked = Checked(page, opened.project, _verdict(page.source, read, opened, lockfile))
        self._checks[uri] = (opened, lockfile), checked
        return checked

    def checked_manifest(self, uri: str) -> Checked | None:
        """The check of a manifest's collection, using the unsaved text of open manifests."""
        page = self.pages.get(uri)
        folder = collection_of(page.source) if page else None
        if page is None or folder is None:
            return None
        opened = self._opened(folder)
        project = opened.without_blocks
        if project is None:
            return Checked(page, None, unreadable(page.source.path, opened.failure, page.source))
        if not project.collection_rules:
            return None
        blocks = os.path.dirname(page.source.path)
        sources = (each.source for each in self.pages.values())
        unsaved = [source for source in sources if os.path.dirname(source.path) == blocks]
        state = project, unsaved, collection_stamps(folder)
        if folder not in self._collections or self._collections[folder][0] != state:
            self._collections[folder] = state, check_collection(project, folder, unsaved)
        return Checked(page, project, self._collections[folder][1], of_collection=True)

    def forget_stale(self) -> None:
        """Forget each project that has gained a manifest or a rule file in a new folder."""
        known = self._projects.items()
        self._projects = {key: each for key, each in known if not each.has_new_files()}

    def _opened(self, folder: str) -> Opened:
        """The folder's project, reopened if a known file changed. This runs at each keystroke."""
        found = find_settings(folder), find_own_blocks(folder)
        if found not in self._projects or self._projects[found].has_changed_files():
            self._projects[found] = Opened(self._options, folder, *found)
        return self._projects[found]

    def _surroundings(self, path: str) -> _Surroundings:
        return self._opened(os.path.dirname(path)), self._lockfile(lockfile_path(path))

    def _lockfile(self, path: str) -> Lockfile | LockfileError:
        """The editor's text comes first, since a rename leaves the lockfile unsaved."""
        page = self.unsaved(path)
        unsaved = page.source if page else None
        state = unsaved or stamp(path)
        if path not in self._lockfiles or self._lockfiles[path][0] != state:
            try:
                self._lockfiles[path] = state, Lockfile(unsaved) if unsaved else Lockfile.read(path)
            except InputError as error:
                self._lockfiles[path] = state, LockfileError(error.reason, error.place)
        return self._lockfiles[path][1]


def _as_pipeline(source: Source) -> Document | InputError | None:
    """The pipeline's document or its load error. None if the file is no pipeline."""
    if source.path.endswith(SUFFIX):
        return None
    try:
        document = open_candidate(Candidate(source.path, "offered"), source)
    except InputError as error:
        return error
    return document if isinstance(document, Document) else None


def _verdict(
    source: Source, read: Document | InputError, opened: Opened, lockfile: Lockfile | LockfileError
) -> Verdict:
    if isinstance(read, InputError):
        return unreadable(source.path, read, source)
    if isinstance(lockfile, LockfileError):
        return unreadable(source.path, lockfile, source)
    if opened.project is None:
        return unreadable(source.path, opened.failure, source)
    try:
        return check_pipeline(opened.project, read, lockfile=lockfile)
    except UsageError as error:
        return unreadable(source.path, error, source)
