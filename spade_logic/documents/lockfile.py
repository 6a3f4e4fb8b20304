"""The sibling file that binds a pipeline's short codes to UUIDs."""

import os
from contextlib import suppress

from spade_logic.documents import uuids
from spade_logic.documents.events import RESOLVE_CONFLICT
from spade_logic.documents.reader import as_mapping, as_text, read_document
from spade_logic.documents.source import Source
from spade_logic.support.errors import InputError

SUFFIX = ".lock.yaml"


class LockfileError(InputError):
    """The lockfile is not YAML, or not shaped like a lockfile."""


def lockfile_path(pipeline_path: str) -> str:
    path = os.path.splitext(pipeline_path)[0] + SUFFIX
    tidy = os.path.normpath(path)
    # Tidying "link/.." away would name a file in another folder.
    return tidy if ".." not in path or os.path.realpath(tidy) == os.path.realpath(path) else path


class Lockfile:
    def __init__(self, source: Source) -> None:
        self.source = source
        document = read_document(source)
        self.root = as_mapping(source, (), document.root)
        header = (self.root.get(key, "") for key in ("pipeline", "version"))
        self.writing = document.writing("lockfile", not all(isinstance(s, str) for s in header))
        self.written = as_mapping(source, ("bindings",), self.root.get("bindings"))
        self.bindings: dict[str, str] = {}
        self.faults: dict[str, str] = {}
        """Why each remaining binding is not a UUID."""
        with suppress(TypeError):
            # What Spade writes needs no closer look.
            if all(map(uuids.is_canonical, self.written.values())):
                self.bindings = self.written
                return
        for code, value in self.written.items():
            text = value if type(value) is str else as_text(source, ("bindings", code), value)
            try:
                self.bindings[code] = uuids.canonical(text)
            except ValueError as error:
                self.faults[code] = str(error)

    @classmethod
    def read(cls, path: str) -> "Lockfile":
        """A file that does not exist has no bindings."""
        try:
            return cls(Source.read_or_empty(path))
        except InputError as error:
            reason = error.reason
            if reason.endswith(RESOLVE_CONFLICT):
                import shlex

                reason += " with: " + shlex.join(["spade-logic", "lock", path])
            raise LockfileError(reason, error.place) from None
