"""The comparison of any number of files, as plain text, Markdown or JSON."""

import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from os.path import commonprefix
from typing import Any, NamedTuple

from spade_logic.checking.findings import Finding
from spade_logic.comparing.comparison import BlockDiff, Change, FileDiff, SignatureDiff
from spade_logic.documents.lockfile import lockfile_path
from spade_logic.reports.plain import JSON_VERSION, finding_record
from spade_logic.support.text import counted, printable, shorten

_MOST_NAMES = 50
_LONGEST_VALUE = 200
# GitHub drops a job summary of more than 1 MiB.
_MOST_MARKDOWN_BYTES = 1_000_000
_KEY_PARTS = {
    "type": "its type",
    "version": "its type's version",
    "args": "its args",
    "sources": "its sources",
    "maps": "the maps around it or its sources",
}
_STALE = "its meaning changed and its cache key did not, so Spade will restore a wrong result"
_OLD_ITEMS = "a map's items may have new content, and Spade's cache only sees their names"
_ONLY_LOCAL = "Only a local spade run has a cache. In the cloud, every block runs."
_TOO_LONG = "\nThe rest is too long for a job summary. `--format text` has it all.\n"
_Line = tuple[int, str]
"""A line's depth, which is 0 for a heading, and its text."""


class Diff(NamedTuple):
    files: list[FileDiff]

    @property
    def exit_code(self) -> int:
        """0 for no difference, 1 for some, and 2 if a file could not be compared."""
        statuses = {file.status for file in self.files}
        return 2 if "failed" in statuses else int(statuses != {"unchanged"})

    @property
    def stale(self) -> bool:
        """Whether Spade will or may restore a wrong result for some block."""
        return any(block.is_stale for file in self.files for block in file.blocks)

    @property
    def text(self) -> str:
        lines = _Wording(printable).lines(self.files)
        text = "".join(f"{'  ' * depth or chr(10)}{text}\n" for depth, text in lines)
        return f"{text}\n{_summary(self.files)}\n".removeprefix("\n")

    @property
    def markdown(self) -> str:
        lines, room = [], _MOST_MARKDOWN_BYTES
        for depth, text in _Wording(_code).lines(self.files):
            line = f"{'  ' * (depth - 1)}- {text}\n" if depth else f"\n### {text}\n\n"
            room -= len(line.encode())
            lines.append(line if room >= 0 else _TOO_LONG)
            if room < 0:
                break
        return f"{''.join(lines)}\n{_summary(self.files)}\n".removeprefix("\n")

    @property
    def record(self) -> dict[str, Any]:
        """As from `spade-logic diff --format json`."""
        return {"version": JSON_VERSION, "files": _plain(tuple(self.files))}

    def __str__(self) -> str:
        return self.text


def _plain(value: Any) -> Any:
    if isinstance(value, Finding):
        record = finding_record(value)
        return {key: record[key] for key in record if key not in ("hints", "related", "fixes")}
    if hasattr(value, "_asdict"):
        return {name: _plain(part) for name, part in value._asdict().items()}
    return [_plain(each) for each in value] if isinstance(value, tuple) else value


def _code(text: str) -> str:
    """The text as a Markdown code span, in which `*` is no markup and `@name` pings nobody."""
    text = printable(text) or " "
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    space = " " * (len(fence) > 1)
    return f"{fence}{space}{text}{space}{fence}"


