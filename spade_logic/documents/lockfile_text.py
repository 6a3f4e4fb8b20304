"""Changing a lockfile's bindings. Its other keys, its comments and its layout survive."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping
from itertools import accumulate

from spade_logic.documents import uuids
from spade_logic.documents.edits import Rewrite, Splice
from spade_logic.documents.lockfile import Lockfile
from spade_logic.documents.outline import Node
from spade_logic.documents.pipeline import Pipeline
from spade_logic.documents.scalars import spelled
from spade_logic.documents.source import Source
from spade_logic.documents.writer import Scalar, Writer
from spade_logic.support.errors import InputError, Place
from spade_logic.support.text import Edit, quote

_INDENT = "    "


def with_all_bound(lockfile: Lockfile, pipeline: Pipeline) -> Lockfile:
    """The lockfile with a new UUID for each of the pipeline's codes that has none."""
    unbound = [code for code in pipeline.codes if code not in lockfile.bindings]
    return with_bindings(lockfile, dict(zip(unbound, uuids.minted(), strict=False)), pipeline)


def with_bindings(lockfile: Lockfile, added: Mapping[str, str], pipeline: Pipeline) -> Lockfile:
    """The lockfile with these codes bound too. A new file starts with the pipeline's name."""
    entries = {code: Scalar(uuid, "yaml") for code, uuid in added.items()}
    header = f"pipeline: {spelled(pipeline.name)}", f"version: {quote(pipeline.version)}"
    return with_entries(lockfile, entries, header)


def with_entries(
    lockfile: Lockfile, entries: Mapping[str, Scalar], header: Iterable[str] = ()
) -> Lockfile:
    """The lockfile with these bindings added, each where Spade would sort it."""
    if not entries:
        return lockfile
    wanted = {**lockfile.bindings, **{code: entry.text for code, entry in entries.items()}}
    source = lockfile.source
    if not source.outline.inherited("bindings"):
        source = Splice(_opening_bindings(lockfile, header)).applied(source)
    writer, root, mapping = Writer(source), source.outline, _bindings(source)
    edits: list[Edit] = []
    if mapping and mapping.children:
        greatest = list(accumulate((key.text for key in mapping.children[::2]), max))
        places: dict[int, dict[str, Scalar]] = {}
        for code in sorted(entries):
            places.setdefault(bisect_right(greatest, code), {})[code] = entries[code]
        edits = [edit for at in places for edit in writer.adding(mapping, places[at], at)]
    elif "bindings" in root.entries:
        edits = writer.filling(root, "bindings", dict(sorted(entries.items())), _INDENT)
    return read_back(source, edits, wanted)


def with_uuids(lockfile: Lockfile, new: Mapping[str, str | None]) -> Lockfile:
    """The lockfile with new UUIDs for codes that it has, each in its place. None drops a code."""
    if not new:
        return lockfile
    wanted = {code: uuid for code, uuid in {**lockfile.bindings, **new}.items() if uuid}
    return read_back(lockfile.source, _changing(lockfile.source, new), wanted)


def rebinding(lockfile: Lockfile, names: Mapping[str, str]) -> Rewrite:
    """Move the bindings of these codes to their new names. A binding in the way is dropped."""
    source, bindings = lockfile.source, lockfile.bindings
    moved = {old: new for old, new in names.items() if old in lockfile.written}
    if not moved:
        return Rewrite.of(source)
    writer = Writer(source)
    edits = _changing(source, {new: None for new in moved.values() if new in lockfile.written})
    for old, new in moved.items():
        entry = source.outline.definition(("bindings", old))
        edits += [writer.replacing(entry[0], quote(new))] if entry else []
    wanted = {code: uuid for code, uuid in bindings.items() if code not in names}
    wanted.update({new: bindings[old] for old, new in names.items() if old in bindings})
    return Rewrite(source, read_back(source, edits, wanted).source, (Splice(sorted(edits)),))


def read_back(source: Source, edits: Iterable[Edit], wanted: Mapping[str, str]) -> Lockfile:
    """Make the edits, and refuse the result unless it loads with exactly the wanted bindings."""
    try:
        edited = Lockfile(Splice(edits).applied(source))
        if edited.bindings == wanted:
            return edited
    except InputError:
        pass
    reason = 'cannot edit a lockfile written in this way; give each binding a "@code": UUID line'
    raise InputError(reason, Place(source.path))


def _bindings(source: Source) -> Node | None:
    value = source.outline.value("bindings")
    return value and (value.target or value)


def _opening_bindings(lockfile: Lockfile, header: Iterable[str]) -> list[Edit]:
    """Edits that give the file an empty key `bindings`."""
    source = lockfile.source
    root, end = source.outline, source.line_end
    if lockfile.root:
        return Writer(source).adding(root, {"bindings": Scalar("", "null")})
    # Nothing is there but comments, document markers and perhaps {} or null.
    lines = [line[line.index("#") :] for line in source.text.splitlines() if "#" in line]
    return [Edit(0, len(source.text), end.join([*lines, *header, "bindings:", ""]))]


def _changing(source: Source, new: Mapping[str, str | None]) -> list[Edit]:
    """Edits that replace these codes' UUIDs or, for None, remove their bindings."""
    writer, mapping = Writer(source), _bindings(source)
    if mapping is None or not new:
        return []
    values = {entry[1]: uuid for code, uuid in new.items() if (entry := mapping.inherited(code))}
    edits = writer.removing(mapping, {code for code in new if not new[code]})
    edits += (writer.replacing(node, uuid) for node, uuid in values.items() if uuid)
    # An alias of a UUID that goes is replaced by that UUID.
    nodes = source.outline.walk() if "*" in source.text else ()
    aliases = (node for node in nodes if node.target in values and node not in values)
    return edits + [writer.replacing(alias, alias.text) for alias in aliases]
