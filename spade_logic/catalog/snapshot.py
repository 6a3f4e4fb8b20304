"""Block signatures saved in one file, so that a check needs no Spade."""

import re
from collections.abc import Mapping
from functools import partial

from spade_logic.catalog.catalog import Loader
from spade_logic.documents.fields import as_list, as_mapping, as_text
from spade_logic.documents.manifest import Manifest, Port, manifest_at
from spade_logic.documents.reader import read_document
from spade_logic.documents.source import Source
from spade_logic.support.text import quote, shorten, to_json

MARKER = "spade_logic_snapshot"
VERSION = 1


def read_snapshot(path: str) -> dict[str, Loader]:
    return snapshot_loaders(Source.read(path))


def snapshot_loaders(source: Source) -> dict[str, Loader]:
    root = as_mapping(source, (), read_document(source).root)
    if MARKER not in root:
        raise source.error("not a block snapshot; make one with spade-logic blocks --snapshot", ())
    version = as_text(source, (MARKER,), root[MARKER])
    if version != str(VERSION):
        reason = f"snapshot format {quote(shorten(version))} is not {VERSION}; upgrade spade-logic"
        raise source.error(reason, (MARKER,))
    types = as_mapping(source, ("block_types",), root.get("block_types"))
    return {str(name): partial(_load, source, name, value) for name, value in types.items()}


def _load(source: Source, name: str, value: object) -> Manifest:
    path = ("block_types", name)
    listed = (*path, "other_versions")
    others = as_list(source, listed, as_mapping(source, path, value).get("other_versions"))
    versions = tuple(as_text(source, (*listed, at), each) for at, each in enumerate(others, 1))
    return manifest_at(source, path, value)._replace(id=name, other_versions=versions)


def signature(manifest: Manifest) -> dict[str, object]:
    return {
        "version": manifest.version,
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
    text = to_json({MARKER: VERSION, "block_types": types}, indent=2) + "\n"
    # The YAML reader opens snapshots, and it refuses JSON's surrogate pairs.
    pairs = re.compile(r"(\\\\)|\\u(d[89ab]..)\\u(d[c-f]..)")
    return pairs.sub(lambda m: m[1] or bytes.fromhex(m[2] + m[3]).decode("utf-16-be"), text)
