"""Going from one mention of a block to the others, and renaming them all."""

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from spade_logic.codes.renaming import renamed
from spade_logic.documents.outline import Node
from spade_logic.lsp.layout import Mention, inside_quotes, mention_at, mentions
from spade_logic.lsp.pages import Changes
from spade_logic.lsp.session import Checked, Session
from spade_logic.support.errors import InputError


def definition(checked: Checked, offset: int) -> list[types.Location]:
    return _locations(checked, [each for each in _same_block(checked, offset) if each.is_id])


def references(checked: Checked, offset: int, with_ids: bool) -> list[types.Location]:
    found = _same_block(checked, offset)
    return _locations(checked, [each for each in found if with_ids or not each.is_id])


def _same_block(checked: Checked, offset: int) -> list[Mention]:
    """A block may be mentioned by its code in one place and by its UUID in another."""
    root = checked.page.source.outline
    identity = checked.subject.uuid if checked.subject else str
    chosen = mention_at(root, offset)
    if chosen is None:
        return []
    return [each for each in mentions(root) if identity(each.node.text) == identity(chosen.text)]


def _locations(checked: Checked, found: list[Mention]) -> list[types.Location]:
    page = checked.page
    spans = sorted(inside_quotes(page.source, each.node) for each in found)
    return [page.location(*span) for span in spans]


class Refusal(JsonRpcException):
    CODE = types.LSPErrorCodes.RequestFailed.value


def prepare_rename(checked: Checked, offset: int) -> types.PrepareRenamePlaceholder | None:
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
        for rewrite in (plan.pipeline, plan.lockfile, *plan.linked_lockfiles)
        for splice in rewrite.splices
    ]


def _code_at(checked: Checked, offset: int) -> Node | None:
    node = mention_at(checked.page.source.outline, offset)
    return node if node and node.text.startswith("@") else None
