"""The blocks that Spade has installed."""

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing
from functools import partial

from spade_logic.documents.manifest import Manifest, read_manifest
from spade_logic.documents.source import Source
from spade_logic.support.errors import InputError, Place

_QUERY = """SELECT block_id, collection_version, installed_path
            FROM block_registry_entries ORDER BY id"""
_BUSY_SECONDS = 3


def read_registry(path: str) -> dict[str, Callable[[], Manifest]]:
    try:
        rows = _rows(path)
    except sqlite3.Error as error:
        remedy = "try again, reinstall the blocks, or pass --blocks PATH"
        raise InputError(f"cannot read Spade's registry: {error}; {remedy}", Place(path)) from None
    versions: dict[str, dict[str, str]] = {}
    for row in rows:
        name, version, folder = (str(cell or "") for cell in row)
        file = os.path.join(folder, "blocks", name.split(".", 1)[-1] + ".yaml")
        versions.setdefault(name, {}).setdefault(version, file)
    return {name: partial(_load, files) for name, files in versions.items()}


def _rows(path: str) -> list[tuple[object, ...]]:
    escaped = os.path.abspath(path).replace("%", "%25").replace("?", "%3f").replace("#", "%23")
    # With no write-ahead log, no one is writing. `immutable` then spares the side files that
    # even a read-only connection would create, which a read-only folder forbids.
    busy = any(os.path.exists(os.path.realpath(path) + side) for side in ("-wal", "-journal"))
    uri = f"file:{escaped}?mode=ro{'' if busy else '&immutable=1'}"
    with closing(sqlite3.connect(uri, uri=True, timeout=_BUSY_SECONDS)) as connection:
        return connection.execute(_QUERY).fetchall()


def _load(files: dict[str, str]) -> Manifest:
    version = max(files)  # As text, like Spade: 0.9.0 beats 0.10.0.
    manifest = read_manifest(Source.read_regular(files[version]))
    return manifest._replace(
        version=version,
        other_versions=tuple(sorted(files)[:-1]),
        own_version="" if manifest.version == version else manifest.version,
    )
