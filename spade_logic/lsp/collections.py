"""The check of each collection that has a manifest open in the editor."""

import os
from collections.abc import Sequence
from glob import escape, glob

from spade_logic.checking import recognition
from spade_logic.checking.checker import check_collection
from spade_logic.checking.project import Project
from spade_logic.checking.verdict import Verdict
from spade_logic.documents.source import Source
from spade_logic.lsp.projects import stamp

# The manifests, and the folders whose stamps show a new manifest or entrypoint.
_WATCHED = ("", "*/", "src/*/", "blocks/*")


def collection_of(source: Source) -> str | None:
    """The folder of the collection that this is a manifest of, if only a half-typed one."""
    path = source.path
    if not recognition.is_yaml(path) or not recognition.in_blocks_folder(path):
        return None
    folder = os.path.dirname(os.path.dirname(path))
    belongs = recognition.resembles_manifest(source) or recognition.is_collection(folder)
    return folder if belongs and os.path.isdir(folder) else None


class Collections:
    def __init__(self) -> None:
        self._latest: dict[str, tuple[object, Verdict]] = {}

    def verdict(self, project: Project, folder: str, unsaved: Sequence[Source]) -> Verdict:
        """While nothing changes, the same object comes back."""
        paths = (path for each in _WATCHED for path in glob(os.path.join(escape(folder), each)))
        state = project, unsaved, {path: stamp(path) for path in paths}
        if folder not in self._latest or self._latest[folder][0] != state:
            self._latest[folder] = state, check_collection(project, folder, unsaved)
        return self._latest[folder][1]
