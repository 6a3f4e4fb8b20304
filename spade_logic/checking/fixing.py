"""Applying fixes until none is left."""

from collections.abc import Iterable

from spade_logic.checking.checker import check_pipeline
from spade_logic.checking.findings import Edit, Finding
from spade_logic.checking.loading import WriteError
from spade_logic.checking.project import Project
from spade_logic.checking.verdict import Verdict
from spade_logic.documents.source import Source
from spade_logic.support.errors import Place
from spade_logic.support.files import exclusively, write_whole

# One fix can uncover the next, but a user's rule could also undo its own fix for ever.
_MOST_PASSES = 25


def fixed(project: Project, verdict: Verdict, unsafe: bool) -> tuple[Source, int]:
    """The verdict's source with its fixes made, and how many those were."""
    source, count = verdict.source, 0
    assert source is not None
    for _ in range(_MOST_PASSES):
        edits, chosen = _compatible(verdict.findings, unsafe)
        if not edits or source.undecodable:
            break
        edited = Source(source.path, source.encode(_applied(source.text, edits)))
        verdict = check_pipeline(project, edited)
        if verdict.failure or edited.data == source.data:
            break
        source, count = edited, count + chosen
    return source, count


def save(before: Source, after: Source) -> None:
    try:
        with exclusively(before.path):
            if Source.read(before.path).data not in (before.data, after.data):
                raise WriteError("not fixed: the file changed meanwhile", Place(before.path))
            write_whole(before.path, after.data)
    except OSError as error:
        raise WriteError(f"cannot write the fixes: {error.strerror}", Place(before.path)) from None


def _compatible(findings: Iterable[Finding], unsafe: bool) -> tuple[list[Edit], int]:
    """One fix for each finding, leaving to the next pass any that touches an earlier one."""
    offered = [next((f for f in each.fixes if f.safe or unsafe), None) for each in findings]
    edits: list[Edit] = []
    touched: set[int] = set()
    chosen = 0
    for fix in sorted(filter(None, offered), key=lambda each: not each.safe):
        offsets = {at for edit in fix.edits for at in range(edit.start, edit.end + 1)}
        if touched.isdisjoint(offsets):
            touched |= offsets
            edits += fix.edits
            chosen += 1
    return edits, chosen


def _applied(text: str, edits: Iterable[Edit]) -> str:
    parts: list[str] = []
    done = 0
    for start, end, replacement in sorted(edits):
        parts += text[done:start], replacement
        done = end
    return "".join([*parts, text[done:]])
