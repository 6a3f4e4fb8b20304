"""Opens a project for the editor, and notices when one of its files changes."""

import os
from collections.abc import Iterator

from spade_logic.catalog.catalog import Catalog, ManifestError, registry_path
from spade_logic.catalog.folders import manifest_files
from spade_logic.checking.project import Project, Workspace
from spade_logic.checking.settings import Options, read_settings
from spade_logic.rulebook.rule_files import files_under
from spade_logic.support.errors import SpadeLogicError


def stamp(path: str) -> tuple[int, ...]:
    """A value that changes whenever the file or folder does."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return ()
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


class Opened:
    """A folder's project, or the reason why it does not open."""

    def __init__(self, options: Options, folder: str, settings: str | None, own: str) -> None:
        """`own` is the blocks/ folder of the collection that the folder lies in, if any."""
        self.project: Project | None = None
        """It is set even if its blocks fail to open, since a collection is checked without them."""
        self.failure: SpadeLogicError | None = None
        self._options = options = options._replace(own_blocks=own)
        # Files are stamped before they are read, so that a write in between shows as a change.
        self._stamps = {path: stamp(path) for path in filter(None, [settings, *self._inputs()])}
        try:
            self._options = options.over(read_settings(settings)) if settings else options
            self._stamps |= {path: stamp(path) for path in self._inputs()}
            self.project = Workspace(options).project_in(folder)
            for path in _manifest_paths(self.project.catalog):
                self._stamps.setdefault(path, stamp(path))
        except SpadeLogicError as error:
            self.failure = error

    def is_stale(self) -> bool:
        """Whether a file of its settings, blocks or rules was added, changed or deleted."""
        return any(
            stamp(path) != self._stamps.get(path) for path in {*self._stamps, *self._inputs()}
        )

    def _inputs(self) -> Iterator[str]:
        options = self._options
        if not options.blocks:
            yield from (registry_path(), os.path.realpath(registry_path()) + "-wal")
        for root in filter(None, (*options.blocks, options.own_blocks)):
            yield from (root, *manifest_files(root))
        for root in options.rules:
            yield from (root, *(file for file in files_under(root) if file.endswith(".dl")))


def _manifest_paths(catalog: Catalog) -> Iterator[str]:
    """The file of each manifest. Those that Spade's registry lists may lie anywhere."""
    for name in catalog.names:
        try:
            yield from (manifest.source.path for manifest in catalog.some([name]).values())
        except ManifestError as error:
            yield from [error.place.path] if error.place else []
