"""The facts of a set of block manifests."""

import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from spade_logic.datalog.language.values import Rows
from spade_logic.documents.manifest import Manifest, Port
from spade_logic.facts.notations import MANIFEST_NOTATIONS
from spade_logic.facts.table import FactTable


class Known(NamedTuple):
    manifests: Mapping[str, Manifest]
    given: bool = False
    editions: Callable[[], Iterable[str]] = tuple
    """Gives the names, such as "gdal.slope@0.1.0", that facts tie to a digest."""

    def ports(self, side: str) -> Iterator[tuple[str, int, Port]]:
        for name, manifest in self.manifests.items():
            for rank, port in enumerate(getattr(manifest, side), 1):
                yield name, rank, port


MANIFEST_FACTS = fact = FactTable[Known](MANIFEST_NOTATIONS.relations)


@fact
def kind(known: Known) -> Rows:
    return [(name, manifest.kind) for name, manifest in known.manifests.items()]


@fact
def uses_network(known: Known) -> Rows:
    return [(name,) for name, manifest in known.manifests.items() if manifest.network]


@fact
def input_port(known: Known) -> Rows:
    return [(name, rank, port.name, port.type) for name, rank, port in known.ports("inputs")]


@fact
def output_port(known: Known) -> Rows:
    return [(name, rank, port.name, port.type) for name, rank, port in known.ports("outputs")]


@fact
def input_format(known: Known) -> Rows:
    return [
        (name, port.name, port.format) for name, _, port in known.ports("inputs") if port.format
    ]


@fact
def output_format(known: Known) -> Rows:
    ports = known.ports("outputs")
    return [(name, port.name, port.format) for name, _, port in ports if port.format]


@fact
def input_description(known: Known) -> Rows:
    return [
        (name, port.name, " ".join(port.description.split()))
        for name, _, port in known.ports("inputs")
        if port.description
    ]


@fact
def described_choices(known: Known) -> Rows:
    from spade_logic.facts.descriptions import choices

    listed = ((name, port.name, choices(port)) for name, _, port in known.ports("inputs"))
    return [(name, arg, ", ".join(values)) for name, arg, values in listed if values]


@fact
def described_default(known: Known) -> Rows:
    from spade_logic.facts.descriptions import default

    ports = known.ports("inputs")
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
def type_digest(known: Known) -> Rows:
    return [(name, digest(name, manifest)) for name, manifest in known.manifests.items()]


@fact
def digest_at(known: Known) -> Rows:
    """The version that was raised is the manifest's, or only its collection's."""
    rows = set()
    for edition in known.editions():
        name, _, version = edition.partition("@")
        if manifest := known.manifests.get(name):
            for own in "", manifest.own_version:
                earlier = manifest._replace(version=version, own_version=own)
                rows.add((name, edition, digest(name, earlier)))
    return sorted(rows)


@fact
def port_digest(known: Known) -> Rows:
    """An input and an output of one name count as one port."""
    rows = []
    for name, manifest in known.manifests.items():
        sides: dict[str, tuple[list[Port], list[Port]]] = {}
        for side, ports in enumerate((manifest.inputs, manifest.outputs)):
            for port in ports:
                sides.setdefault(port.name, ([], []))[side].append(port)
        rows += [(name, port, _checksum([manifest.kind], *both)) for port, both in sides.items()]
    return rows


@fact
def stated_version(known: Known) -> Rows:
    return [(name, each.own_version or each.version) for name, each in known.manifests.items()]


@fact
def type_version(known: Known) -> Rows:
    return [
        (name, version, "in use" if version == manifest.installed_version else "unused", rank)
        for name, manifest in known.manifests.items()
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
def manifests_given(known: Known) -> Rows:
    return [()] if known.given else []
