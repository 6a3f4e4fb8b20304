"""List the known block types, show one, or save them all in a snapshot."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator

from spade_logic.catalog.catalog import Catalog, ManifestError, open_catalog
from spade_logic.catalog.snapshot import MARKER, signature, snapshot_text
from spade_logic.checking.settings import find_settings, read_settings
from spade_logic.cli.arguments import Parser
from spade_logic.cli.output import note, write_lines
from spade_logic.documents.manifest import Manifest, Port
from spade_logic.documents.source import Source
from spade_logic.reports.tables import table_text
from spade_logic.support.errors import InputError, Place, UsageError
from spade_logic.support.files import exclusively, write_whole
from spade_logic.support.nearest import did_you_mean
from spade_logic.support.text import counted, quote, to_json


def declare(parser: Parser) -> None:
    parser.add_argument("type", nargs="?", metavar="TYPE")
    parser.blocks()
    parser.formats("text", "json")
    parser.add_argument("--snapshot", metavar="FILE", help="save every signature, for --blocks")


def execute(parsed: Namespace) -> int:
    settings = None if parsed.blocks else find_settings(os.curdir)
    paths = read_settings(settings).blocks if settings else parsed.blocks
    if parsed.snapshot and settings:
        # Refreshing the project's snapshot from itself would change nothing.
        target = os.path.realpath(parsed.snapshot)
        paths = [path for path in paths if os.path.realpath(path) != target]
    catalog = open_catalog(paths)
    if parsed.snapshot:
        if parsed.type:
            raise UsageError("--snapshot saves every type, so it takes no TYPE")
        _save(catalog, parsed.snapshot)
        return 0
    if parsed.type and catalog.find(parsed.type) is None:
        advice = did_you_mean(parsed.type, catalog.names)
        raise InputError(f"no block type {quote(parsed.type)}{advice}")
    manifests = catalog.some([parsed.type]) if parsed.type else catalog.everything
    if parsed.format == "json":
        print(to_json([{"id": name, **signature(each)} for name, each in manifests.items()], 2))
    elif parsed.type:
        write_lines("\n".join(_described(parsed.type, manifests[parsed.type])))
    else:
        rows = [(name, m.version, m.kind, _summary(m)) for name, m in manifests.items()]
        sys.stdout.write(table_text(("Type", "Version", "Kind", "Signature"), rows))
    return 0 if parsed.type else _report_broken(catalog)


def _report_broken(catalog: Catalog) -> int:
    broken = sorted(set(catalog.names) - set(catalog.everything))
    for name in broken:
        try:
            catalog.find(name)
        except ManifestError as error:
            note(f"Error: loading manifest for {quote(name)}: {error}")
    return int(bool(broken))


def _save(catalog: Catalog, path: str) -> None:
    if os.path.isfile(path) and os.path.getsize(path) and not Source.read(path).mentions(MARKER):
        raise UsageError(f"{path} exists and is not a snapshot; name another file")
    manifests = catalog.some(sorted(catalog.names))
    try:
        with exclusively(path):
            write_whole(path, snapshot_text(manifests).encode())
    except OSError as error:
        raise InputError(f"cannot write the snapshot: {error.strerror}", Place(path)) from None
    write_lines(f"Wrote {path} ({counted(len(manifests), 'block type')})")


def _typed(port: Port) -> str:
    return f"{port.name}: {port.type}" + (f" ({port.format})" if port.format else "")


def _summary(manifest: Manifest) -> str:
    inputs, outputs = (
        ", ".join(map(_typed, ports)) for ports in (manifest.inputs, manifest.outputs)
    )
    return f"{inputs or '()'} -> {outputs or '()'}"


def _described(name: str, manifest: Manifest) -> Iterator[str]:
    yield f"{name} {manifest.version} ({manifest.kind}{', uses the network' * manifest.network})"
    yield from filter(None, [" ".join(manifest.description.split())])
    for title, ports in ("Inputs", manifest.inputs), ("Outputs", manifest.outputs):
        yield f"\n{title}:{'' if ports else ' none'}"
        for port in ports:
            yield f"  {_typed(port)}"
            yield from (f"      {' '.join(port.description.split())}",) * bool(port.description)
