"""Making fixes until none is left."""

from collections.abc import Iterator
from typing import NamedTuple

from spade_logic.checking.subject import PipelineSubject
from spade_logic.checking.verdict import Verdict
from spade_logic.documents.edits import Rewrite
from spade_logic.fixing.baseline import Sort
from spade_logic.fixing.guard import Guard
from spade_logic.fixing.trial import Trial
from spade_logic.support.text import shorten

# One fix can uncover the next, but a user's guess could also undo another for ever.
_MOST_PASSES = 50
_LONGEST_SHOWN = 200


class Fixed(NamedTuple):
    fixes: int
    pipeline: Rewrite
    lockfile: Rewrite
    """It changes where a renamed code takes its binding along."""
    verdict: Verdict
    """On the fixed pipeline."""
    renames: bool
    guesses: tuple[tuple[int, str], ...] = ()
    """The offset of each guess in the fixed pipeline, and what it did."""


def fixed(verdict: Verdict, guesses: bool, may_rename: bool = True) -> Fixed | None:
    """The fixes that pass the guard, made in memory; None if there are none."""
    subject = verdict.subject
    if not isinstance(subject, PipelineSubject):
        return None
    done = Fixed(0, Rewrite.of(subject.source), Rewrite.of(subject.lockfile.source), verdict, False)
    seen = {hash(subject.source.data)}
    for _ in range(_MOST_PASSES):
        findings = [
            each
            for each in done.verdict.findings
            if may_rename or not any(fix.renames for fix in each.fixes)
        ]
        trial = next(Guard(done.verdict, findings).harmless_trials(guesses), None)
        if trial is None:
            break
        pipeline = Rewrite(subject.source, trial.source, (*done.pipeline.splices, trial.splice))
        if hash(pipeline.after.data) in seen:
            break
        seen.add(hash(pipeline.after.data))
        done = Fixed(
            done.fixes + len(trial.offers),
            pipeline,
            done.lockfile.then(trial.lockfile_splice),
            trial.verdict,
            done.renames or any(offer.fix.renames for offer in trial.offers),
            (
                *((trial.splice.moved(at), text) for at, text in done.guesses),
                *_guesses(trial, done),
            ),
        )
    return done if done.fixes else None


def _guesses(trial: Trial, done: Fixed) -> Iterator[tuple[int, str]]:
    source = done.pipeline.after

    def shown(text: str) -> str:
        return f"`{shorten(' '.join(text.split()).strip(', '), _LONGEST_SHOWN)}`"

    for offer in (each for each in trial.offers if each.sort is not Sort.SAFE):
        changes = [
            f"{shown(source.mask.starred(start, end))} -> {shown(text)}"
            if start < end
            else f"added {shown(text)}"
            for start, end, text in offer.fix.edits
        ]
        start, end = trial.splice.written(offer.fix.edits[0])
        at = end - len(trial.source.text[start:end].lstrip())
        yield at, f"{'; '.join(changes)} [{offer.finding.rule}]"
