"""From one mention of a block to the others."""

from lsprotocol import types

from spade_logic.lsp.layout import Mention, inside_quotes, mention_at, mentions
from spade_logic.lsp.session import Checked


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
