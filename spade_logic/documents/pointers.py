"""JSON Pointers into a value that was read from YAML."""

import re
from collections.abc import Iterator
from typing import Any

from spade_logic.documents.source import Path


def _members(value: Any) -> Iterator[tuple[str, Any]]:
    """Each member's token in a pointer, and the member."""
    if isinstance(value, dict):
        for key, member in value.items():
            yield str(key).replace("~", "~0").replace("/", "~1"), member
    elif isinstance(value, list):
        yield from ((str(at), member) for at, member in enumerate(value))


def scalars_within(value: Any) -> Iterator[tuple[str, Any]]:
    """Each scalar inside a list or a mapping, after its pointer."""
    waiting = [("", value)]
    while waiting:
        pointer, container = waiting.pop()
        for token, member in _members(container):
            if isinstance(member, dict | list):
                waiting.append((f"{pointer}/{token}", member))
            else:
                yield f"{pointer}/{token}", member


def path_within(value: Any, pointer: str) -> Path:
    """As far along the pointer as the value goes."""
    path: list[str | int] = []
    for token in pointer.split("/")[1:]:
        key = token.replace("~1", "/").replace("~0", "~")
        if isinstance(value, dict) and key in value:
            path.append(key)
            value = value[key]
        elif isinstance(value, list) and re.fullmatch("[0-9]{1,9}", key) and int(key) < len(value):
            path.append(int(key) + 1)
            value = value[int(key)]
        else:
            break
    return tuple(path)
