"""The fixes of the findings on some lines, as code actions."""

from collections.abc import Iterator

from lsprotocol import types

from spade_logic.documents.lockfile_text import rebinding_edits
from spade_logic.fixing.guard import vetted
from spade_logic.lsp.diagnostics import Presenter
from spade_logic.lsp.pages import workspace_edit
from spade_logic.lsp.session import Checked, Session
from spade_logic.reports.snippets import without_secrets
from spade_logic.support.text import printable


def quick_fixes(
    session: Session, checked: Checked, asked: types.Range, versioned: bool
) -> Iterator[types.CodeAction]:
    page, subject = checked.page, checked.subject
    near = [
        finding
        for finding in checked.findings
        if finding.fixes
        and finding.place.line <= asked.end.line + 1
        and finding.place.end_line > asked.start.line
    ]
    if not near or subject is None:
        return
    presenter = Presenter(session, checked)
    text, starred = page.source.text, without_secrets(page.source).text
    actions: dict[object, types.CodeAction] = {}
    for finding in vetted(checked.verdict, near):
        for fix in finding.fixes:
            if any(text[start:end] != starred[start:end] for start, end, _ in fix.edits):
                continue
            if fix.edits not in actions:
                moved = rebinding_edits(subject.lockfile, dict(fix.renames))
                changes = [(page, fix.edits), (session.page_of(subject.lockfile.source), moved)]
                actions[fix.edits] = types.CodeAction(
                    title=printable(fix.title),
                    kind=types.CodeActionKind.QuickFix,
                    is_preferred=fix.safe,
                    edit=workspace_edit(changes, versioned),
                )
            action = actions[fix.edits]
            action.diagnostics = [*(action.diagnostics or ()), presenter.diagnostic(finding)]
    yield from actions.values()
