"""The blocks of a collection's folder, or of a folder of collections."""

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial

from spade_logic.documents.manifest import Manifest, read_manifest
from spade_logic.documents.source import Source
from spade_logic.support.errors import InputError, UsageError

# Nearest first: a collection, its blocks/ folder, many collections, and Spade's installed layout.
_LAYOUTS = (("blocks",), ("*", "blocks"), ("*", "*", "blocks"), ("blocks", "*", "*", "blocks"), ())
# The first of these that a collection has tells its language. Go and R state no version.
_LANGUAGE_MARKS = ("Cargo.toml", "go.mod", "pyproject.toml", "package.json", "DESCRIPTION", "R")
_DEFAULT_VERSION = "0.1.0"


def manifest_files(folder: str, layouts: Iterable[tuple[str, ...]] = _LAYOUTS) -> list[str]:
    from glob import escape, glob

    for layout in layouts:
        files = glob(os.path.join(escape(folder), *layout, "*.yaml"))
        if found := sorted(filter(os.path.isfile, files)):
            return found
    return []


def read_folder(folder: str) -> dict[str, Callable[[], Manifest]]:
    """The block types in a folder. Raises if none loads, as the path is then likely wrong."""
    found, broken = _read(manifest_files(folder))
    if not found:
        layout = "a collection keeps them in blocks/*.yaml"
        raise next(iter(broken.values()), UsageError(f"no block manifests in {folder}: {layout}"))
    return _loaders(found, broken)


def read_own_blocks(folder: str) -> dict[str, Callable[[], Manifest]]:
    """The block types in a collection's own blocks/ folder, where all may still be broken."""
    return _loaders(*_read(manifest_files(folder, [()])))


def _read(files: Iterable[str]) -> tuple[dict[str, list[Manifest]], dict[str, InputError]]:
    """The manifests by id, and the error of each file that does not load."""
    found: dict[str, list[Manifest]] = {}
    broken: dict[str, InputError] = {}
    for file in files:
        try:
            manifest = read_manifest(Source.read(file))
            if "blocks" in manifest.given or "bindings" in manifest.given:
                continue
            if not manifest.id:
                raise manifest.source.error("the manifest has no id, so it names no block type", ())
            found.setdefault(manifest.id, []).append(manifest)
        except InputError as error:
            broken[file] = error
    return found, broken


def _loaders(
    found: dict[str, list[Manifest]], broken: dict[str, InputError]
) -> dict[str, Callable[[], Manifest]]:
    # A broken manifest cannot say its id, so it answers to the id that its neighbours suggest.
    prefixes = {
        os.path.dirname(manifest.source.path): name.partition(".")[0]
        for name, manifests in found.items()
        for manifest in manifests
    }
    loaders: dict[str, Callable[[], Manifest]] = {}
    for file, failure in broken.items():
        parent, name = os.path.split(file)
        prefix = prefixes.get(parent) or os.path.basename(os.path.dirname(os.path.abspath(parent)))
        loaders.setdefault(f"{prefix}.{name.removesuffix('.yaml')}", partial(_fail, failure))
    return loaders | {name: partial(_in_use, versions) for name, versions in found.items()}


def _in_use(manifests: list[Manifest]) -> Manifest:
    """As in Spade, the greatest version of the collection, compared as text."""
    by_version = {_collection_version(each) or each.version: each for each in reversed(manifests)}
    *others, version = sorted(by_version)
    chosen = by_version[version]
    differing = "" if version == chosen.version else version
    return chosen._replace(other_versions=tuple(others), collection_version=differing)


def _collection_version(manifest: Manifest) -> str:
    """The version under which Spade installs the manifest's collection; "" if nothing tells it."""
    blocks = os.path.dirname(os.path.abspath(manifest.source.path))
    root, name = os.path.split(blocks)
    if name != "blocks":
        return ""
    collection, version = os.path.split(root)
    if os.path.basename(collection) == manifest.id.partition(".")[0] and version[:1].isdigit():
        return version  # Spade installs into COLLECTION/VERSION.
    paths = (os.path.join(root, name) for name in _LANGUAGE_MARKS)
    path = next(filter(os.path.exists, paths), "")
    return path and (_stated_version(path) or _DEFAULT_VERSION)


def _stated_version(path: str) -> str:
    """Spade parses no TOML: it takes the first line that starts with the key."""
    with suppress(InputError, ValueError, RecursionError, TypeError, KeyError):
        if path.endswith(".toml"):
            line = re.search(r"(?m)^[ \t]*version[^=\n]*=(.*)", Source.read_regular(path).text)
            return line[1].strip().strip('"') if line else ""
        if path.endswith(".json"):
            import json

            return str(json.loads(Source.read_regular(path).data)["version"])
    return ""


def _fail(error: InputError) -> Manifest:
    raise error
