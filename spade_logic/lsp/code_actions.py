"""The fixes of the findings on some lines, as code actions."""

import functools
from collections.abc import Iterator

from lsprotocol import converters, types

from spade_logic.checking.findings import Finding, Fix, with_missing_args_together
from spade_logic.documents.edits import Edit
from spade_logic.documents.lockfile_text import rebinding_edits
from spade_logic.fixing.guard import vetted
from spade_logic.lsp.diagnostics import Presenter
from spade_logic.lsp.pages import workspace_edit
from spade_logic.lsp.session import Checked, Session
from spade_logic.reports.snippets import without_secrets
from spade_logic.support.text import printable

_CONVERTER = converters.get_converter()


def quick_fixes(
    session: Session, checked: Checked, asked: types.Range, versioned: bool
) -> Iterator[types.CodeAction]:
    if checked.subject is None:
        return
    standing = _standing(checked, asked.start.line + 1, asked.end.line + 1)
    lockfile = checked.subject.lockfile
    presenter, lockfile_page = Presenter(session, checked), session.page_of(lockfile.source)
    for fix, findings in standing:
        moved = rebinding_edits(lockfile, dict(fix.renames))
        diagnostics = map(presenter.diagnostic, findings)
        yield types.CodeAction(
            title=printable(fix.title),
            kind=types.CodeActionKind.QuickFix,
            diagnostics=[_CONVERTER.structure(each, types.Diagnostic) for each in diagnostics],
            is_preferred=fix.safe,
            edit=workspace_edit([(checked.page, fix.edits), (lockfile_page, moved)], versioned),
        )


@functools.lru_cache(maxsize=1)  # Editors ask again at each move of the cursor.
def _standing(checked: Checked, first: int, last: int) -> list[tuple[Fix, list[Finding]]]:
    """Each fix on these lines that passes the guard, with the findings that offer it."""
    near = checked.verdict.findings_on_lines(first, last)
    if not any(finding.fixes for finding in near):
        return []
    text, starred = checked.page.source.text, without_secrets(checked.page.source).text
    by_edits: dict[tuple[Edit, ...], tuple[Fix, list[Finding]]] = {}
    for finding in with_missing_args_together(vetted(checked.verdict, near)):
        for fix in finding.fixes:
            if all(text[at : end + 1] == starred[at : end + 1] for at, end, _ in fix.edits):
                by_edits.setdefault(fix.edits, (fix, []))[1].append(finding)
    return list(by_edits.values())
