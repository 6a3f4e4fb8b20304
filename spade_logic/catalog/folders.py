"""The blocks of a collection's folder, or of a folder of collections."""

import os
from functools import partial

from spade_logic.catalog.loaders import Loader, already
from spade_logic.documents.manifest import Manifest, read_manifest
from spade_logic.documents.source import Source
from spade_logic.support.errors import InputError, UsageError

# Nearest first: a collection, its blocks/ folder, many collections, and Spade's installed layout.
_LAYOUTS = (("blocks",), ("*", "blocks"), ("*", "*", "blocks"), ("blocks", "*", "*", "blocks"), ())


def manifest_files(folder: str) -> list[str]:
    from glob import escape, glob

    for layout in _LAYOUTS:
        files = sorted(
            filter(os.path.isfile, glob(os.path.join(escape(folder), *layout, "*.yaml")))
        )
        if files:
            return files
    return []


def read_folder(folder: str) -> dict[str, Loader]:
    found: dict[str, list[Manifest]] = {}
    broken: dict[str, InputError] = {}
    for file in manifest_files(folder):
        try:
            manifest = read_manifest(Source.read(file))
            if "blocks" in manifest.given or "bindings" in manifest.given:
                continue
            if not manifest.id:
                raise manifest.source.error("the manifest has no id, so it names no block type", ())
            found.setdefault(manifest.id, []).append(manifest)
        except InputError as error:
            broken[file] = error
    if not found:
        layout = "a collection keeps them in blocks/*.yaml"
        raise next(iter(broken.values()), UsageError(f"no block manifests in {folder}: {layout}"))
    loaders = {name: already(_in_use(manifests)) for name, manifests in found.items()}
    # A broken manifest cannot say its id, so it answers to the id that its neighbours suggest.
    prefixes = {
        os.path.dirname(manifest.source.path): name.partition(".")[0]
        for name, manifests in found.items()
        for manifest in manifests
    }
    for file, failure in broken.items():
        parent, name = os.path.split(file)
        prefix = prefixes.get(parent) or os.path.basename(os.path.dirname(os.path.abspath(parent)))
        loaders.setdefault(f"{prefix}.{name.removesuffix('.yaml')}", partial(_fail, failure))
    return loaders


def _in_use(manifests: list[Manifest]) -> Manifest:
    chosen = max(manifests, key=lambda manifest: manifest.version)
    others = {manifest.version for manifest in manifests} - {chosen.version}
    return chosen._replace(other_versions=tuple(sorted(others)))


def _fail(error: InputError) -> Manifest:
    raise error
