"""`# spade-logic: ignore[rule, rule]` comments."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from spade_logic.checking.findings import UNUSED_SUPPRESSION, Finding
from spade_logic.checking.hits import Hit
from spade_logic.checking.subject import PipelineSubject
from spade_logic.documents.outline import Node
from spade_logic.documents.source import Source
from spade_logic.support.errors import Place
from spade_logic.support.nearest import did_you_mean

_COMMENT = re.compile(r"(?<!\S)#[ \t]*spade-logic:[ \t]*(?:ignore[ \t]*\[([^\]\r\n]*)\])?")
_ABOVE_COMMENTED_OUT = re.compile(r"[^\r\n]*+\s*#[ \t{-]*+(?!spade-logic:)[a-z_][\w-]*:\s")


class _Suppression(NamedTuple):
    rule: str
    lines: range
    place: Place


def suppress(hits: list[Hit], subject: PipelineSubject) -> tuple[list[Hit], list[Finding]]:
    """The hits that no comment silences, and a finding for each comment that silences none."""
    source = subject.source
    suppressions = list(_suppressions(source, len(subject.pipeline.blocks)))
    covering: dict[tuple[str, int], list[_Suppression]] = {}
    for each in suppressions:
        for line in each.lines:
            covering.setdefault((each.rule, line), []).append(each)
    kept, used = [], set()
    for hit in hits:
        place = hit.place(subject)
        may_be_silenced = place.path == source.path and "spade" not in hit.rule.groups
        silencers = covering.get((hit.rule.name, place.line), []) if may_be_silenced else []
        used.update(silencers)
        if not silencers:
            kept.append(hit)
    unused = ((each, _why_unused(each.rule, subject)) for each in suppressions if each not in used)
    notices = [
        Finding(UNUSED_SUPPRESSION, "warning", why, why, at.place) for at, why in unused if why
    ]
    return kept, notices


def _why_unused(name: str, subject: PipelineSubject) -> str:
    rules = subject.project.book.rules
    if not name:
        return "this comment silences nothing; write # spade-logic: ignore[rule, rule]"
    if name not in rules:
        return f"unused suppression: there is no rule {name}{did_you_mean(name, rules)}"
    if "spade" in rules[name].groups:
        return f"unused suppression: {name} is one of Spade's own errors, and cannot be silenced"
    selected = any(rule.name == name for rule in subject.project.rules)
    return f"unused suppression: {name} finds nothing here; remove it" if selected else ""


def _surroundings(
    source: Source, comments: list[int], blocks: int
) -> tuple[list[Node], list[tuple[Node, Node]]]:
    """The nodes near these comments, and the first and last node of each item and entry there.

    If every comment lies between the first block and the last, only the blocks around them are
    outlined, which halves the time of a large check.
    """
    positions = {source.offsets.block_before(at) if source.offsets else 0 for at in comments}
    if positions.isdisjoint((0, blocks)):
        near = sorted({each for position in positions for each in (position, position + 1)})
        outlines = (source.outline_around(("blocks", position)) for position in near)
        roots = [outline.locate(rest, False) for outline, rest in outlines]
        parts, listed = [(root, root) for root in roots], None
    else:
        roots, parts = [source.outline], []
        listed = source.outline.entries.get("blocks", (None, None))[1]
    nodes = [node for root in roots for node in root.walk()]
    for node in nodes:
        items = [(item, item) for item in node.children] if node.kind == "list" else []
        parts += (part for part in items or node.entries.values() if part[1] is not listed)
    return nodes, parts


def _suppressions(source: Source, blocks: int) -> Iterator[_Suppression]:
    comments = list(_COMMENT.finditer(source.text))
    nodes, parts = _surroundings(source, [comment.start() for comment in comments], blocks)
    scalars = [node for node in nodes if node.kind == "scalar"]
    starts = [node.start for node in scalars]
    # The last line of the largest entry or item that starts on each line.
    extents: dict[int, int] = {}
    for first, last in parts:
        line = source.position(first.start)[0]
        extents[line] = max(extents.get(line, line), source.position(last.end - 1)[0])
    lines = sorted(extents)
    for comment in comments:
        before = bisect_right(starts, comment.start())
        line, column = source.position(comment.start())
        if before and comment.start() < scalars[before - 1].end:
            # Text in a value is no comment, except on the header line of a block scalar.
            opening = scalars[before - 1].start
            if source.text[opening] not in "|>" or source.position(opening)[0] != line:
                continue
        preceding = source.line(line)[: column - 1].lstrip(" \t-")
        if preceding.startswith("#"):
            continue  # The line is commented out, and its suppression with it.
        if not preceding and not _ABOVE_COMMENTED_OUT.match(source.text, comment.end()):
            following = bisect_right(lines, line)
            line = lines[following] if following < len(lines) else line
        covered = range(line, extents.get(line, line) + 1)
        for name in {name.strip(): None for name in (comment[1] or "").split(",")}:
            yield _Suppression(name, covered, source.span(*comment.span()))
