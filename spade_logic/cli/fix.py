"""The step that --fix and --diff add to `check`."""

import sys
from argparse import Namespace

from spade_logic.checking.checker import Locking, check_pipeline
from spade_logic.checking.project import Project
from spade_logic.checking.subject import PipelineSubject
from spade_logic.checking.verdict import Verdict
from spade_logic.codes.renaming import moved_bindings
from spade_logic.codes.sharing import Links
from spade_logic.documents.edits import Rewrite
from spade_logic.documents.reader import Document
from spade_logic.fixing.passes import Fixed, fixed, save
from spade_logic.reports.diffs import Patch, for_terminal, patch
from spade_logic.reports.report import Outcome, Rendered, Report, as_text
from spade_logic.support.errors import InputError


def check_and_fix(
    project: Project, document: Document, locking: Locking, report: Report, parsed: Namespace
) -> Outcome:
    verdict = check_pipeline(project, document, locking._replace(write=False))
    done, lockfiles = _fixes(verdict, parsed.unsafe_fixes)
    if parsed.diff:
        rendered, code = report.outcome(verdict)
        text, left_out = _whole_patch(verdict, done, lockfiles, parsed.unsafe_fixes)
        shown = for_terminal(text) if sys.stdout.isatty() else text
        return Outcome(Rendered(shown, rendered.err + as_text(left_out)), code or int(bool(done)))
    written = save(done.pipeline, *lockfiles) if done else []
    verdict = done.verdict if done else verdict
    if isinstance(verdict.subject, PipelineSubject) and verdict.subject.unbound:
        verdict = check_pipeline(project, verdict.subject.pipeline.document, locking)
    if done:
        verdict.fixed = done.fixes
        line = done.pipeline.after.position
        verdict.guesses = [
            f"{verdict.path}:{line(at)[0]}: {text}" for at, text in sorted(done.guesses)
        ]
        verdict.wrote = verdict.wrote or " and ".join(written[1:]) or None
    return report.outcome(verdict)


def _fixes(verdict: Verdict, guesses: bool) -> tuple[Fixed | None, list[Rewrite]]:
    """The fixes, and the lockfiles with the bindings of renamed codes moved."""
    done, subject = fixed(verdict, guesses), verdict.subject
    if not done or not isinstance(subject, PipelineSubject):
        return None, []
    try:
        return done, moved_bindings(subject.pipeline, subject.lockfile, done.renames, Links())
    except InputError:  # A binding cannot move with its code, so the code keeps its name.
        return fixed(verdict, guesses, may_rename=False), []


def _whole_patch(
    verdict: Verdict, done: Fixed | None, lockfiles: list[Rewrite], guesses: bool
) -> Patch:
    patches = list(map(patch, (done.pipeline, *lockfiles))) if done else []
    left_out = [note for each in patches for note in each.left_out]
    if left_out and done and done.renames:
        # Half of a rename would cut references off from their block.
        rest = _whole_patch(verdict, fixed(verdict, guesses, may_rename=False), [], guesses)
        return Patch(rest.text, [*left_out, f"{verdict.path}: renames are left out with that"])
    return Patch("".join(each.text for each in patches), left_out)
