"""Noticing that a file behind a project or a collection has changed."""

import os
from collections.abc import Iterable, Iterator
from glob import escape, glob

from spade_logic.catalog.catalog import Catalog, ManifestError, registry_path
from spade_logic.catalog.folders import manifest_files
from spade_logic.checking.project import Project, Workspace
from spade_logic.checking.settings import Options, read_settings
from spade_logic.documents import recognition
from spade_logic.documents.source import Source
from spade_logic.rulebook.rule_files import files_under
from spade_logic.support.errors import SpadeLogicError

Stamp = tuple[int, ...]


def stamp(path: str) -> Stamp:
    """A value that changes whenever the file or folder does."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return ()
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


class Opened:
    """A project or the reason why it does not open, with the stamps of the files behind it."""

    def __init__(
        self, options: Options, folder: str, settings: str | None, own_blocks: str
    ) -> None:
        self.project: Project | None = None
        self.without_blocks: Project | None = None
        """The project even if its blocks do not open, which is enough to check a collection."""
        self.failure: SpadeLogicError | None = None
        self._options: Options | None = None
        # Files are stamped before they are read, so that a write in between shows as a change.
        self._stamps = {settings: stamp(settings)} if settings else {}
        try:
            options = options._replace(own_blocks=own_blocks)
            self._options = options.over(read_settings(settings)) if settings else options
            self._stamps.update({path: stamp(path) for path in self._listed()})
            project = self.without_blocks = Workspace(options).project_in(folder)
            for path in _manifest_paths(project.catalog):
                self._stamps.setdefault(path, stamp(path))
            self.project = project
        except SpadeLogicError as error:
            self.failure = error

    def has_changed_files(self) -> bool:
        return any(stamp(path) != seen for path, seen in self._stamps.items())

    def has_new_files(self) -> bool:
        return any(path not in self._stamps for path in self._listed())

    def _listed(self) -> Iterable[str]:
        return _inputs(self._options) if self._options else ()


def _inputs(options: Options) -> Iterator[str]:
    """The files that these options name, and the folders whose stamps show a new one."""
    if not options.blocks:
        yield from (registry_path(), os.path.realpath(registry_path()) + "-wal")
    blocks = [*options.blocks, *filter(None, [options.own_blocks])]
    files = [file for root in blocks for file in manifest_files(root)]
    files += [file for root in options.rules for file in files_under(root) if file.endswith(".dl")]
    yield from (*blocks, *options.rules, *files, *map(os.path.dirname, files))


def _manifest_paths(catalog: Catalog) -> Iterator[str]:
    """The file of each manifest, since those of the registry may lie anywhere."""
    for name in catalog.names:
        try:
            yield from (manifest.source.path for manifest in catalog.some([name]).values())
        except ManifestError as error:
            yield from [error.place.path] if error.place else []


def collection_of(source: Source) -> str | None:
    """The folder of the collection that this file is a manifest of, even a half-typed one."""
    path = source.path
    if not recognition.is_yaml(path) or not recognition.in_blocks_folder(path):
        return None
    folder = os.path.dirname(os.path.dirname(path))
    belongs = recognition.is_manifest(source) or recognition.is_collection(folder)
    return folder if belongs and os.path.isdir(folder) else None


def collection_stamps(folder: str) -> dict[str, Stamp]:
    """The stamps of a collection's manifests, and of the folders where an entrypoint may appear."""
    patterns = (os.path.join(escape(folder), each) for each in ("", "*/", "src/*/", "blocks/*"))
    return {path: stamp(path) for pattern in patterns for path in glob(pattern)}
