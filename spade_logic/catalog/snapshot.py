"""Block signatures saved in one file, so that a check needs no Spade."""

import json
import re
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING

from spade_logic.documents.manifest import Manifest, Port, manifest_at
from spade_logic.documents.reader import as_list, as_mapping, as_text, read_document
from spade_logic.documents.source import Source
from spade_logic.support.errors import InputError
from spade_logic.support.text import quote, shorten, to_json

if TYPE_CHECKING:
    from spade_logic.documents.outline import Node

MARKER = "spade_logic_snapshot"
VERSION = 1
_RARE_VERSIONS = ("own_version", "collection_version")


class _SnapshotSource(Source):
    @cached_property
    def outline(self) -> "Node":
        """The outline, for places. JSON's surrogate escapes are changed, as YAML refuses them."""
        return Source.of_text(self.path, re.sub(r"(?i)(?<=\\u)d", "0", self.text)).outline


def read_snapshot(path: str) -> dict[str, Callable[[], Manifest]]:
    """For each block type in the file, a function that loads its manifest."""
    source = _SnapshotSource.read(path)
    root = as_mapping(source, (), _parsed(source))
    if MARKER not in root:
        raise source.error("not a block snapshot; make one with spade-logic blocks --snapshot", ())
    version = as_text(source, (MARKER,), root[MARKER])
    if version != str(VERSION):
        reason = f"snapshot format {quote(shorten(version))} is not {VERSION}; upgrade spade-logic"
        raise source.error(reason, (MARKER,))
    types = as_mapping(source, ("block_types",), root.get("block_types"))
    return {str(name): partial(_load, source, name, value) for name, value in types.items()}


def _parsed(source: Source) -> object:
    """A saved snapshot is JSON. One written by hand may be YAML."""
    try:
        return json.loads(source.data, parse_int=str, parse_float=str, parse_constant=str)
    except (ValueError, RecursionError) as error:
        not_json = error
    try:
        document = read_document(source)
    except InputError:
        if isinstance(not_json, json.JSONDecodeError) and source.text.lstrip().startswith("{"):
            remedy = "save it again with spade-logic blocks --snapshot"
            place = source.span(not_json.pos, not_json.pos + 1)
            raise InputError(f"invalid JSON: {not_json.msg}; {remedy}", place) from None
        raise
    document.writing("snapshot")  # Raises at a duplicate key.
    return document.root


def _load(source: Source, name: str, value: object) -> Manifest:
    path = ("block_types", name)
    fields = as_mapping(source, path, value)
    listed = (*path, "other_versions")
    others = enumerate(as_list(source, listed, fields.get("other_versions")), 1)
    own, collection = (as_text(source, (*path, key), fields.get(key)) for key in _RARE_VERSIONS)
    return manifest_at(source, path, value)._replace(
        id=name,
        other_versions=tuple(as_text(source, (*listed, at), each) for at, each in others),
        own_version=own,
        collection_version=collection,
    )


def signature(manifest: Manifest) -> dict[str, object]:
    """A block type as a snapshot stores it."""
    return {
        "version": manifest.version,
        **{key: getattr(manifest, key) for key in _RARE_VERSIONS if getattr(manifest, key)},
        "other_versions": list(manifest.other_versions),
        "kind": manifest.kind,
        "network": manifest.network,
        "description": manifest.description,
        "inputs": _ports(manifest.inputs),
        "outputs": _ports(manifest.outputs),
    }


def _ports(ports: tuple[Port, ...]) -> dict[str, object]:
    return {
        port.name: {key: value for key, value in port._asdict().items() if value and key != "name"}
        for port in ports
    }


def snapshot_text(manifests: Mapping[str, Manifest]) -> str:
    types = {name: signature(manifest) for name, manifest in manifests.items()}
    return to_json({MARKER: VERSION, "block_types": types}, indent=2) + "\n"
