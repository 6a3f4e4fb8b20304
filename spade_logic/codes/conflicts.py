"""Resolving Git's conflict markers in a lockfile, by a three-way merge of its bindings."""

import re
from collections.abc import Callable, Iterable, Iterator, Set
from contextlib import suppress

from spade_logic.documents.comments import comments
from spade_logic.documents.lockfile import Lockfile
from spade_logic.documents.lockfile_text import read_back, with_entries, with_uuids
from spade_logic.documents.source import Source
from spade_logic.documents.writer import Scalar, Writer
from spade_logic.support.errors import InputError, Place
from spade_logic.support.git import stored_file
from spade_logic.support.text import Edit

_Bindings = dict[str, str]
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_MARKER = re.compile(r"([<|=>])\1{6,}(?=\s|$)")
# From the present part of the file and a marker, to the part that the marker starts.
_NEXT_PART = {
    ("both", "<"): "ours",
    ("ours", "|"): "base",
    ("ours", "="): "theirs",
    ("base", "="): "theirs",
    ("theirs", ">"): "both",
}


def resolved(source: Source, used: Callable[[], Set[str]]) -> tuple[Lockfile, list[str]]:
    """The lockfile with any conflict merged, and notes to print. `used` gives the codes in use."""
    lines = list(_parts(source))
    if all(part == "both" for part, _ in lines):
        return Lockfile(source), []
    ours, theirs = (_side(source, lines, side) for side in ("ours", "theirs"))
    base = _base(source, lines) or _guessed_base(ours.bindings, theirs.bindings)
    wanted = _merged(base, ours.bindings, theirs.bindings, used())
    notes = [f"Resolved the merge conflict in {source.path}, keeping the changes of both sides"]
    notes += [
        f"{code} is bound on both sides; kept ours, {wanted[code]}, not theirs, {uuid}"
        for code, uuid in theirs.bindings.items()
        if uuid not in (base.get(code), wanted.get(code, uuid))
    ]
    merged = _with_keys(ours, theirs)
    changed = {c: wanted.get(c) for c, uuid in merged.bindings.items() if uuid != wanted.get(c)}
    added = {c: Scalar(uuid, "yaml") for c, uuid in wanted.items() if c not in merged.bindings}
    merged = with_entries(with_uuids(merged, changed), added)
    copied = _copying_comments(merged.source, theirs.source, added)
    return read_back(merged.source, copied, wanted), notes


def _merged(base: _Bindings, ours: _Bindings, theirs: _Bindings, used: Set[str]) -> _Bindings:
    """The merged bindings. For each code the side that changed it wins, and ours if both did."""
    merged, dropped = {}, {}
    for code, uuid in {**theirs, **ours}.items():
        sides = ours.get(code), theirs.get(code)
        changed = [each for each in sides if each and each != base.get(code)]
        if changed or all(sides):
            merged[code] = changed[0] if changed else uuid
        elif code in used:
            dropped[code] = uuid
    # Keep a code that one side dropped and the other uses, unless a rename took its UUID.
    taken = {uuid for code, uuid in merged.items() if code in used}
    return merged | {code: uuid for code, uuid in dropped.items() if uuid not in taken}


def _base(source: Source, lines: list[tuple[str, str]]) -> _Bindings:
    """The common ancestor's bindings, from Git's index or diff3's markers. Empty if unknown."""
    with suppress(InputError):
        if (staged := stored_file(source.path, ":1")) is not None:
            return Lockfile(Source(source.path, staged)).bindings
        if any(part == "base" for part, _ in lines):
            return _side(source, lines, "base").bindings
    return {}


def _guessed_base(ours: _Bindings, theirs: _Bindings) -> _Bindings:
    """Stands in for an unknown base.

    If one side binds @c to X, and the other has X under a new code and a new @c, then @c was X.
    """
    return {
        code: uuid
        for one, other in ((theirs, ours), (ours, theirs))
        for moved in [set(other.values())]
        for code, uuid in one.items()
        if uuid in moved and other.get(code, uuid) != uuid
    }


def _parts(source: Source) -> Iterator[tuple[str, str]]:
    """Each line with its part: both, ours, base or theirs. A marker becomes an empty line."""
    part, size, opened = "both", 0, 0
    for number, line in enumerate(_LINE.findall(source.text), 1):
        marker = _MARKER.match(line)
        if marker and part == "both":
            size, opened = len(marker[0]), number
        # The base can hold a conflict of its own, whose markers are longer.
        if marker and len(marker[0]) == size:
            if (part, marker[1]) not in _NEXT_PART:
                raise _garbled(source, number)
            part, line = _NEXT_PART[part, marker[1]], ""
        yield part, line.removeprefix("\ufeff")
    if part != "both":
        raise _garbled(source, opened)


def _garbled(source: Source, line: int) -> InputError:
    reason = "the conflict markers do not pair up; get them back with git checkout --merge"
    return InputError(reason, Place(source.path, line, 1, line, 8))


def _side(source: Source, lines: list[tuple[str, str]], side: str) -> Lockfile:
    """The lockfile as one side of the conflict has it."""
    kept = [
        (at, line) for at, (part, line) in enumerate(lines, 1) if part in ("both", side) and line
    ]
    try:
        lockfile = Lockfile(Source(source.path, source.encode("".join(line for _, line in kept))))
        for code, fault in lockfile.faults.items():
            raise lockfile.source.error(f"{code} has no valid UUID: {fault}", ("bindings", code))
    except InputError as error:
        line = kept[min(error.place.line, len(kept)) - 1][0] if error.place else 1
        reason = f"{side[:-1]} side of the conflict does not load: {error.reason}"
        raise InputError(reason, Place(source.path, line, 1, line, 1)) from None
    return lockfile


def _with_keys(ours: Lockfile, theirs: Lockfile) -> Lockfile:
    """Our lockfile, plus the top-level keys that only theirs has, such as `pipeline`."""
    text = theirs.source.text
    entries = {
        key: Scalar(text[value.start : value.end] or "null", "yaml")
        for key, (_, value) in theirs.source.outline.entries.items()
        if key not in ours.root and key != "bindings"
    }
    if not entries:
        return ours
    if not ours.root:
        return theirs
    if any("\n" in each.text for each in entries.values()):
        reason = "the conflict is about more than bindings; resolve it by hand"
        raise InputError(reason, Place(ours.source.path))
    edits = Writer(ours.source).adding(ours.source.outline, entries, 0)
    return read_back(ours.source, edits, ours.bindings)


def _copying_comments(merged: Source, theirs: Source, added: Iterable[str]) -> list[Edit]:
    """Edits that copy the comments that only they have: to an added binding, or else to the end."""
    known, end = {text for _, text in comments(merged)}, merged.line_end
    lost = {theirs.position(at)[0]: text for at, text in comments(theirs) if text not in known}
    edits = []
    for code in added if lost else ():
        line, new = (each.place(("bindings", code), key=True).line for each in (theirs, merged))
        start, text = merged.offset(new, 1), merged.line(new)
        if line in lost and "#" not in text:
            edits.append(Edit(start + len(text), start + len(text), "  " + lost.pop(line)))
        indent = text.removesuffix(text.lstrip())
        while theirs.line(line := line - 1).strip() == lost.get(line):
            edits.insert(0, Edit(start, start, indent + lost.pop(line) + end))
    opening = end if lost and merged.text[-1:] not in "\r\n" else ""
    rest = "".join(text + end for text in lost.values())
    return [*edits, Edit(len(merged.text), len(merged.text), opening + rest)]
