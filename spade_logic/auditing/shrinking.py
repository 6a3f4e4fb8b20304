"""Making a pipeline as small as it can be while something stays true of it."""

from collections.abc import Callable, Iterator
from typing import Any

from spade_logic.documents.scalars import Typed, spelled


def shrink(root: dict[str, Any], text: str, holds: Callable[[str], bool]) -> str:
    """No one block, reference or key can go from the result."""
    if not holds(_written(root)):
        # It hangs on how the file is written, so only whole lines can be taken out.
        lines = _settle(text.splitlines(keepends=True), _without_runs, lambda s: holds("".join(s)))
        return "".join(lines)
    return _written(_settle(root, _smaller_pipelines, lambda each: holds(_written(each))))


def _settle(
    value: Any, smaller: Callable[[Any], Iterator[Any]], holds: Callable[[Any], bool]
) -> Any:
    while (better := next(filter(holds, smaller(value)), None)) is not None:
        value = better
    return value


def _without_runs(items: list[Any]) -> Iterator[list[Any]]:
    """Without each half, then each quarter, and so on down to each item."""
    size = len(items)
    while size:
        yield from (items[:at] + items[at + size :] for at in range(0, len(items), size))
        size //= 2


def _smaller_pipelines(root: dict[str, Any]) -> Iterator[dict[str, Any]]:
    blocks = root.get("blocks") or []
    yield from ({**root, "blocks": fewer} for fewer in _without_runs(blocks))
    for at, block in enumerate(blocks):
        others = blocks[:at] + blocks[at + 1 :]
        # Take a block out of a chain, and let its consumers use another.
        for heir in others if isinstance(block, dict) and len(blocks) <= 30 else ():
            if isinstance(heir, dict) and "id" in heir and "id" in block:
                yield {**root, "blocks": _substituted(others, block["id"], heir["id"])}
    yield from _smaller(root, depth=0)


def _smaller(value: Any, depth: int) -> Iterator[Any]:
    if isinstance(value, dict):
        essential = {0: ("name", "blocks"), 2: ("id", "name")}.get(depth, ())
        for key, item in value.items():
            if key not in essential:
                yield {other: kept for other, kept in value.items() if other != key}
            yield from ({**value, key: each} for each in _smaller(item, depth + 1))
    elif isinstance(value, list):
        yield from _without_runs(value) if depth > 1 else ()
        for at, item in enumerate(value):
            yield from ([*value[:at], each, *value[at + 1 :]] for each in _smaller(item, depth + 1))


def _substituted(value: Any, old: object, new: object) -> Any:
    if isinstance(value, dict):
        return {key: _substituted(item, old, new) for key, item in value.items()}
    if isinstance(value, list):
        return [_substituted(item, old, new) for item in value]
    return new if value == old else value


def _written(root: dict[str, Any]) -> str:
    lines = []
    for key, value in root.items():
        listed = value if key == "blocks" and isinstance(value, list) else []
        lines.append(f"{spelled(key)}:" + ("" if listed else f" {_flow(value)}"))
        lines += [f"  - {_flow(block)}" for block in listed]
    return "".join(line + "\n" for line in lines)


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return (
            "{" + ", ".join(f"{spelled(key)}: {_flow(item)}" for key, item in value.items()) + "}"
        )
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    return (value or "null") if isinstance(value, Typed) else spelled(value)
