"""The `blocks` command."""

import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress

from spade_logic.authoring.block_types import BlockType, one_line, open_type, port_type, search
from spade_logic.authoring.fitting import Fits
from spade_logic.catalog.catalog import ManifestError, open_catalog, registry_path
from spade_logic.catalog.snapshot import MARKER, signature, snapshot_text
from spade_logic.checking.project import Project
from spade_logic.cli.arguments import Parser, open_workspace
from spade_logic.cli.output import note, write_lines
from spade_logic.documents.manifest import Manifest
from spade_logic.documents.source import Source
from spade_logic.facts.manifests import digest
from spade_logic.reports.tables import table_text
from spade_logic.support.errors import InputError, Place, UsageError
from spade_logic.support.files import exclusively, write_whole
from spade_logic.support.text import counted, quote, shorten, to_json


def run_blocks(parser: Parser) -> int:
    """List the known block types, search them, show one, or save a snapshot."""
    purpose = "a type to show, or words to find in types' names and descriptions"
    parser.add_argument("words", nargs="*", metavar="WORD", help=purpose)
    parser.add_argument("--after", metavar="TYPE", help="only the types that this one can feed")
    parser.add_argument("--before", metavar="TYPE", help="only the types that can feed this one")
    parser.shared("--blocks", "--rules")
    parser.formats("text", "json")
    parser.add_argument("--snapshot", metavar="FILE", help="save every signature, for --blocks")
    parsed = parser.read()
    phrase = " ".join(parsed.words)
    words = phrase.split()
    is_about_fit = parsed.after is not None or parsed.before is not None
    project = open_workspace(parsed, one_file=not is_about_fit).project_in(os.curdir)
    if parsed.snapshot:
        if words or is_about_fit:
            raise UsageError("--snapshot saves every type, so it takes no TYPE")
        _save_snapshot(parsed.snapshot, project.options.blocks)
        return 0
    if not is_about_fit and project.catalog.find(phrase):
        _show(open_type(project, phrase), parsed.format)
        return 0
    broken = _report_broken(project, phrase)
    manifests = project.catalog.everything
    found = search(manifests, words)
    if words and not found and not broken:
        try:
            open_type(project, phrase)
        except InputError as error:  # Its hints list the nearest names.
            error.reason = f"no block type is called or mentions {quote(phrase)}"
            raise
    wires = _wires(project, found, parsed.after, parsed.before) if is_about_fit else {}
    found = list(wires) if is_about_fit else found
    if parsed.format == "json":
        records = [{"id": name, **signature(manifests[name])} for name in found]
        records = [each | {"wires": wires[str(each["id"])]} if wires else each for each in records]
        print(to_json(records, 2))
    elif is_about_fit and not found:
        note(
            "No installed block fits." if words else _dead_end(project, parsed.after, parsed.before)
        )
    elif is_about_fit:
        rows = [(name, ", ".join(wires[name]), _purpose(manifests[name])) for name in found]
        sys.stdout.write(table_text(("Type", "Wires", "Description"), rows))
    elif words:
        rows = [(name, manifests[name].kind, _purpose(manifests[name])) for name in found]
        sys.stdout.write(table_text(("Type", "Kind", "Description"), rows))
    else:
        listed = [(name, m.version, m.kind, _ports(m)) for name, m in manifests.items()]
        sys.stdout.write(table_text(("Type", "Version", "Kind", "Signature"), listed))
    return int(broken or (is_about_fit and not found))


def _show(shown: BlockType, form: str) -> None:
    checksum = digest(shown.name, shown.manifest)
    if form == "text":
        write_lines("\n".join([*shown.lines(), "", f"Digest: {checksum}"]))
        return
    values = {
        arg: {"one_of": each.choices, "must_be": each.requirements, "default": each.default_text}
        for arg in shown.args
        if (each := shown.facts(arg)).lines()
    }
    record = {"id": shown.name, **signature(shown.manifest), "digest": checksum, "values": values}
    print(to_json([record], 2))


def _report_broken(project: Project, word: str) -> bool:
    """Reports each type with this word in its name that does not load. True if there is one."""
    broken = False
    for name in sorted(project.catalog.names):
        try:
            if word.casefold() in name.casefold():
                project.catalog.find(name)
        except ManifestError as error:
            note(f"Error: loading manifest for {quote(name)}: {error}")
            broken = True
    return broken


