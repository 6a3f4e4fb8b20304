"""Renaming a short code, in the pipeline and in its lockfile."""

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from spade_logic.documents.lockfile_text import rebinding_edits
from spade_logic.documents.mentions import Mentions
from spade_logic.documents.outline import Node
from spade_logic.documents.short_codes import recogniser, respell
from spade_logic.lsp.layout import inside_quotes, mention_at
from spade_logic.lsp.pages import Changes
from spade_logic.lsp.session import Checked, Session
from spade_logic.support.text import quote, shorten


class Refusal(JsonRpcException):
    CODE = types.LSPErrorCodes.RequestFailed.value


def prepare(checked: Checked, offset: int) -> types.PrepareRenamePlaceholder | None:
    page, code = checked.page, _code_at(checked, offset)
    if code is None:
        return None
    return types.PrepareRenamePlaceholder(page.range(*inside_quotes(page.source, code)), code.text)


def rename(session: Session, checked: Checked, offset: int, new: str) -> Changes:
    code, subject = _code_at(checked, offset), checked.subject
    if code is None:
        raise Refusal("only a short code can be renamed")
    if subject is None:
        raise Refusal("the pipeline does not load; fix that first, so that no mention is missed")
    if new == code.text:
        return []
    if not recogniser()(new):
        [(_, spelling)] = respell(["@" + new.removeprefix("@")], subject.pipeline.codes)
        raise Refusal(f"{quote(shorten(new))} is not a short code; try {shorten(spelling)}")
    if new in subject.pipeline.codes:
        raise Refusal(f"{new} is already used in this pipeline")
    lockfile = subject.lockfile.source
    return [
        (checked.page, Mentions(subject.pipeline).renaming({code.text: new})),
        (session.page_of(lockfile), rebinding_edits(subject.lockfile, {code.text: new})),
    ]


def _code_at(checked: Checked, offset: int) -> Node | None:
    node = mention_at(checked.page.source.outline, offset)
    return node if node and node.text.startswith("@") else None
