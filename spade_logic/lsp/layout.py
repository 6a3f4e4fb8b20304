"""Finding blocks and references in a file's outline, which even a broken pipeline has."""

from collections.abc import Iterator
from typing import NamedTuple

from spade_logic.documents.outline import Node, written_ids
from spade_logic.documents.source import Source


class Spot(NamedTuple):
    path: tuple[str | int, ...]
    node: Node
    is_key: bool


class Mention(NamedTuple):
    node: Node
    is_id: bool


def spot_at(root: Node, offset: int) -> Spot | None:
    """The scalar or alias that touches the offset."""
    path: list[str | int] = []
    node, is_key = root, False
    while node.kind in ("mapping", "list"):
        touching = [at for at, each in enumerate(node.children) if each.start <= offset <= each.end]
        if not touching:
            return None
        at = touching[0]
        is_key = node.kind == "mapping" and at % 2 == 0
        path.append(node.children[at - at % 2].text if node.kind == "mapping" else at + 1)
        node = node.children[at]
    return Spot(tuple(path), node, is_key)


def value_at(node: Node, *path: str | int) -> Node | None:
    entry = node.definition(path)
    return entry[1] if entry else None


def text_at(node: Node, *path: str | int) -> str:
    value = value_at(node, *path)
    return value.text if value else ""


def items_at(node: Node, key: str) -> list[Node]:
    value = value_at(node, key)
    value = value and (value.target or value)
    return value.children if value and value.kind == "list" else []


def mentions(root: Node) -> Iterator[Mention]:
    """Each id and each reference's target, once, however many aliases lead to it."""
    firsts: dict[Node, bool] = {}
    for node, is_id in written_ids(root, through_aliases=True):
        firsts.setdefault(node, is_id)
    return (Mention(node, is_id) for node, is_id in firsts.items() if node.text)


def mention_at(root: Node, offset: int) -> Node | None:
    return next((node for node, _ in mentions(root) if node.start <= offset <= node.end), None)


def inside_quotes(source: Source, node: Node) -> tuple[int, int]:
    quoted = source.text[node.start : node.start + 1] in ("'", '"')
    return node.start + quoted, node.end - quoted
