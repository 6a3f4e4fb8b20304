"""A block manifest, checked for shape only."""

from typing import NamedTuple

from spade_logic.documents.reader import Writing, as_mapping, as_text, read_document
from spade_logic.documents.scalars import kind_of
from spade_logic.documents.source import Path, Source

# A field that Go declares as a boolean also takes YAML 1.1's words.
_ON = ("true", "yes", "y", "on")


class Port(NamedTuple):
    name: str
    type: str
    format: str
    item_type: str
    description: str


class Manifest(NamedTuple):
    id: str
    version: str
    kind: str
    network: bool
    description: str
    entrypoint: str
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    given: tuple[str, ...]
    """The keys that have a value."""
    source: Source
    path: Path
    """Where it lies in its source: a snapshot holds many."""
    other_versions: tuple[str, ...] = ()
    own_version: str = ""
    """What the file states, where `version` is an installed collection's and differs from it."""
    collection_version: str = ""
    """What a pin names, where `version` is the file's own and its collection's differs from it."""
    writing: Writing = Writing()

    @property
    def installed_version(self) -> str:
        return self.collection_version or self.version


def read_manifest(source: Source) -> Manifest:
    document = read_document(source)
    network = as_mapping(source, (), document.root).get("network")
    writing = document.writing("manifest", kind_of(network) not in ("boolean", "null"))
    return manifest_at(source, (), document.root)._replace(writing=writing)


def manifest_at(source: Source, path: Path, value: object) -> Manifest:
    fields = as_mapping(source, path, value)

    def text(key: str) -> str:
        return as_text(source, (*path, key), fields.get(key))

    def ports(key: str) -> tuple[Port, ...]:
        declared = as_mapping(source, (*path, key), fields.get(key))
        return tuple(_port(source, (*path, key, name), port) for name, port in declared.items())

    return Manifest(
        text("id"),
        text("version"),
        text("kind") or "standard",
        str(fields.get("network")).lower() in _ON,
        text("description"),
        text("entrypoint"),
        ports("inputs"),
        ports("outputs"),
        tuple(key for key, value in fields.items() if value != "" and kind_of(value) != "null"),
        source,
        path,
    )


def _port(source: Source, path: Path, value: object) -> Port:
    fields = as_mapping(source, path, value)
    texts = (as_text(source, (*path, key), fields.get(key)) for key in Port._fields[1:])
    return Port(str(path[-1]), *texts)
