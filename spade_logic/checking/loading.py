"""Loads a pipeline with its lockfile and manifests, and writes new bindings."""

from spade_logic.checking.project import Project
from spade_logic.checking.settings import is_descriptor
from spade_logic.checking.subject import PipelineSubject
from spade_logic.documents.lockfile import Lockfile, lockfile_path
from spade_logic.documents.pipeline import Pipeline
from spade_logic.documents.reader import Document
from spade_logic.documents.source import Source
from spade_logic.rulebook import interface
from spade_logic.support.errors import InputError, Place

STDIN = "<stdin>"
STRING = "<string>"


class WriteError(InputError):
    """A lockfile or a fixed pipeline cannot be written."""


def has_folder(path: str) -> bool:
    """Whether a lockfile can lie beside the path. None can beside stdin, a string or a pipe."""
    return path not in (STDIN, STRING) and not is_descriptor(path)


def sibling_lockfile(path: str) -> Lockfile:
    return Lockfile.read(lockfile_path(path)) if has_folder(path) else Lockfile(Source(path, b""))


def load_pipeline(
    project: Project, document: Document, lockfile: Lockfile | None = None, all_types: bool = False
) -> PipelineSubject:
    """Load a pipeline, by default with the lockfile beside it. Unbound codes get stand-in UUIDs."""
    pipeline = Pipeline(document)
    lockfile = lockfile or sibling_lockfile(document.source.path)
    used = [] if lockfile.faults else pipeline.types
    types = project.types_for(used, whole=all_types or bool(lockfile.faults))
    return PipelineSubject(project, pipeline, lockfile, types)


def bind_codes(subject: PipelineSubject) -> tuple[PipelineSubject, str | None, list[str]]:
    """Give each unbound code a UUID on disk.

    Returns the subject with those UUIDs, the lockfile's path if it was written, and advice on it.
    """
    from spade_logic.checking.lost_uuids import ways_to_keep
    from spade_logic.documents.lockfile_text import with_all_bound
    from spade_logic.support.files import exclusively, write_whole

    project, pipeline, path = subject.project, subject.pipeline, subject.lockfile.source.path
    try:
        with exclusively(path):
            # Another check may have bound the same codes since this one first looked.
            current = Lockfile.read(path)
            if current.source.data != subject.lockfile.source.data:
                subject = PipelineSubject(project, pipeline, current, subject.model.parent)
            if not subject.unbound or subject.model.rows(interface.WITHHOLDS_LOCKFILE):
                return subject, None, []
            written = with_all_bound(current, pipeline)
            write_whole(path, written.source.data)
    except OSError as error:
        remedy = "check with --no-write to leave it alone"
        raise WriteError(
            f"cannot write the lockfile: {error.strerror}; {remedy}", Place(path)
        ) from None
    notes = [] if project.only_spade else ways_to_keep(pipeline, current, project)
    return PipelineSubject(project, pipeline, written, subject.model.parent), path, notes
