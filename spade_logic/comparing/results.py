"""What a comparison finds."""

from typing import Literal, NamedTuple

from spade_logic.checking.findings import Finding

Status = Literal["added", "deleted", "changed", "unchanged", "failed"]


class Change(NamedTuple):
    what: str
    """Of a block: id, uuid, type, pin, arg, secrets, input or after. Of a type's signature:
    version, kind, network, input or output."""
    name: str
    """The arg or port, or "" for the rest."""
    old: str | None
    new: str | None
    """As text to show. None for what is absent, an unbound code's UUID, and secrets."""


class BlockDiff(NamedTuple):
    block: str
    type: str
    run: str
    """runs, may run, cached, stale or may be stale."""
    was: str | None
    """Its name on the old side; None if it is added."""
    changes: tuple[Change, ...]
    key_changes: tuple[str, ...]
    """The parts of its cache key that differ: type, version, args, sources or maps."""
    is_map: bool
    renew: tuple[str, ...]
    """The sources that need a new UUID for this stale block to run."""
    blocked_by: str | None
    """The arg, such as overwrite, that makes this block fail if it writes its file again."""

    @property
    def is_stale(self) -> bool:
        return self.run in ("stale", "may be stale")


class Removed(NamedTuple):
    block: str
    type: str


class SignatureDiff(NamedTuple):
    type: str
    changes: tuple[Change, ...]


class FileDiff(NamedTuple):
    path: str
    old_path: str | None
    status: Status
    blocks: tuple[BlockDiff, ...] = ()
    """Every block of the new side, in file order."""
    removed: tuple[Removed, ...] = ()
    signatures: tuple[SignatureDiff, ...] = ()
    new_findings: tuple[Finding, ...] = ()
    gone_findings: tuple[Finding, ...] = ()
    valid: bool | None = None
    """Whether the new side passes a check."""
    was_valid: bool | None = None
    error: str | None = None
    """Why the two could not be compared."""
