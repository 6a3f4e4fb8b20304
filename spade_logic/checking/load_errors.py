"""A file that does not load, as a finding. Its message starts as Spade's does."""

from spade_logic.catalog.catalog import ManifestError
from spade_logic.checking.findings import LOAD_ERROR, Finding
from spade_logic.checking.loading import WriteError
from spade_logic.checking.lost_uuids import way_out_of_conflict
from spade_logic.documents.lockfile import LockfileError
from spade_logic.support.errors import LimitError, Place, SpadeLogicError
from spade_logic.support.text import quote

_CONFLICT = "the lockfile has a merge conflict"


def load_error(failure: SpadeLogicError, checked: str) -> Finding:
    """`checked` is the path of the pipeline, which the failure need not lie in."""
    place = failure.place or Place(checked)
    path, readable, hints = place.path, failure.reason, []
    if isinstance(failure, LockfileError):
        way_out = way_out_of_conflict(path, checked) if failure.place else None
        cause = f"{_CONFLICT}; {way_out}" if way_out else failure.by_line
        message = f"invalid lockfile: parsing {path}: {cause}"
        readable, hints = _CONFLICT if way_out else readable, [way_out or start_afresh(path)]
    elif isinstance(failure, ManifestError):
        message = readable = f"loading manifest for {quote(failure.type_name)}: {failure}"
    elif isinstance(failure, WriteError | LimitError):
        message = f"{path}: {failure.reason}"
    else:
        message = f"{'loading pipeline: ' if path == checked else ''}{failure}"
    return Finding(LOAD_ERROR, "error", message, readable, place, None, tuple(hints))


def start_afresh(lockfile: str) -> str:
    return f"To regenerate the lockfile from scratch, delete {lockfile}."
