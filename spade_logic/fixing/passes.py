"""Making fixes until none is left."""

from typing import NamedTuple

from spade_logic.checking.subject import PipelineSubject
from spade_logic.checking.verdict import Verdict
from spade_logic.documents.edits import Rewrite
from spade_logic.fixing.guard import Guard

# One fix can uncover the next, but a user's guess could also undo another for ever.
_MOST_PASSES = 50


class Fixed(NamedTuple):
    fixes: int
    pipeline: Rewrite
    lockfile: Rewrite
    """It changes where a renamed code takes its binding along."""
    verdict: Verdict
    """On the fixed pipeline."""
    renames: bool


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
        )
    return done if done.fixes else None
