"""A block manifest, checked for shape only."""

from typing import NamedTuple

from spade_logic.documents.fields import as_mapping, as_text
from spade_logic.documents.reader import read_document
from spade_logic.documents.scalars import kind_of
from spade_logic.documents.source import Path, Source
from spade_logic.support.text import quote, shorten

# A field that Go declares as a boolean also takes YAML 1.1's words.
_SWITCH = {
    **dict.fromkeys(("true", "yes", "y", "on"), True),
    **dict.fromkeys(("false", "no", "n", "off", ""), False),
}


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


def read_manifest(source: Source) -> Manifest:
    return manifest_at(source, (), read_document(source).root)


def manifest_at(source: Source, path: Path, value: object) -> Manifest:
    fields = as_mapping(source, path, value)

    def text(key: str) -> str:
        return as_text(source, (*path, key), fields.get(key))

    def ports(key: str) -> tuple[Port, ...]:
        declared = as_mapping(source, (*path, key), fields.get(key))
        return tuple(_port(source, (*path, key, name), port) for name, port in declared.items())

    network = _SWITCH.get(text("network").lower())
    if network is None:
        reason = f"network must be true or false, not {quote(shorten(text('network')))}"
        raise source.error(reason, (*path, "network"))
    return Manifest(
        text("id"),
        text("version"),
        text("kind") or "standard",
        network,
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
