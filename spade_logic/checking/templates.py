"""Filling in a message's template."""

from collections.abc import Sequence

from spade_logic.checking.subject import Subject, Values
from spade_logic.datalog.language.values import Value
from spade_logic.documents.scalars import spelled
from spade_logic.rulebook import interface
from spade_logic.rulebook.definitions import Columns, Template
from spade_logic.support.text import quote

_LONGEST_LIST = 20


def fill(
    template: Template,
    rows: Sequence[Values],
    kinds: Columns,
    subject: Subject,
    exact: bool = False,
) -> str:
    """Several rows feed the list styles. `exact` keeps UUIDs where Spade prints them."""

    def shown(name: str, row: Values) -> str:
        return subject.name(kinds.get(name, ""), row[name])

    def identified(kind: str, value: Value) -> str:
        block = subject.block(kind, value)
        if exact or value == "":
            return subject.uuid(block[1] if block else str(value))
        return subject.name(kind, value)

    parts = []
    for literal, name, style in template:
        parts.append(literal)
        if not name:
            continue
        text, value = shown(name, rows[0]), rows[0][name]
        if style == "type":
            block = subject.block(kinds[name], value)
            text = block[2] if block else "unknown type"
        elif style == "id":
            text = identified(kinds[name], value)
            text = text.removeprefix("block ") if literal.endswith("block ") else text
        elif style == "source":
            owner = next(rows[0][column] for column in rows[0] if kinds.get(column) == "block")
            sources = subject.model.matching(interface.REFERENCE, {0: owner, 1: value})
            text = next((identified("block", row[2]) for row in sources), "no block")
        elif style in ("q", "yaml"):
            text = quote(text) if style == "q" else spelled(text)
        elif style == "words":
            text = " ".join(shown(name, row) for row in rows)
        elif style == "list":
            text = _abridged(list({shown(name, row): None for row in rows}), ", ")
        elif style:
            source, target = style.removeprefix("loop(").removesuffix(")").split()
            edges = [(shown(source, row), shown(target, row)) for row in rows]
            text = _abridged(_loop(edges, text), " -> ")
        parts.append(text)
    return "".join(parts)


def _abridged(items: list[str], separator: str) -> str:
    if len(items) > _LONGEST_LIST:
        left_out = f"({len(items) - _LONGEST_LIST + 1:,} more)"
        items = [*items[: _LONGEST_LIST - 3], left_out, *items[-2:]]
    return separator.join(items)


def _loop(edges: list[tuple[str, str]], start: str) -> list[str]:
    """Lay the edges out as one line: the shortest way from `start` round to itself."""
    onward: dict[str, list[str]] = {}
    for source, target in edges:
        onward.setdefault(source, []).append(target)
    before: dict[str, str] = {}
    visited = [start]
    for node in visited:
        for target in onward.get(node, ()):
            if target not in before:
                before[target] = node
                visited.append(target)
    path = [start]
    while path[-1] in before and (len(path) == 1 or path[-1] != start):
        path.append(before[path[-1]])
    return path[::-1]
