"""The step that --fix and --diff add to `check`."""

import sys
from argparse import Namespace

from spade_logic.checking.checker import Locking, check_pipeline
from spade_logic.checking.fixing import fixed, save
from spade_logic.checking.project import Project
from spade_logic.checking.subject import PipelineSubject
from spade_logic.documents.reader import Document
from spade_logic.reports.diffs import diff
from spade_logic.reports.report import Outcome, Rendered, Report


def check_and_fix(
    project: Project, document: Document, locking: Locking, report: Report, parsed: Namespace
) -> Outcome:
    before = document.source
    verdict = check_pipeline(project, document, locking._replace(write=False))
    after, count = fixed(project, verdict, parsed.unsafe_fixes)
    if parsed.diff:
        rendered, code = report.outcome(verdict)
        patch = diff(before, after, for_terminal=sys.stdout.isatty())
        return Outcome(Rendered(patch, rendered.err), code or int(count > 0))
    if count:
        save(before, after)
    if count or (isinstance(verdict.subject, PipelineSubject) and verdict.subject.unbound):
        verdict = check_pipeline(project, after if count else document, locking)
    verdict.fixed = count
    return report.outcome(verdict)
