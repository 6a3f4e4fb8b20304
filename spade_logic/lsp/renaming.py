"""Renaming a short code, in the pipeline and in its lockfile."""

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from spade_logic.codes.renaming import renamed
from spade_logic.documents.outline import Node
from spade_logic.lsp.layout import inside_quotes, mention_at
from spade_logic.lsp.pages import Changes
from spade_logic.lsp.session import Checked, Session
from spade_logic.support.errors import InputError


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
    try:
        plan = renamed(subject.pipeline, subject.lockfile, code.text, new)
    except InputError as error:
        raise Refusal(error.reason) from None
    return [
        (session.page_of(rewrite.before), splice.edits)
        for rewrite in (plan.pipeline, plan.lockfile)
        for splice in rewrite.splices
    ]


def _code_at(checked: Checked, offset: int) -> Node | None:
    node = mention_at(checked.page.source.outline, offset)
    return node if node and node.text.startswith("@") else None
