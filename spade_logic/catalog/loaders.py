"""A manifest that is only read when it is asked for."""

from collections.abc import Callable

from spade_logic.documents.manifest import Manifest

Loader = Callable[[], Manifest]


def already(manifest: Manifest) -> Loader:
    return lambda: manifest


def once(loader: Loader) -> Loader:
    loaded: list[Manifest] = []

    def load() -> Manifest:
        if not loaded:
            loaded.append(loader())
        return loaded[0]

    return load
