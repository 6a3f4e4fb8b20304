"""Rewritten files as a patch that `git apply` and `patch -p1` take in the current folder."""

import codecs
import os
import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from spade_logic.documents.edits import Rewrite
from spade_logic.documents.source import Source
from spade_logic.support.text import printable

_CONTEXT = 3


class Patch(NamedTuple):
    text: str
    left_out: list[str]
    """A note for each change that the patch lacks."""


class _Change(NamedTuple):
    """Old lines and the new lines that replace them, counted from 0."""

    old: range
    new: range


class _Side:
    """One version of a file, cut into lines where Git cuts it."""

    def __init__(self, source: Source) -> None:
        self.lines = _lines(source.text)
        self.starts = list(accumulate(map(len, self.lines), initial=0))[:-1]
        starred = _lines(source.mask.starred())
        self.secret = {at for at, line in enumerate(self.lines) if starred[at : at + 1] != [line]}
        if self.lines and source.data.startswith(codecs.BOM_UTF8):
            self.lines[0] = "\ufeff" + self.lines[0]


def patch(rewrite: Rewrite) -> Patch:
    path = rewrite.before.path
    if not rewrite.changes:
        return Patch("", [])
    if rewrite.before.data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return Patch("", [f"{path}: left out of the patch, which cannot hold UTF-16; use --fix"])
    old, new = _Side(rewrite.before), _Side(rewrite.after)
    shown, left_out = [], []
    for change in filter(any, _changes(rewrite, old, new)):
        # Git takes a hunk with no line after it to be at the end of the file.
        needed = range(change.old.start, change.old.stop + 1)
        if old.secret.isdisjoint(needed) and new.secret.isdisjoint(change.new):
            shown.append(change)
        else:
            where = f"{path}:{min(change.old.start + 1, len(old.lines))}"
            left_out.append(f"{where}: left out of the patch, which would show a secret; use --fix")
    hunks = "".join(_hunks(shown, old, new))
    return Patch(f"--- {_name('a', path)}\n+++ {_name('b', path)}\n{hunks}" * bool(hunks), left_out)


def for_terminal(text: str) -> str:
    return "".join(printable(line.expandtabs().rstrip("\r\n")) + "\n" for line in _lines(text))


def _lines(text: str) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def _changes(rewrite: Rewrite, old: _Side, new: _Side) -> Iterator[_Change]:
    """The runs of lines that differ. The edits say where each line moved, so no diff is run."""
    moved = old.starts
    for splice in rewrite.splices:
        moved = list(map(splice.moved, moved))
    new_line_at = {start: at for at, start in enumerate(new.starts)}
    next_old = next_new = 0
    for at, offset in enumerate(moved):
        to = new_line_at.get(offset, -1)
        if to >= next_new:
            yield _Change(range(next_old, at), range(next_new, to))
            is_kept = old.lines[at] == new.lines[to]
            next_old, next_new = at + is_kept, to + is_kept
    yield _Change(range(next_old, len(old.lines)), range(next_new, len(new.lines)))


def _grouped(changes: list[_Change], old: _Side) -> list[list[_Change]]:
    """The changes, grouped into hunks. Adjacent changes merge, and near ones share a hunk."""
    groups = [changes[:1]] if changes else []
    for change in changes[1:]:
        last = groups[-1][-1]
        between = range(last.old.stop, change.old.start)
        if not between and last.new.stop == change.new.start:
            joined = range(last.old.start, change.old.stop), range(last.new.start, change.new.stop)
            groups[-1][-1] = _Change(*joined)
        elif len(between) <= 2 * _CONTEXT and old.secret.isdisjoint(between):
            groups[-1].append(change)
        else:
            groups.append([change])
    return groups


def _hunks(changes: list[_Change], old: _Side, new: _Side) -> Iterator[str]:
    growth = 0
    for group in _grouped(changes, old):
        first, last = group[0].old.start, group[-1].old.stop
        below = _showable(range(last, min(last + _CONTEXT, len(old.lines))), old)
        # `patch` takes a hunk with fewer lines below than above to be at the end of the file.
        most = _CONTEXT if last + below == len(old.lines) else below
        above = _showable(range(first - 1, max(first - most, 0) - 1, -1), old)
        done = first - above
        body: list[str] = []
        for change in group:
            body += (" " + line for line in old.lines[done : change.old.start])
            body += ("-" + old.lines[at] for at in change.old)
            body += ("+" + new.lines[at] for at in change.new)
            done = change.old.stop
        body += (" " + line for line in old.lines[done : last + below])
        size = last + below - first + above
        gain = sum(len(change.new) - len(change.old) for change in group)
        start = first - above
        yield f"@@ -{_extent(start, size)} +{_extent(start + growth, size + gain)} @@\n"
        for line in body:
            yield line if line[-1] == "\n" else line + "\n\\ No newline at end of file\n"
        growth += gain


def _showable(lines: range, side: _Side) -> int:
    """How many of these lines come before the first that has a credential."""
    return next((count for count, at in enumerate(lines) if at in side.secret), len(lines))


def _extent(start: int, size: int) -> str:
    return f"{start + bool(size)},{size}"


def _name(side: str, path: str) -> str:
    """The path for a patch's header. Links are resolved, as Git and `patch` follow none."""
    try:
        path = os.path.relpath(os.path.realpath(path))
    except ValueError:  # It is on another drive.
        path = os.path.realpath(path)
    name = f"{side}/{path.replace(os.sep, '/')}"
    if name.isprintable() and not {'"', "\\"} & set(name):
        return name + "\t" * (" " in name)
    plain = set(range(0x20, 0x7F)) - set(b'"\\')
    escaped = (chr(each) if each in plain else f"\\{each:03o}" for each in os.fsencode(name))
    return f'"{"".join(escaped)}"'