def _wires(
    project: Project, names: list[str], after: str | None, before: str | None
) -> dict[str, list[str]]:
    """The named types that fit, each with its wires. Exact matches of format come first."""
    sides, fits = [], None
    if after is not None:
        fits = Fits(project, None, [open_type(project, after).name], names)
        sides.append({name: fits.wires(open_type(project, name)) for name in names})
    if before is not None:
        # With --after too, each type is tried as fed by that one, whose traits it may pass on.
        blocks = fits.blocks if fits else {name: name for name in names}
        wires = Fits(project, fits, blocks.values(), [before]).wires(open_type(project, before))
        sides.append(
            {name: [each for each in wires if each.source == blocks[name]] for name in names}
        )
    fitting = [name for name in names if all(side[name] for side in sides)]
    fitting.sort(key=lambda name: sum(not side[name][0].exact for side in sides))
    return {
        name: [f"{wire.output} -> {wire.input}" for side in sides for wire in side[name]]
        for name in fitting
    }


def _dead_end(project: Project, after: str | None, before: str | None) -> str:
    if after is not None and before is not None:
        return f"No single installed block connects {after} to {before}."
    asked = open_type(project, after or before or "")
    ports = ", ".join(map(port_type, (asked.outputs if after else asked.inputs).values()))
    if after:
        return f"No installed block takes what {after} gives: {ports or 'nothing'}."
    return f"No installed block gives what {before} takes: {ports or 'only args'}."


def _purpose(manifest: Manifest) -> str:
    return shorten(one_line(manifest.description).partition(". ")[0], 80)


def _ports(manifest: Manifest) -> str:
    inputs, outputs = (
        ", ".join(f"{port.name}: {port_type(port)}" for port in ports)
        for ports in (manifest.inputs, manifest.outputs)
    )
    return f"{inputs or '()'} -> {outputs or '()'}"


# ---- Saving a snapshot ----


def _save_snapshot(path: str, sources: Sequence[str]) -> None:
    exists = os.path.isfile(path) and os.path.getsize(path) > 0
    if exists and not Source.read(path).mentions(MARKER):
        raise UsageError(f"{path} exists and is not a snapshot; name another file")
    saved: dict[str, Manifest] = {}
    with suppress(InputError):  # A snapshot with merge conflicts is mended by saving it again.
        saved = open_catalog([path]).everything if exists else {}
    is_target = [os.path.realpath(each) == os.path.realpath(path) for each in sources]
    if any(is_target):
        others = [each for each, same in zip(sources, is_target, strict=True) if not same]
        at = is_target.index(True)
        manifests = _refreshed(saved, others[:at], others[at:])
    else:
        manifests = _read(sources)
    try:
        with exclusively(path):
            write_whole(path, snapshot_text(dict(sorted(manifests.items()))).encode())
    except OSError as error:
        raise InputError(f"cannot write the snapshot: {error.strerror}", Place(path)) from None
    write_lines(f"Wrote {path} ({counted(len(manifests), 'block type')})")
    if dropped := saved.keys() - manifests.keys():
        note(f"Dropped {_listed(dropped)}, which the sources no longer have.")


def _refreshed(
    saved: dict[str, Manifest], before: Sequence[str], after: Sequence[str]
) -> dict[str, Manifest]:
    """The types to save when the settings name the snapshot itself as a source of blocks.

    The installed blocks take its place. Types of collections that are not installed here stay,
    since the snapshot may be their only record.
    """
    has_registry = os.path.exists(registry_path())
    installed = _read(()) if has_registry or not (before or after) else {}
    fresh = {**(_read(after) if after else {}), **installed, **(_read(before) if before else {})}
    collections = {name.partition(".")[0] for name in installed}
    kept = {
        name: manifest
        for name, manifest in saved.items()
        if name not in fresh and name.partition(".")[0] not in collections
    }
    if kept:
        note(f"Kept {_listed(kept)}, not installed here; to drop them, delete the snapshot first.")
    return {**kept, **fresh}


def _read(sources: Sequence[str]) -> dict[str, Manifest]:
    """Every manifest of these sources, or else the installed ones. A broken one raises."""
    catalog = open_catalog(sources)
    return catalog.some(sorted(catalog.names))


def _listed(names: Iterable[str]) -> str:
    ordered = sorted(names)
    return f"{counted(len(ordered), 'block type')} ({shorten(', '.join(ordered))})"