class _Wording:
    """Writes the lines of a report. `show` escapes all text that comes from a user's file."""

    def __init__(self, show: Callable[[str], str]) -> None:
        self._show = show

    def lines(self, files: Sequence[FileDiff]) -> Iterator[_Line]:
        users: dict[SignatureDiff, list[str]] = {}
        for file in files:
            for signature in file.signatures:
                users.setdefault(signature, []).append(file.path)
        for signature, paths in sorted(users.items(), key=lambda each: each[0].type):
            yield from self._signature(signature, paths)
        for file in files:
            if file.status not in ("unchanged", "failed"):
                yield from self._file(file)

    def _signature(self, signature: SignatureDiff, paths: Sequence[str]) -> Iterator[_Line]:
        gone = any(each.what == "kind" and each.new is None for each in signature.changes)
        yield 0, f"Block type {self._show(signature.type)}: {'gone' if gone else 'changed'}"
        yield from ((1, self._change(each)) for each in signature.changes if not gone)
        yield 1, f"used in {self._names(paths)}"

    def _file(self, file: FileDiff) -> Iterator[_Line]:
        show = self._show
        origin = f" (from {show(file.old_path)})" if file.old_path not in (None, file.path) else ""
        flipped = file.status == "changed" and file.valid != file.was_valid
        fate = (", and now valid" if file.valid else ", and no longer valid") if flipped else ""
        yield 0, f"{show(file.path)}{origin}: {file.status}{fate}"
        for removed in file.removed:
            yield 1, f"removed {show(removed.block)} ({show(removed.type)})"
        for block in file.blocks:
            yield from self._block(block, file)
        yield from (self._finding("new", each) for each in file.new_findings)
        if file.status != "deleted":
            yield from (self._finding("gone", each) for each in file.gone_findings)
        if file.blocks:
            yield 1, "next local run" + ("" if file.valid else ", once it is valid") + ":"
            yield from self._run(file.blocks, file.path)

    def _block(self, block: BlockDiff, file: FileDiff) -> Iterator[_Line]:
        show = self._show
        title = f"{show(block.block)} ({show(block.type)})"
        changes = [each for each in block.changes if each.what != "id"]
        if block.was is None:
            yield 1, f"added {title}"
        elif len(changes) < len(block.changes):
            yield 1, f"renamed {show(block.was)} to {title}"
        elif changes:
            yield 1, f"changed {title}"
        for change in changes if file.status != "added" else ():
            if change.what == "uuid":
                yield 2, self._new_uuid(block.block, change.old, file.path)
            else:
                yield 2, self._change(change, added=block.was is None)

    def _new_uuid(self, block: str, old: str | None, path: str) -> str:
        text = "new UUID, so the blocks that read it run again"
        rebind = f"bind it to {old} in {self._show(lockfile_path(path))}"
        remedy = rebind if block.startswith("@") else f"go back to {old}"
        return text if old is None else f"{text}; if that was not meant, {remedy}"

    def _change(self, change: Change, added: bool = False) -> str:
        what, name, old, new = change
        if what == "secrets":
            return "secrets: changed"
        if what == "after":
            return f"{'no longer waits' if new is None else 'waits'} for {self._show(name)}"
        title = f"{what} {self._show(name)}" if name else what
        before, after = (self._show(each) for each in _cut(old or "", new or ""))
        if old is None:
            return f"{title}: {after}" if added else f"{title}: added, {after}"
        if new is None:
            return f"{title}: removed, was {before}"
        return f"{title}: {before} -> {after}" + " (a masked part differs)" * (old == new)

    def _finding(self, fate: str, finding: Finding) -> _Line:
        place = f" at {self._show(str(finding.place))}" if fate == "new" else ""
        message = f"{self._show(finding.readable)} [{finding.rule}]"
        return 1, f"{fate}: {finding.level}{place}: {message}"

    def _run(self, blocks: Sequence[BlockDiff], path: str) -> Iterator[_Line]:
        def doing(run: str) -> list[str]:
            return [block.block for block in blocks if block.run == run]

        for name in doing("stale"):
            yield 2, f"stale: {self._show(name)}; {_STALE}"
        if unsure := doing("may be stale"):
            yield 2, f"may be stale: {self._names(unsure)} ({_OLD_ITEMS})"
        yield from self._remedies(blocks, path)
        reasons: dict[str, list[str]] = {}
        for block in (each for each in blocks if each.run == "runs"):
            reasons.setdefault(_reason(block), []).append(block.block)
        for reason, names in reasons.items():
            yield 2, f"runs: {self._names(names)} ({reason})"
        if unsure := doing("may run"):
            yield 2, f"may run: {self._names(unsure)} (if a source gives other bytes)"
        if cached := doing("cached"):
            yield 2, f"cached: {self._names(cached)}"
        for block in blocks:
            if block.blocked_by:
                name, switch = self._show(block.block), self._show(block.blocked_by)
                cause = f"its destination exists by then, and {switch} is not true"
                yield 2, f"{name} fails if it runs again: {cause}"

    def _remedies(self, blocks: Sequence[BlockDiff], path: str) -> Iterator[_Line]:
        if sources := dict.fromkeys(source for block in blocks for source in block.renew):
            options = (word for source in sources for word in ("--renew", source))
            command = self._show(shlex.join(["spade-logic", "lock", path, *options]))
            yield 2, f"to make stale blocks run: {command}"
        if rest := [block.block for block in blocks if block.run == "stale" and not block.renew]:
            remedy = f"mend any cache-twins finding, and delete {self._show('~/.spade/cache')}"
            yield 2, f"no new UUID makes {self._names(rest)} run; {remedy}"

    def _names(self, names: Sequence[str]) -> str:
        rest = len(names) - _MOST_NAMES
        listed = ", ".join(map(self._show, names[:_MOST_NAMES]))
        return f"{listed} and {rest:,} more" if rest > 0 else listed


def _reason(block: BlockDiff) -> str:
    if block.was is None:
        return "new"
    parts = [text for part, text in _KEY_PARTS.items() if part in block.key_changes]
    if parts:
        return f"a change in {', '.join(parts)}"
    return "maps always run" if block.is_map else "it was a map"


def _cut(old: str, new: str) -> tuple[str, str]:
    """Shorten two long values to the stretch in which they first differ."""
    if max(len(old), len(new)) > _LONGEST_VALUE:
        same = len(commonprefix([old, new]))  # noqa: RUF071 (these are not paths)
        start = same - _LONGEST_VALUE // 4
        old, new = (f"...{old[start:]}", f"...{new[start:]}") if start > 0 else (old, new)
    return shorten(old, _LONGEST_VALUE), shorten(new, _LONGEST_VALUE)


def _summary(files: Sequence[FileDiff]) -> str:
    statuses = [file.status for file in files]
    if set(statuses) == {"unchanged"}:
        return f"No difference in {counted(len(files), 'pipeline')}."
    counts = (f"{statuses.count(each):,} {each}" for each in sorted(set(statuses)))
    summary = f"{counted(len(files), 'pipeline')} compared: {', '.join(counts)}."
    if stale := sum(block.is_stale for file in files for block in file.blocks):
        summary += f" Spade may restore wrong results for {counted(stale, 'block')}."
    has_forecast = any(file.blocks for file in files if file.status != "unchanged")
    return f"{_ONLY_LOCAL}\n{summary}" if has_forecast else summary
