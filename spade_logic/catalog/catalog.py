"""Block types by name, each read when it is first asked for."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property, partial

from spade_logic.documents.manifest import Manifest
from spade_logic.support.errors import InputError, Place, UsageError

Loader = Callable[[], Manifest]


class ManifestError(InputError):
    """The manifest of a type that is asked for by name cannot be read."""

    def __init__(self, reason: str, place: Place | None = None, type_name: str = "") -> None:
        super().__init__(reason, place)
        self.type_name = type_name


class Catalog:
    def __init__(self, loaders: Mapping[str, Loader], given: bool = False) -> None:
        self._loaders = loaders
        self._loaded: dict[str, Manifest] = {}
        self.given = given
        """Whether a program passed the manifests in, as it would to Spade's library."""

    @property
    def names(self) -> Iterable[str]:
        return self._loaders.keys()

    def find(self, name: str) -> Manifest | None:
        if name not in self._loaded and name in self._loaders:
            try:
                self._loaded[name] = self._loaders[name]()
            except InputError as error:
                raise ManifestError(error.reason, error.place, name) from None
        return self._loaded.get(name)

    def some(self, names: Iterable[str]) -> dict[str, Manifest]:
        return {name: found for name in names if (found := self.find(name))}

    @cached_property
    def everything(self) -> dict[str, Manifest]:
        """Every manifest that loads. As in Spade, a broken one only fails its users."""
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
            self._opened[key] = {name: cache(loader) for name, loader in read().items()}
        return self._opened[key]


def _installed() -> dict[str, Loader]:
    if not os.path.exists(registry_path()):
        raise UsageError(
            f"no block manifests: {registry_path()} does not exist. Pass --blocks PATH (a "
            "collection, a folder of collections or a snapshot), set blocks in "
            "spade-logic.toml, or install blocks with Spade"
        )
    from spade_logic.catalog.registry import read_registry

    return read_registry(registry_path())


def _at(path: str) -> dict[str, Loader]:
    if not os.path.exists(path):
        raise UsageError(f"no block manifests at {path}: no such file or folder")
    if os.path.isdir(path):
        from spade_logic.catalog.folders import read_folder

        return read_folder(path)
    from spade_logic.catalog.snapshot import read_snapshot

    return read_snapshot(path)
