"""Manifests in words, for hovers and completions."""

import re
from collections.abc import Iterable

from lsprotocol import types

from spade_logic.checking.arg_knowledge import arg_knowledge
from spade_logic.checking.project import Project
from spade_logic.documents.manifest import Port
from spade_logic.rulebook import interface
from spade_logic.support.text import printable

_SECTIONS = {
    "inputs": interface.DATA_INPUT,
    "args": interface.SCALAR_INPUT,
    "outputs": interface.DECLARES_OUTPUT,
}


def ports(project: Project, type_name: str, section: str) -> dict[str, Port]:
    """A type's inputs, args or outputs, as the rules tell them apart, in the manifest's order."""
    manifest = project.catalog.everything.get(type_name)
    if manifest is None:
        return {}
    declared = manifest.outputs if section == "outputs" else manifest.inputs
    rows = project.all_types.matching(_SECTIONS[section], {0: type_name})
    names = {name for _, name, _ in rows}
    return {port.name: port for port in declared if port.name in names}


def port_type(port: Port) -> str:
    details = ", ".join(filter(None, (port.item_type, port.format)))
    return f"{port.type} ({details})" if details else port.type


def port_lines(project: Project, type_name: str, port: Port) -> list[str]:
    """The port, then what is known of its values."""
    line = " - ".join(filter(None, (f"{port.name}: {port_type(port)}", _flat(port.description))))
    known = arg_knowledge(project.all_types, type_name, port.name)
    return [line, *(f"  {each}" for each in known.lines())]


def signature(project: Project, type_name: str) -> list[str]:
    manifest = project.catalog.everything.get(type_name)
    if manifest is None:
        return []
    traits = manifest.kind + (", uses the network" if manifest.network else "")
    lines = [f"{type_name} {manifest.version} ({traits})"]
    lines += [_flat(manifest.description)] if manifest.description else []
    for section in _SECTIONS:
        shown = ports(project, type_name, section).values()
        listed = [f"  {line}" for port in shown for line in port_lines(project, type_name, port)]
        lines += [f"{section}:", *listed] if listed else []
    return lines


def as_text(lines: Iterable[str], markdown: bool) -> types.MarkupContent:
    """Some editors render even plain text as Markdown, so it goes in a fence where it may."""
    text = "\n".join(map(printable, lines))
    if not markdown:
        return types.MarkupContent(types.MarkupKind.PlainText, text)
    fence = max(["``", *re.findall("`+", text)], key=len) + "`"
    return types.MarkupContent(types.MarkupKind.Markdown, f"{fence}text\n{text}\n{fence}")


def _flat(description: str) -> str:
    return " ".join(description.split())
