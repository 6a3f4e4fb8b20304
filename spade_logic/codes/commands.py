"""`rename`, `lock` and `convert` on files, for the command line and for Python."""

import os
from collections.abc import Iterable
from typing import Literal, NamedTuple

from spade_logic.checking.loading import has_folder, sibling_lockfile
from spade_logic.checking.settings import Path
from spade_logic.codes.converting import converted
from spade_logic.codes.locking import locked
from spade_logic.codes.renaming import Plan, renamed
from spade_logic.codes.sharing import Links
from spade_logic.documents.lockfile import SUFFIX
from spade_logic.documents.pipeline import Pipeline
from spade_logic.documents.reader import read_document
from spade_logic.documents.recognition import pipelines_of
from spade_logic.documents.source import Source
from spade_logic.fixing.passes import save
from spade_logic.support.errors import InputError, Place, UsageError


class Change(NamedTuple):
    path: str
    text: str
    """The pipeline after the change, as it is written: its credentials are not masked."""
    notes: list[str]
    wrote: list[str]
    """The files that were written, in order."""

    def __repr__(self) -> str:
        """Leaves out the text, since a REPL or a log would show its credentials."""
        return f"Change(path={self.path!r}, notes={self.notes!r}, wrote={self.wrote!r})"

    def __str__(self) -> str:
        lines = [*self.notes, *(f"Wrote {path}" for path in self.wrote)]
        return "\n".join(lines) or f"Nothing to change for {self.path}"


def rename(path: Path, old: str, new: str) -> Change:
    """Rename a short code in a pipeline and its lockfile. It keeps its UUID."""
    old, new = ("@" + each.removeprefix("@") for each in (old, new))
    pipeline = open_pipeline(path)
    return carried_out(renamed(pipeline, sibling_lockfile(pipeline.source.path), old, new))


def lock(path: Path, *, prune: bool = False, renew: str | Iterable[str] = ()) -> Change:
    """Bind a pipeline's new codes, and resolve a merge conflict in its lockfile.

    Each code in `renew` gets a new UUID, so that Spade runs the blocks that read it again.
    """
    names = [renew] if isinstance(renew, str) else list(renew)
    return carried_out(locked(open_pipeline(path), Links(), prune, names))


def convert(path: Path, to: Literal["uuids", "codes"], *, write: bool = False) -> Change:
    """The pipeline with UUIDs for its short codes, or the reverse."""
    pipeline = open_pipeline(path)
    plan = converted(pipeline, sibling_lockfile(pipeline.source.path), to, write)
    return carried_out(plan, write)


def carried_out(plan: Plan, write: bool = True) -> Change:
    pipeline, lockfiles, notes, gains_uuids = plan
    rewrites = (*lockfiles, pipeline) if gains_uuids else (pipeline, *lockfiles)
    return Change(pipeline.after.path, pipeline.after.text, notes, save(*rewrites) if write else [])


def pipeline_file(path: str) -> str:
    """The pipeline at a path, or beside it if it is a lockfile, which Git names in a conflict."""
    if path == "-" or not has_folder(path):
        raise UsageError("a stream has no lockfile; name the pipeline's file")
    found = pipelines_of(path) if path.endswith(SUFFIX) else [path]
    if not found:
        raise InputError("no pipeline is beside this lockfile", Place(path))
    return found[0]


def open_pipeline(given: Path) -> Pipeline:
    path = pipeline_file(os.fspath(given))
    if os.path.isdir(path):
        raise UsageError(f"{path} is a folder; name one pipeline")
    return Pipeline(read_document(Source.read_regular(path)))
