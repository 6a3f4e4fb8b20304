"""List the known block types or those that match a word, show one, or save a snapshot."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator

from spade_logic.catalog.catalog import Catalog, ManifestError, open_catalog
from spade_logic.catalog.snapshot import signature
from spade_logic.checking.arg_knowledge import ArgKnowledge, arg_knowledge
from spade_logic.checking.project import Workspace
from spade_logic.checking.settings import find_settings, read_settings
from spade_logic.cli.arguments import Parser, options
from spade_logic.cli.output import note, write_lines
from spade_logic.documents.manifest import Manifest, Port
from spade_logic.facts.manifests import digest
from spade_logic.reports.tables import table_text
from spade_logic.support.errors import InputError, UsageError
from spade_logic.support.nearest import did_you_mean
from spade_logic.support.text import quote, to_json


def declare(parser: Parser) -> None:
    parser.add_argument("type", nargs="?", metavar="TYPE", help="a type, or a part of types' names")
    parser.blocks()
    parser.rules()
    parser.formats("text", "json")
    parser.add_argument("--snapshot", metavar="FILE", help="save every signature, for --blocks")


def execute(parsed: Namespace) -> int:
    settings = None if parsed.blocks else find_settings(os.curdir)
    paths = read_settings(settings).blocks if settings else parsed.blocks
    if parsed.snapshot:
        if parsed.type:
            raise UsageError("--snapshot saves every type, so it takes no TYPE")
        from spade_logic.cli.snapshots import save_snapshot

        save_snapshot(parsed.snapshot, paths)
        return 0
    catalog = open_catalog(paths)
    one = catalog.find(parsed.type) if parsed.type else None
    names = [parsed.type] if one else _matching(catalog, parsed.type)
    manifests = {parsed.type: one} if one else _loadable(catalog, names)
    known = _knowledge(parsed, one) if one else {}
    if parsed.format == "json":
        more = _record(parsed.type, one, known) if one else {}
        records = [{"id": name, **signature(each), **more} for name, each in manifests.items()]
        print(to_json(records, 2))
    elif one:
        write_lines("\n".join(_described(parsed.type, one, known)))
    else:
        rows = [(name, m.version, m.kind, _summary(m)) for name, m in manifests.items()]
        sys.stdout.write(table_text(("Type", "Version", "Kind", "Signature"), rows))
    return int(len(manifests) < len(names))


def _matching(catalog: Catalog, word: str | None) -> list[str]:
    """The types that have the word in their name."""
    names = sorted(name for name in catalog.names if (word or "").casefold() in name.casefold())
    if word and not names:
        raise InputError(f"no block type {quote(word)}{did_you_mean(word, catalog.names)}")
    return names


def _loadable(catalog: Catalog, names: list[str]) -> dict[str, Manifest]:
    manifests = {}
    for name in names:
        try:
            manifests.update(catalog.some([name]))
        except ManifestError as error:
            note(f"Error: loading manifest for {quote(name)}: {error}")
    return manifests


def _knowledge(parsed: Namespace, manifest: Manifest) -> dict[str, ArgKnowledge]:
    project = Workspace(options(parsed)).project_in(os.curdir)
    types = project.types_model({parsed.type: manifest})
    known = {port.name: arg_knowledge(types, parsed.type, port.name) for port in manifest.inputs}
    return {name: each for name, each in known.items() if each.lines()}


def _record(name: str, manifest: Manifest, known: dict[str, ArgKnowledge]) -> dict[str, object]:
    values = {
        arg: {"one_of": each.choices, "must_be": each.requirements, "default": each.default_text}
        for arg, each in known.items()
    }
    return {"digest": digest(name, manifest), "values": values}


def _typed(port: Port) -> str:
    return f"{port.name}: {port.type}" + (f" ({port.format})" if port.format else "")


def _summary(manifest: Manifest) -> str:
    inputs, outputs = (
        ", ".join(map(_typed, ports)) for ports in (manifest.inputs, manifest.outputs)
    )
    return f"{inputs or '()'} -> {outputs or '()'}"


def _described(name: str, manifest: Manifest, known: dict[str, ArgKnowledge]) -> Iterator[str]:
    yield f"{name} {manifest.version} ({manifest.kind}{', uses the network' * manifest.network})"
    yield from filter(None, [" ".join(manifest.description.split())])
    for title, ports in ("Inputs", manifest.inputs), ("Outputs", manifest.outputs):
        yield f"\n{title}:{'' if ports else ' none'}"
        for port in ports:
            yield f"  {_typed(port)}"
            yield from (f"      {' '.join(port.description.split())}",) * bool(port.description)
            if title == "Inputs" and port.name in known:
                yield from (f"      {line}" for line in known[port.name].lines())
    yield f"\nDigest: {digest(name, manifest)}"
