"""Reading a field that must be text, a list or a mapping."""

from typing import Any

from spade_logic.documents.scalars import kind_of
from spade_logic.documents.source import Path, Source
from spade_logic.support.errors import InputError

_REMEDIES = {
    "text": "write one value, in quotes if it has brackets or a colon",
    "a list": 'write it as [a, b], or start each item with "- "',
    "a mapping": "write it as key: value lines",
}


def wrong_kind(source: Source, path: Path, value: object, wanted: str) -> InputError:
    kind = kind_of(value)
    if kind in ("list", "mapping"):
        found = f"a {kind}"
    else:
        found = "empty" if kind == "null" else source.quoted(str(value))
    if not path:
        name = "the document"
    else:
        key = source.mask.text(str(path[-2] if isinstance(path[-1], int) else path[-1]))
        name = f"item {path[-1]} of {key}" if isinstance(path[-1], int) else key
    return source.error(f"{name} must be {wanted}, not {found}; {_REMEDIES[wanted]}", path)


def as_text(source: Source, path: Path, value: object) -> str:
    if kind_of(value) == "null":
        return ""
    if isinstance(value, str):
        return str(value)
    raise wrong_kind(source, path, value, "text")


def as_list(source: Source, path: Path, value: object) -> list[Any]:
    if isinstance(value, list):
        return value
    if kind_of(value) == "null":
        return []
    raise wrong_kind(source, path, value, "a list")


def as_mapping(source: Source, path: Path, value: object) -> dict[str, Any]:
    if isinstance(value, dict):
        return value
    if kind_of(value) == "null":
        return {}
    raise wrong_kind(source, path, value, "a mapping")
