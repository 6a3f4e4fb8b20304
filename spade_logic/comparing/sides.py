"""One version of a pipeline: its facts for the comparison, and its values as they may be shown."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from spade_logic.catalog.catalog import ManifestError
from spade_logic.checking.findings import Finding
from spade_logic.checking.loading import has_folder
from spade_logic.checking.subject import PipelineSubject
from spade_logic.comparing.digests import ValueDigests, digest
from spade_logic.datalog.language.values import Row, Rows
from spade_logic.documents.manifest import Manifest, Port
from spade_logic.facts.table import FactTable
from spade_logic.rulebook import interface
from spade_logic.support.errors import InputError, Place
from spade_logic.support.text import quote

_BLOCK_NAME = re.compile(r"@[\w-]+|[0-9a-fA-F-]{32,36}")


class Side:
    def __init__(self, subject: PipelineSubject, findings: list[Finding]) -> None:
        self.subject = subject
        self.findings = findings
        self.types = {str(block): str(name) for block, name in self.rows(interface.HAS_TYPE)}
        """Each block's type, in file order."""

    def rows(self, relation: str) -> Rows:
        return self.subject.model.rows(relation)

    def true_values(self, position: int, key: str) -> dict[str, Any]:
        """A block's args or secrets with their credentials, for digests alone."""
        found = self.subject.pipeline.document.root["blocks"][position - 1].get(key)
        return found if isinstance(found, dict) else {}

    def signatures(self, types: Iterable[str]) -> Iterator[Row]:
        for name in types:
            with suppress(ManifestError):
                manifest = self.subject.project.catalog.find(name)
                yield from ((name, *part) for part in _signature(manifest)) if manifest else ()

    def shown(self, block: str, what: str, name: str) -> str | None:
        """A part of a block, as in the relation `changed`; None if it has no such part."""
        return self._shown.get((block, what, name))

    @cached_property
    def _shown(self) -> dict[Row, str]:
        """From the check's facts, which have no credentials in them."""
        shown: dict[Row, str] = {}
        for block, type_name in self.types.items():
            shown[block, "id", ""], shown[block, "type", ""] = block, type_name
        unbound = set(self.subject.unbound)
        for each, uuid in self.rows(interface.UUID):
            if each not in unbound:
                shown[each, "uuid", ""] = str(uuid)
        for each, version in self.rows(interface.PIN):
            shown[each, "pin", ""] = str(version)
        for each, name, value in self.rows(interface.ARGUMENT_VALUE):
            shown[each, "arg", name] = str(value)
        for each, name, kind, text in self.rows(interface.ARGUMENT):
            if text or kind == "string":
                shown[each, "arg", name] = quote(str(text)) if kind == "string" else str(text)
        for source, output, each, name in self.rows(interface.WIRE):
            shown[each, "input", name] = f"{source}.{output}"
        for each, _, source in self.rows(interface.REFERENCE):
            shown[each, "after", source] = str(source)
        return shown


def _signature(manifest: Manifest) -> Iterator[tuple[str, str, str]]:
    yield "version", "", manifest.own_version or manifest.version  # The key has the former.
    yield "kind", "", manifest.kind
    yield "network", "", str(manifest.network).lower()
    yield from (("input", port.name, _port(port)) for port in manifest.inputs)
    yield from (("output", port.name, _port(port)) for port in manifest.outputs)


def _port(port: Port) -> str:
    item = f" of {port.item_type}" if port.item_type else ""
    return port.type + item + (f" ({port.format})" if port.format else "")


SIDE_FACTS = fact = FactTable[Side]()
"""The rows of rules/comparison/schema.dl, less their first column."""


@fact
def block(side: Side) -> Rows:
    return side.types.items()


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
def arg(side: Side) -> Rows:
    names, digests = side.subject.names.at, ValueDigests()
    try:
        # Where a credential is hidden in a name, all the true args stand for that one.
        return [
            (names[position], str(name), digests.of(true.get(name, true)))
            for position, args in side.subject.pipeline.args.items()
            if (true := side.true_values(position, "args"))
            for name in args
        ]
    except RecursionError:
        reason = "aliases nest an arg's value past the limit"
        raise InputError(reason, Place(side.subject.path)) from None


@fact
def has_args(side: Side) -> Rows:
    entries = side.subject.pipeline.entries
    named = side.subject.names.at.items()
    return [(name,) for position, name in named if isinstance(entries[position].get("args"), dict)]


@fact
def secret(side: Side) -> Rows:
    return [
        (name, digest([str(key)]), digest([str(value)]))
        for position, name in side.subject.names.at.items()
        for key, value in side.true_values(position, "secrets").items()
    ]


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
