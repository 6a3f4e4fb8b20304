"""`blocks --snapshot`: saving every known signature in one file."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress

from spade_logic.catalog.catalog import open_catalog, registry_path
from spade_logic.catalog.snapshot import MARKER, snapshot_text
from spade_logic.cli.output import note, write_lines
from spade_logic.documents.manifest import Manifest
from spade_logic.documents.source import Source
from spade_logic.support.errors import InputError, Place, UsageError
from spade_logic.support.files import exclusively, write_whole
from spade_logic.support.text import counted, shorten


def save_snapshot(path: str, sources: Sequence[str]) -> None:
    exists = os.path.isfile(path) and os.path.getsize(path) > 0
    if exists and not Source.read(path).mentions(MARKER):
        raise UsageError(f"{path} exists and is not a snapshot; name another file")
    saved: dict[str, Manifest] = {}
    with suppress(InputError):  # A snapshot with merge conflicts is mended by saving it again.
        saved = open_catalog([path]).everything if exists else {}
    is_target = [os.path.realpath(each) == os.path.realpath(path) for each in sources]
    if any(is_target):
        others = [each for each, same in zip(sources, is_target, strict=True) if not same]
        at = is_target.index(True)
        manifests = _refreshed(saved, others[:at], others[at:])
    else:
        manifests = _read(sources)
    try:
        with exclusively(path):
            write_whole(path, snapshot_text(dict(sorted(manifests.items()))).encode())
    except OSError as error:
        raise InputError(f"cannot write the snapshot: {error.strerror}", Place(path)) from None
    write_lines(f"Wrote {path} ({counted(len(manifests), 'block type')})")
    if dropped := saved.keys() - manifests.keys():
        note(f"Dropped {_listed(dropped)}, which the sources no longer have.")


def _refreshed(
    saved: dict[str, Manifest], before: Sequence[str], after: Sequence[str]
) -> dict[str, Manifest]:
    """The types to save when the settings name the snapshot itself as a source of blocks.

    The installed blocks take its place. Types of collections that are not installed here stay,
    since the snapshot may be their only record.
    """
    has_registry = os.path.exists(registry_path())
    installed = _read(()) if has_registry or not (before or after) else {}
    fresh = {**(_read(after) if after else {}), **installed, **(_read(before) if before else {})}
    collections = {name.partition(".")[0] for name in installed}
    kept = {
        name: manifest
        for name, manifest in saved.items()
        if name not in fresh and name.partition(".")[0] not in collections
    }
    if kept:
        note(f"Kept {_listed(kept)}, not installed here; to drop them, delete the snapshot first.")
    return {**kept, **fresh}


def _read(sources: Sequence[str]) -> dict[str, Manifest]:
    """Every manifest of these sources, or else the installed ones. A broken one raises."""
    catalog = open_catalog(sources)
    return catalog.some(sorted(catalog.names))


def _listed(names: Iterable[str]) -> str:
    ordered = sorted(names)
    return f"{counted(len(ordered), 'block type')} ({shorten(', '.join(ordered))})"
