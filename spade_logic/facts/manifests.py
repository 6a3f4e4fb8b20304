"""The facts of a set of block manifests."""

import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from spade_logic.datalog.language.values import Rows
from spade_logic.documents.manifest import Manifest, Port
from spade_logic.facts import FactTable


class BlockTypes(NamedTuple):
    """The manifests in use, by type name. They are `given` if a program handed them over."""

    manifests: Mapping[str, Manifest]
    given: bool = False
    editions: Callable[[], Iterable[str]] = tuple
    """Gives the names, such as "gdal.slope@0.1.0", that facts tie to a digest."""

    def ports(self, side: str) -> Iterator[tuple[str, int, Port]]:
        for name, manifest in self.manifests.items():
            for rank, port in enumerate(getattr(manifest, side), 1):
                yield name, rank, port


MANIFEST_FACTS = fact = FactTable[BlockTypes]()


@fact
def kind(types: BlockTypes) -> Rows:
    return [(name, manifest.kind) for name, manifest in types.manifests.items()]


@fact
def uses_network(types: BlockTypes) -> Rows:
    return [(name,) for name, manifest in types.manifests.items() if manifest.network]


@fact
def input_port(types: BlockTypes) -> Rows:
    return [(name, rank, port.name, port.type) for name, rank, port in types.ports("inputs")]


@fact
def output_port(types: BlockTypes) -> Rows:
    return [(name, rank, port.name, port.type) for name, rank, port in types.ports("outputs")]


@fact
def input_format(types: BlockTypes) -> Rows:
    return [
        (name, port.name, port.format) for name, _, port in types.ports("inputs") if port.format
    ]


@fact
def output_format(types: BlockTypes) -> Rows:
    ports = types.ports("outputs")
    return [(name, port.name, port.format) for name, _, port in ports if port.format]


@fact
def input_description(types: BlockTypes) -> Rows:
    return [
        (name, port.name, " ".join(port.description.split()))
        for name, _, port in types.ports("inputs")
        if port.description
    ]


@fact
def described_choices(types: BlockTypes) -> Rows:
    from spade_logic.facts.descriptions import choices

    listed = ((name, port.name, choices(port)) for name, _, port in types.ports("inputs"))
    return [(name, arg, ", ".join(values)) for name, arg, values in listed if values]


@fact
def described_default(types: BlockTypes) -> Rows:
    from spade_logic.facts.descriptions import default

    ports = types.ports("inputs")
    return [(name, port.name, *found) for name, _, port in ports if (found := default(port))]


def digest(name: str, manifest: Manifest) -> str:
    """A checksum of a block's interface. Users write it down, so it must never change."""
    heading = [name, manifest.version, manifest.own_version, manifest.kind]
    return _checksum(heading, manifest.inputs, manifest.outputs)


def _checksum(parts: list[str], inputs: Iterable[Port], outputs: Iterable[Port]) -> str:
    """Descriptions count, because a block may gain an allowed value and keep its version."""
    for ports in inputs, outputs:
        parts = [*parts, "", *(" ".join(field.split()) for port in ports for field in port)]
    text = "\n".join(parts).encode(errors="replace")
    return f"{zlib.crc32(text):08x}"


@fact
def type_digest(types: BlockTypes) -> Rows:
    return [(name, digest(name, manifest)) for name, manifest in types.manifests.items()]


@fact
def digest_at(types: BlockTypes) -> Rows:
    """The digests that each manifest would have under a described edition's version.

    One matches that edition's digest if only version numbers have changed since.
    """
    rows = set()
    for edition in types.editions():
        name, _, version = edition.partition("@")
        if manifest := types.manifests.get(name):
            for own in "", manifest.own_version:
                earlier = manifest._replace(version=version, own_version=own)
                rows.add((name, edition, digest(name, earlier)))
    return sorted(rows)


@fact
def port_digest(types: BlockTypes) -> Rows:
    """An input and an output of one name count as one port."""
    rows = []
    for name, manifest in types.manifests.items():
        sides: dict[str, tuple[list[Port], list[Port]]] = {}
        for side, ports in enumerate((manifest.inputs, manifest.outputs)):
            for port in ports:
                sides.setdefault(port.name, ([], []))[side].append(port)
        rows += [(name, port, _checksum([manifest.kind], *both)) for port, both in sides.items()]
    return rows


@fact
def stated_version(types: BlockTypes) -> Rows:
    return [(name, each.own_version or each.version) for name, each in types.manifests.items()]


@fact
def type_version(types: BlockTypes) -> Rows:
    return [
        (name, version, "in use" if version == manifest.installed_version else "unused", rank)
        for name, manifest in types.manifests.items()
        for rank, version in enumerate(
            sorted({manifest.installed_version, *manifest.other_versions}, key=_age)
        )
    ]


def _age(version: str) -> tuple[object, ...]:
    """Semantic version order: numbers compare as numbers, and a pre-release is older."""
    release, _, preview = version.partition("+")[0].partition("-")

    def numbers(text: str) -> list[int]:
        return [int(digits) for digits in re.findall(r"[0-9]{1,30}", text)]

    return numbers(release), not preview, re.sub(r"[0-9]", "", preview), numbers(preview), version


@fact
def manifests_given(types: BlockTypes) -> Rows:
    return [()] if types.given else []


@fact
def manifest_notation(types: BlockTypes) -> Rows:
    manifests = types.manifests.items()
    return [(name, *row) for name, each in manifests for row in each.writing.notations]


@fact
def manifest_aliasing(types: BlockTypes) -> Rows:
    manifests = types.manifests.items()
    return [(name, *row) for name, each in manifests for row in each.writing.aliasing]


@fact
def manifest_line(types: BlockTypes) -> Rows:
    return {
        (name, start, each.source.position(start)[0])
        for name, each in types.manifests.items()
        for start in [row[0] for row in each.writing.notations]
        + [row[0] for row in each.writing.aliasing]
    }
