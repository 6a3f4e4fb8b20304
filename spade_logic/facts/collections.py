"""The facts of a block collection under development."""

import os
from collections.abc import Iterable
from glob import escape, glob

from spade_logic.datalog.language.values import Rows
from spade_logic.documents.manifest import Manifest, read_manifest
from spade_logic.documents.source import Source
from spade_logic.facts.table import FactTable
from spade_logic.support.errors import InputError


class Collection:
    """Read at once, so that the facts do not depend on the folder afterwards."""

    def __init__(self, folder: str, unsaved: Iterable[Source] = ()) -> None:
        self.problem = ""
        self.order: dict[str, int] = {}
        self.manifests: dict[str, Manifest] = {}
        self.failures: dict[str, InputError] = {}
        self.top_files = sorted(os.listdir(folder))
        self.path = blocks = os.path.normpath(os.path.join(folder, "blocks"))
        edited = {os.path.basename(source.path): source for source in unsaved}
        try:
            names = sorted(
                each for each in {*os.listdir(blocks), *edited} if each.endswith(".yaml")
            )
        except OSError as error:
            names, self.problem = [], str(error.strerror).lower()
        for name in names:
            path, stem = os.path.join(blocks, name), name.removesuffix(".yaml")
            if os.path.isfile(path) or not os.path.exists(path):
                self.order[stem] = len(self.order) + 1
                try:
                    self.manifests[stem] = read_manifest(edited.get(name) or Source.read(path))
                except InputError as error:
                    self.failures[stem] = error
        self.entrypoints = {stem: each.entrypoint or stem for stem, each in self.manifests.items()}
        self.sources = {
            found for name in set(self.entrypoints.values()) for found in _sources(folder, name)
        }


def _sources(folder: str, entrypoint: str) -> list[tuple[str, str, str]]:
    """The files named after an entrypoint, up to two folders down."""
    found = []
    for depth in range(3 if "\0" not in entrypoint else 0):
        for path in glob("*/" * depth + escape(entrypoint) + ".*", root_dir=folder):
            first = path.replace(os.sep, "/").partition("/")[0]
            extension = os.path.basename(path)[len(os.path.basename(entrypoint)) :]
            found.append((entrypoint, ("", f"{first}/", f"{first}/*/")[depth], extension))
    return found


COLLECTION_FACTS = fact = FactTable[Collection]()


@fact
def blocks_folder(collection: Collection) -> Rows:
    return [(collection.problem,)]


@fact
def manifest_file(collection: Collection) -> Rows:
    return [(collection.order[stem], stem) for stem in collection.manifests]


@fact
def unloadable_manifest(collection: Collection) -> Rows:
    return [
        (collection.order[stem], stem, error.by_line) for stem, error in collection.failures.items()
    ]


@fact
def manifest_key(collection: Collection) -> Rows:
    return [
        (stem, key) for stem, manifest in collection.manifests.items() for key in manifest.given
    ]


@fact
def manifest_id(collection: Collection) -> Rows:
    return [(stem, manifest.id) for stem, manifest in collection.manifests.items() if manifest.id]


@fact
def entrypoint(collection: Collection) -> Rows:
    return collection.entrypoints.items()


@fact
def project_file(collection: Collection) -> Rows:
    return [(name,) for name in collection.top_files]


@fact
def source_file(collection: Collection) -> Rows:
    return collection.sources
