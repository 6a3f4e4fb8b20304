"""Finds and describes block types, for `blocks`, `add` and the editor."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from spade_logic.checking.loading import STRING, load_pipeline
from spade_logic.checking.project import Project
from spade_logic.checking.subject import PipelineSubject
from spade_logic.checking.verdict import judge
from spade_logic.datalog.engines.model import Model
from spade_logic.datalog.language.values import Row, in_order
from spade_logic.documents.manifest import Manifest, Port
from spade_logic.documents.reader import read_document
from spade_logic.documents.source import Source
from spade_logic.documents.writer import Entries, Scalar, Writer
from spade_logic.rulebook import interface
from spade_logic.support.errors import InputError
from spade_logic.support.text import quote

# So that "clipping", "merged" and "mosaics" find "clip", "merge" and "mosaic".
_ENDING = re.compile(r"((?<=\w\w([gmnpt]))\2(ing|ed)|(?<=\w{4})(ing|ed|ions?|e?s))$")


class ArgFacts(NamedTuple):
    choices: list[str]
    requirements: list[str]
    default: Scalar | None
    default_text: str
    """The default as YAML, or "" if there is none."""

    def lines(self) -> list[str]:
        parts = {
            "one of ": ", ".join(self.choices),
            "must be ": "; ".join(self.requirements),
            "default ": self.default_text,
        }
        return [lead + text for lead, text in parts.items() if text]


class BlockType:
    """A manifest, with what the rules know of it. `types` is a model that covers this type."""

    def __init__(self, name: str, manifest: Manifest, types: Model) -> None:
        self.name, self.manifest, self._types = name, manifest, types
        scalars = {row[1] for row in types.matching(interface.SCALAR_INPUT, {0: name})}
        self.inputs = {port.name: port for port in manifest.inputs if port.name not in scalars}
        self.args = {port.name: port for port in manifest.inputs if port.name in scalars}
        self.outputs = {port.name: port for port in manifest.outputs}

    def accepting(self, output: Port) -> list[Port]:
        """The inputs that this output fits by type."""
        rows = self._types.matching(interface.ACCEPTS, {0: self.name, 2: output.type})
        return [port for port in self.manifest.inputs if any(row[1] == port.name for row in rows)]

    def facts(self, arg: str) -> ArgFacts:
        def rows(relation: str) -> list[Row]:
            found = self._types.matching(relation, {0: self.name, 1: arg})
            return [row[2:] for row in in_order(found)]

        defaults = (Scalar(str(value), str(kind)) for kind, value in rows(interface.DEFAULT_VALUE))
        return ArgFacts(
            [each for (values,) in rows(interface.CHOICES) for each in str(values).split(", ")],
            [str(phrase) for (phrase,) in rows(interface.REQUIREMENT)],
            next(defaults, None),
            next((str(text) for (text,) in rows(interface.DEFAULT_TEXT)), ""),
        )

    def arg_lines(self, arg: str) -> list[str]:
        return _port_lines(self.args[arg], self.facts(arg).lines())

    def lines(self) -> Iterator[str]:
        """The whole signature, with its descriptions."""
        manifest = self.manifest
        network = ", uses the network" if manifest.network else ""
        yield f"{self.name} {manifest.version} ({manifest.kind}{network})"
        yield from filter(None, [one_line(manifest.description)])
        sections = {
            "Inputs:": map(_port_lines, self.inputs.values()),
            "Args:": map(self.arg_lines, self.args),
            "Outputs:": map(_port_lines, self.outputs.values()),
        }
        for title, ports in sections.items():
            listed = [f"  {line}" for lines in ports for line in lines]
            yield from ("", title, *listed) if listed else ()


def port_type(port: Port) -> str:
    return f"{port.type} ({port.format})" if port.format else port.type


def one_line(description: str) -> str:
    return " ".join(description.split())


def _port_lines(port: Port, facts: Iterable[str] = ()) -> list[str]:
    details = filter(None, (one_line(port.description), *facts))
    return [f"{port.name}: {port_type(port)}", *(f"    {each}" for each in details)]


def search(manifests: Mapping[str, Manifest], words: Iterable[str]) -> list[str]:
    """The types that mention every word. Names rank first, then descriptions, then ports."""
    stems = [_ENDING.sub("", word.casefold()) for word in words]
    ranked = []
    for name, manifest in manifests.items():
        ports = (*manifest.inputs, *manifest.outputs)
        of_ports = (f"{port.name} {port.format} {port.description}" for port in ports)
        texts = [one_line(each).casefold() for each in (name, manifest.description, *of_ports)]
        ranks = [[min(at, 2) for at, text in enumerate(texts) if stem in text] for stem in stems]
        if all(ranks):
            ranked.append((sum(map(min, ranks)), name))
    return [name for _, name in sorted(ranked)]


def known_type(project: Project, name: str) -> BlockType | None:
    """None if there is no such type, or if its manifest does not load."""
    manifest = project.catalog.everything.get(name)
    return manifest and BlockType(name, manifest, project.all_types)


def open_type(project: Project, name: str) -> BlockType:
    """The type of this name. An unknown name raises, with the hints that `check` would give."""
    manifest = project.catalog.find(name)
    if manifest is None:
        alone = scratch(project, {"id": Scalar("@new"), "name": Scalar(name)})
        findings = judge(alone).hinted_findings
        hints = (each.hints for each in findings if each.rule == "unknown-block-type")
        raise refusal(f"no block type {quote(name)}", next(hints, ()))
    return BlockType(name, manifest, project.types_for([name], whole=False))


def scratch(project: Project, block: Entries) -> PipelineSubject:
    """A pipeline of this one block, to ask the rules about."""
    text = Writer(Source(STRING, b"")).inline({"name": Scalar("scratch"), "blocks": [block]})
    return load_pipeline(project, read_document(Source.of_text(STRING, text)))


def refusal(reason: str, hints: Iterable[str]) -> InputError:
    error = InputError(reason)
    for hint in hints:
        error.add_note(hint)
    return error
