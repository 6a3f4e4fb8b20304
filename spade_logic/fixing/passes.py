"""Makes fixes in memory, in rounds until none is left, and saves rewritten files."""

from collections.abc import Iterator
from typing import NamedTuple

from spade_logic.checking.advice import Adviser
from spade_logic.checking.findings import Finding
from spade_logic.checking.loading import WriteError
from spade_logic.checking.subject import PipelineSubject
from spade_logic.checking.verdict import Verdict
from spade_logic.documents.edits import Rewrite
from spade_logic.documents.source import Source
from spade_logic.fixing.guard import Guard
from spade_logic.fixing.trial import Kind, Trial
from spade_logic.support.errors import LimitError, Place
from spade_logic.support.files import exclusively, write_in_order
from spade_logic.support.text import shorten

# One fix can uncover the next, but guesses in users' rules could undo each other for ever.
_MOST_PASSES = 50
_LONGEST_SHOWN = 200


class Fixed(NamedTuple):
    fixes: int
    pipeline: Rewrite
    verdict: Verdict
    """The verdict on the fixed pipeline."""
    renames: dict[str, str]
    """The new name of each code that was renamed. Its bindings have yet to be moved."""
    guesses: tuple[tuple[int, str], ...] = ()
    """The offset of each guess in the fixed pipeline, and what it did."""


def fixed(verdict: Verdict, guesses: bool, may_rename: bool = True) -> Fixed | None:
    """The fixes that pass the guard, made in memory; None if there are none."""
    subject = verdict.subject
    if not isinstance(subject, PipelineSubject):
        return None
    done = Fixed(0, Rewrite.of(subject.source), verdict, {})
    seen = {hash(subject.source.data)}
    for _ in range(_MOST_PASSES):
        findings = _with_fixes(done.verdict)
        findings = [f for f in findings if may_rename or not any(fix.renames for fix in f.fixes)]
        trial = next(Guard(done.verdict, findings).harmless_trials(guesses), None)
        if trial is None:
            break
        pipeline = Rewrite(subject.source, trial.source, (*done.pipeline.splices, trial.splice))
        if hash(pipeline.after.data) in seen:
            break
        seen.add(hash(pipeline.after.data))
        renames = {old: trial.renames.get(new, new) for old, new in done.renames.items()}
        earlier = [(trial.splice.moved(at), text) for at, text in done.guesses]
        done = Fixed(
            done.fixes + len(trial.offers),
            pipeline,
            trial.verdict,
            trial.renames | renames,
            (*earlier, *_guesses(trial, done.pipeline.after)),
        )
    return done if done.fixes else None


def _with_fixes(verdict: Verdict) -> list[Finding]:
    """The findings with their fixes, but without the other hints, which nobody will read."""
    assert verdict.subject is not None
    adviser = Adviser(verdict.subject, fixes=True, hints=False)
    try:
        return [adviser.advise(finding, hit) for finding, hit in verdict.placed_hits]
    except LimitError:  # The verdict stands without fixes.
        return []


def _guesses(trial: Trial, source: Source) -> Iterator[tuple[int, str]]:
    """The new offset of each guess that the trial made in `source`, and what it changed."""

    def shown(text: str) -> str:
        return f"`{shorten(' '.join(text.split()).strip(', '), _LONGEST_SHOWN)}`"

    for offer in (each for each in trial.offers if each.kind is not Kind.SAFE):
        changes = [
            f"{shown(source.mask.starred(start, end))} -> {shown(text)}"
            if start < end
            else f"added {shown(text)}"
            for start, end, text in offer.fix.edits
        ]
        start, end = trial.splice.written(offer.fix.edits[0])
        at = end - len(trial.source.text[start:end].lstrip())
        yield at, f"{'; '.join(changes)} [{offer.finding.rule}]"


def save(*rewrites: Rewrite) -> list[str]:
    """Write the files that change, in this order, or none of them. Returns their paths.

    Put first the file that gains a UUID, so that a crash between two writes loses none.
    """
    paths = [each.before.path for each in rewrites]
    changed = {each.before.path: each.after.data for each in rewrites if each.changes}
    if not changed:
        return []
    try:
        with exclusively(*paths):
            for path, (before, after, _) in zip(paths, rewrites, strict=True):
                if Source.read_or_empty(path).data not in (before.data, after.data):
                    raise WriteError("not written: the file changed meanwhile", Place(path))
            write_in_order(changed)
    except OSError as error:
        path = error.filename if error.filename in paths else next(iter(changed))
        reason = f"cannot write {path}: {error.strerror}"
        if done := [each for each in changed if Source.read_or_empty(each).data == changed[each]]:
            reason += f"; {' and '.join(done)} is written, so run the command again to finish"
        raise WriteError(reason, Place(path)) from None
    return list(changed)
