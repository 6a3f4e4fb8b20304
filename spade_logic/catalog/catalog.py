"""Block types by name, from Spade's registry or from given paths. Each is read at first use."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from functools import cache, cached_property, partial
from operator import call

from spade_logic.documents.manifest import Manifest, read_manifest
from spade_logic.documents.source import Source
from spade_logic.support.errors import InputError, Place, UsageError

Loader = Callable[[], Manifest]
_REGISTRY_QUERY = """SELECT block_id, collection_version, installed_path
                     FROM block_registry_entries ORDER BY id"""
_BUSY_SECONDS = 3


class ManifestError(InputError):
    """The manifest of a type that is asked for by name cannot be read."""

    def __init__(self, reason: str, place: Place | None = None, type_name: str = "") -> None:
        super().__init__(reason, place)
        self.type_name = type_name


class Catalog:
    def __init__(self, loaders: Mapping[str, Loader], given: bool = False) -> None:
        self._loaders = loaders
        self.given = given
        """Whether a program passed the manifests in, as it would to Spade's library."""

    @property
    def names(self) -> Iterable[str]:
        return self._loaders.keys()

    def find(self, name: str) -> Manifest | None:
        try:
            return self._loaders[name]() if name in self._loaders else None
        except InputError as error:
            raise ManifestError(error.reason, error.place, name) from None

    def some(self, names: Iterable[str]) -> dict[str, Manifest]:
        return {name: found for name in names if (found := self.find(name))}

    @cached_property
    def everything(self) -> dict[str, Manifest]:
        """Every manifest that loads. As in Spade, a broken one fails only pipelines that use it."""
        manifests = {}
        for name in sorted(self._loaders):
            with suppress(ManifestError):
                manifests.update(self.some([name]))
        return manifests

    def over(self, other: "Catalog") -> "Catalog":
        return Catalog({**other._loaders, **self._loaders})


def of_manifests(manifests: Mapping[str, Manifest], given: bool = False) -> Catalog:
    return Catalog({name: partial(manifests.__getitem__, name) for name in manifests}, given)


def registry_path() -> str:
    home = os.environ.get("SPADE_DIR") or os.path.expanduser(os.path.join("~", ".spade"))
    return os.path.join(home, "registry.db")


def open_catalog(paths: Sequence[str]) -> Catalog:
    return Library().catalog(paths)


class Library:
    """Opens each folder, snapshot or registry once, however many catalogs draw on it."""

    def __init__(self) -> None:
        self._opened: dict[str, Mapping[str, Loader]] = {}

    def catalog(self, paths: Sequence[str], own_blocks: str = "") -> Catalog:
        """The blocks at these paths, the earlier winning; with none, those Spade installed.

        `own_blocks` is the blocks/ folder of a collection under development, which wins over all.
        """
        only_own = own_blocks and not os.path.exists(registry_path())
        loaders = {} if paths or only_own else dict(self._open("", _installed))
        for path in reversed(paths):
            loaders.update(self._open(os.path.realpath(path), partial(_at, path)))
        if own_blocks:
            from spade_logic.catalog.folders import read_own_blocks

            loaders.update(self._open(own_blocks + os.sep, partial(read_own_blocks, own_blocks)))
        return Catalog(loaders)

    def _open(self, key: str, read: Callable[[], dict[str, Loader]]) -> Mapping[str, Loader]:
        if key not in self._opened:
            once = cache(call)
            self._opened[key] = {name: partial(once, loader) for name, loader in read().items()}
        return self._opened[key]


def _at(path: str) -> dict[str, Loader]:
    if not os.path.exists(path):
        raise UsageError(f"no block manifests at {path}: no such file or folder")
    if os.path.isdir(path):
        from spade_logic.catalog.folders import read_folder

        return read_folder(path)
    from spade_logic.catalog.snapshot import read_snapshot

    return read_snapshot(path)


def _installed() -> dict[str, Loader]:
    """The blocks in Spade's registry."""
    path = registry_path()
    if not os.path.exists(path):
        raise UsageError(
            f"no block manifests: {path} does not exist. Pass --blocks PATH (a "
            "collection, a folder of collections or a snapshot), set blocks in "
            "spade-logic.toml, or install blocks with Spade"
        )
    versions: dict[str, dict[str, str]] = {}
    for row in _registry_rows(path):
        name, version, folder = (str(cell or "") for cell in row)
        versions.setdefault(name, {}).setdefault(version, folder)
    return {name: partial(_greatest_version, name, folders) for name, folders in versions.items()}


def _registry_rows(path: str) -> list[tuple[object, ...]]:
    import sqlite3

    escaped = os.path.abspath(path).replace("%", "%25").replace("?", "%3f").replace("#", "%23")
    # With no write-ahead log, no one is writing. `immutable` then spares the side files that
    # even a read-only connection would create, which a read-only folder forbids.
    busy = any(os.path.exists(os.path.realpath(path) + side) for side in ("-wal", "-journal"))
    uri = f"file:{escaped}?mode=ro{'' if busy else '&immutable=1'}"
    try:
        with closing(sqlite3.connect(uri, uri=True, timeout=_BUSY_SECONDS)) as connection:
            return connection.execute(_REGISTRY_QUERY).fetchall()
    except sqlite3.Error as error:
        remedy = "try again, reinstall the blocks, or pass --blocks PATH"
        raise InputError(f"cannot read Spade's registry: {error}; {remedy}", Place(path)) from None


def _greatest_version(name: str, folders: dict[str, str]) -> Manifest:
    version = max(folders)  # As text, like Spade: 0.9.0 beats 0.10.0.
    file = os.path.join(folders[version], "blocks", name.split(".", 1)[-1] + ".yaml")
    manifest = read_manifest(Source.read_regular(file))
    return manifest._replace(
        version=version,
        other_versions=tuple(sorted(folders)[:-1]),
        own_version="" if manifest.version == version else manifest.version,
    )
