"""The facts of a block collection under development."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from glob import escape, glob

from spade_logic.datalog.language.values import Rows
from spade_logic.documents.manifest import Manifest, read_manifest
from spade_logic.documents.reader import Document, read_document
from spade_logic.documents.recognition import is_manifest, is_yaml
from spade_logic.documents.source import Source
from spade_logic.facts import FactTable
from spade_logic.support.errors import InputError


class Collection:
    """A collection's folder, read once, so that later changes to it cannot alter the facts."""

    def __init__(self, folder: str, unsaved: Iterable[Source] = ()) -> None:
        self.problem = ""
        self.order: dict[str, int] = {}
        self.manifests: dict[str, Manifest] = {}
        self.failures: dict[str, InputError] = {}
        self.top_files = sorted(os.listdir(folder))
        self.path = blocks = os.path.normpath(os.path.join(folder, "blocks"))
        edited = {os.path.basename(source.path): source for source in unsaved}
        try:
            names = sorted({*os.listdir(blocks), *edited})
        except OSError as error:
            names, self.problem = [], str(error.strerror).lower()
        self.other_manifests: dict[str, str] = {}
        """The path of each manifest whose name has another ending than .yaml."""
        for name in names:
            path, stem = os.path.join(blocks, name), name.removesuffix(".yaml")
            if name == stem:
                with suppress(InputError):
                    if is_yaml(name) and is_manifest(edited.get(name) or Source.read_regular(path)):
                        self.other_manifests[name] = path
            elif os.path.isfile(path) or not os.path.exists(path):
                self.order[stem] = len(self.order) + 1
                try:
                    self.manifests[stem] = read_manifest(edited.get(name) or Source.read(path))
                except InputError as error:
                    self.failures[stem] = error
        self.entrypoints = {stem: each.entrypoint or stem for stem, each in self.manifests.items()}
        self.sources = {
            found for name in set(self.entrypoints.values()) for found in _sources(folder, name)
        }

    @cached_property
    def documents(self) -> dict[str, Document]:
        return {stem: read_document(each.source) for stem, each in self.manifests.items()}


def _sources(folder: str, entrypoint: str) -> list[tuple[str, str, str]]:
    """Rows for `source_file`: the files named after an entrypoint, up to two folders down."""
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
def manifest_anchors(collection: Collection) -> Rows:
    return {
        (stem, str(path[0]))
        for stem, document in collection.documents.items()
        for path in document.anchored
        if path
    }


@fact
def port_key(collection: Collection) -> Rows:
    return [
        (stem, ports, str(name), str(key))
        for stem, document in collection.documents.items()
        for ports in ("inputs", "outputs")
        for name, port in _entries(_entries(document.root).get(ports)).items()
        for key in _entries(port)
    ]


def _entries(value: object) -> dict[str, object]:
    return value if isinstance(value, dict) else {}


@fact
def other_manifest(collection: Collection) -> Rows:
    return [(name, os.path.splitext(name)[0]) for name in collection.other_manifests]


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
