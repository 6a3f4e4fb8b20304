"""Going from one mention of a block to the others, and renaming them all."""

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from spade_logic.codes.renaming import renamed
from spade_logic.documents.outline import Node, written_ids
from spade_logic.lsp.pages import Changes, Page
from spade_logic.lsp.session import Checked, Session
from spade_logic.support.errors import InputError


def locations(
    checked: Checked, offset: int, ids: bool = True, references: bool = True
) -> list[types.Location]:
    """Where the block at this offset is written as an id or a reference, by code or UUID."""
    page, chosen = checked.page, _mention_at(checked, offset)
    identity = checked.subject.uuid if checked.subject else str
    # Several aliases may lead to one node, and then its first use counts.
    mentions = dict(reversed([*written_ids(page.source.outline, through_aliases=True)]))
    spans = (
        _inside_quotes(page, node)
        for node, is_id in mentions.items()
        if chosen
        and identity(node.text) == identity(chosen.text)
        and (ids if is_id else references)
    )
    return [page.location(*span) for span in sorted(spans)]


class Refusal(JsonRpcException):
    CODE = types.LSPErrorCodes.RequestFailed.value


def prepare_rename(checked: Checked, offset: int) -> types.PrepareRenamePlaceholder | None:
    page, code = checked.page, _code_at(checked, offset)
    if code is None:
        return None
    return types.PrepareRenamePlaceholder(page.range(*_inside_quotes(page, code)), code.text)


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
        for rewrite in (plan.pipeline, *plan.lockfiles)
        for splice in rewrite.splices
    ]


def _code_at(checked: Checked, offset: int) -> Node | None:
    node = _mention_at(checked, offset)
    return node if node and node.text.startswith("@") else None


def _mention_at(checked: Checked, offset: int) -> Node | None:
    mentions = written_ids(checked.page.source.outline, through_aliases=True)
    return next(
        (node for node, _ in mentions if node.text and node.start <= offset <= node.end), None
    )


def _inside_quotes(page: Page, node: Node) -> tuple[int, int]:
    quoted = page.source.text[node.start : node.start + 1] in ("'", '"')
    return node.start + quoted, node.end - quoted
