"""Silences the findings that a `# spade-logic: ignore[rule, rule]` comment covers."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from spade_logic.checking.findings import UNUSED_SUPPRESSION, Finding
from spade_logic.checking.hits import Hit
from spade_logic.checking.subject import PipelineSubject
from spade_logic.documents.comments import comments, outline_near
from spade_logic.documents.outline import Node
from spade_logic.documents.pipeline import Pipeline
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
    suppressions = list(_suppressions(subject.pipeline))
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


def _extents(source: Source, outline: Node) -> dict[int, int]:
    """For each line on which keys or list items start, the last line of the largest of them."""
    extents: dict[int, int] = {}
    all_blocks = outline.entries.get("blocks")
    for node in outline.walk():
        items = [(item, item) for item in node.children] if node.kind == "list" else []
        for first, last in (part for part in items or node.entries.values() if part != all_blocks):
            line = source.position(first.start)[0]
            extents[line] = max(extents.get(line, line), source.position(last.end - 1)[0])
    return extents


def _suppressions(pipeline: Pipeline) -> Iterator[_Suppression]:
    source = pipeline.source
    outline = outline_near(pipeline, (each.start() for each in _COMMENT.finditer(source.text)))
    extents = _extents(source, outline)
    lines = sorted(extents)
    spans = ((at, at + len(text)) for at, text in comments(source, outline))
    for comment in (each for span in spans for each in _COMMENT.finditer(source.text, *span)):
        line, column = source.position(comment.start())
        preceding = source.line(line)[: column - 1].lstrip(" \t-")
        if preceding.startswith("#"):
            continue  # The line is commented out, and its suppression with it.
        if not preceding and not _ABOVE_COMMENTED_OUT.match(source.text, comment.end()):
            following = bisect_right(lines, line)
            line = lines[following] if following < len(lines) else line
        covered = range(line, extents.get(line, line) + 1)
        for name in {name.strip(): None for name in (comment[1] or "").split(",")}:
            yield _Suppression(name, covered, source.span(*comment.span()))
