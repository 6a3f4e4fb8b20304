"""One version of a pipeline: its facts for the comparison, and its values as text to show."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from hashlib import blake2b

from spade_logic.catalog.catalog import ManifestError
from spade_logic.checking.findings import Finding
from spade_logic.checking.loading import has_folder
from spade_logic.checking.subject import PipelineSubject
from spade_logic.datalog.language.values import Row, Rows, Value
from spade_logic.documents.manifest import Manifest, Port
from spade_logic.facts import FactTable
from spade_logic.rulebook import interface
from spade_logic.support.text import quote

_BLOCK_NAME = re.compile(r"@[\w-]+|[0-9a-fA-F-]{32,36}")


def digest(parts: Iterable[object]) -> str:
    """A short text that is equal for equal parts, in whatever order they come."""
    return blake2b(ascii(sorted(map(ascii, parts))).encode(), digest_size=16).hexdigest()


class Side:
    def __init__(self, subject: PipelineSubject, findings: list[Finding]) -> None:
        self.subject = subject
        self.findings = findings
        self.types = {str(block): str(name) for block, name in self.rows(interface.HAS_TYPE)}
        """Each block's type, in file order."""

    def rows(self, relation: str) -> Rows:
        return self.subject.model.rows(relation)

    def signatures(self, types: Iterable[str]) -> Iterator[Row]:
        for name in types:
            with suppress(ManifestError):
                manifest = self.subject.project.catalog.find(name)
                yield from ((name, *part) for part in _signature(manifest)) if manifest else ()

    def masked(self, value: Value) -> str:
        return self.subject.source.mask.text(str(value))

    @cached_property
    def shown(self) -> dict[Row, str]:
        """The text of each part of each block, by the columns of the relation `changed`."""
        shown: dict[Row, str] = {}
        masked = self.masked
        for block, type_name in self.types.items():
            shown[block, "id", ""], shown[block, "type", ""] = masked(block), masked(type_name)
        unbound = set(self.subject.unbound)
        for each, uuid in self.rows(interface.UUID):
            if each not in unbound:
                shown[each, "uuid", ""] = str(uuid)
        for each, version in self.rows(interface.PIN):
            shown[each, "pin", ""] = masked(version)
        for each, name, value in self.rows(interface.ARGUMENT_VALUE):
            shown[each, "arg", name] = masked(value)
        for each, name, kind, text in self.rows(interface.ARGUMENT):
            if text or kind == "string":
                shown[each, "arg", name] = quote(masked(text)) if kind == "string" else masked(text)
        for source, output, each, name in self.rows(interface.WIRE):
            shown[each, "input", name] = f"{source}.{output}"
        for each, _, source in self.rows(interface.REFERENCE):
            shown[each, "after", source] = masked(source)
        return shown


def _signature(manifest: Manifest) -> Iterator[tuple[str, str, str]]:
    yield "version", "", manifest.own_version or manifest.version  # As in the cache key.
    yield "kind", "", manifest.kind
    yield "network", "", str(manifest.network).lower()
    yield from (("input", port.name, _port(port)) for port in manifest.inputs)
    yield from (("output", port.name, _port(port)) for port in manifest.outputs)


def _port(port: Port) -> str:
    item = f" of {port.item_type}" if port.item_type else ""
    return port.type + item + (f" ({port.format})" if port.format else "")


SIDE_FACTS = fact = FactTable[Side]()
"""The inputs of rules/comparison that a check's model lacks. The caller adds the Side column."""


@fact
def stated_id(side: Side) -> Rows:
    firsts = {first for _, first in side.rows(interface.HAS_ID)}
    return [row for row in side.rows(interface.UUID) if row[0] in firsts]


@fact
def unbound(side: Side) -> Rows:
    return [(code,) for code in side.subject.unbound]


@fact
def piped(side: Side) -> Rows:
    return [] if has_folder(side.subject.path) else [()]


@fact
def secret(side: Side) -> Rows:
    names, secrets = side.subject.names.at, side.subject.pipeline.secrets
    return [(names[at], digest([str(key)]), digest([str(value)])) for at, key, value in secrets]


@fact
def finding(side: Side) -> Rows:
    subject, seen = side.subject, Counter[tuple[str, str]]()
    rows = []
    for number, each in enumerate(side.findings):
        message = each.readable.replace(subject.lockfile.source.path, "").replace(subject.path, "")
        message = _BLOCK_NAME.sub(lambda name: "" if name[0] in side.types else name[0], message)
        at = each.block if each.block in side.types else ""
        wording = f"{each.level} {each.rule} {message}"
        seen[at, wording] += 1
        rows.append((number, at, f"{seen[at, wording]} {wording}"))
    return rows
