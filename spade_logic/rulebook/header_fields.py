"""The small notations inside headers: signatures, templates and places."""

import re
from collections.abc import Collection, Iterable
from string import Formatter

from spade_logic.rulebook.definitions import KINDS, Columns, Locator, Template
from spade_logic.rulebook.headers import Header
from spade_logic.support.nearest import did_you_mean

_STYLES = ("", "q", "yaml", "id", "type", "source", "list", "words")
_LOOP = re.compile(r"loop\((\w+) (\w+)\)")
_ROOT_KINDS = ("position", "block", "id", "type")


def signature(header: Header) -> tuple[str, Columns | None]:
    """A relation's name, and its columns if they are written. A column's kind may be left out."""
    kind = header.kind
    found = re.fullmatch(r"([a-z]\w*)\s*(?:\((.*)\))?", header.text(kind), re.ASCII)
    if not found or (found[2] is None and kind != "finding"):
        raise header.error(kind, "declare a relation as name(Column: kind, ...)")
    if found[2] is None:
        return found[1], None
    columns: Columns = {}
    for column in filter(str.strip, found[2].split(",")):
        name, _, column_kind = (part.strip() for part in column.partition(":"))
        if not re.fullmatch(r"[A-Z]\w*", name) or name in columns:
            raise header.error(kind, f"column {name} needs a capitalised name of its own")
        if column_kind and column_kind not in KINDS:
            raise header.error(kind, f"{column_kind} is no column kind; use {', '.join(KINDS)}")
        columns[name] = column_kind or "value"
    return found[1], columns


def template(header: Header, key: str, columns: Columns, separator: str = " ") -> Template:
    try:
        parsed = list(Formatter().parse(header.text(key, separator)))
    except ValueError as error:
        raise header.error(key, f"{error}; write {{{{ and }}}} for a brace") from None
    for _, name, style, _ in parsed:
        if name is not None:
            loop = _LOOP.fullmatch(style or "")
            known(header, key, [name, *(loop.groups() if loop else ())], columns)
            if style not in _STYLES and not loop:
                raise header.error(key, f"no style {style}; use {', '.join(_STYLES[1:])}")
            if style in ("id", "type") and columns[name] not in ("position", "block", "id"):
                raise header.error(key, f"{name} is not a block, so it has no {style}")
            if style == "source" and (columns[name] != "index" or "block" not in columns.values()):
                raise header.error(key, f"{name} is no index of a block, so it has no source")
    return tuple((literal, name or "", style or "") for literal, name, style, _ in parsed)


def known(
    header: Header, key: str, names: Iterable[str], columns: Collection[str]
) -> tuple[str, ...]:
    listed = tuple(names)
    for name in listed:
        if name not in columns:
            advice = did_you_mean(name, columns) or f"; there are {', '.join(columns) or 'none'}"
            raise header.error(key, f"{key} uses the unknown variable {name}{advice}")
    return listed


def locator(header: Header, key: str, words: tuple[str, ...], columns: Columns) -> Locator | None:
    on_key = words[:2] == ("key", "of")
    words = words[2:] if on_key else words
    if not words:
        return None
    known(header, key, (word for word in words if word[0].isupper()), columns)
    is_span = words[0] == "span" and [columns.get(word) for word in words[1:]] == ["number"] * 2
    # Before a span, a column of text may say which of the two files it is in.
    names_a_file = words[1:2] == ("span",) and columns.get(words[0]) == "text"
    is_file = words[0] in ("pipeline", "lockfile") or names_a_file
    if not (is_span or is_file or columns.get(words[0]) in _ROOT_KINDS):
        roots = "a block, a block type, pipeline or lockfile"
        raise header.error(key, f"a place starts at {roots}, and {words[0]} is none of them")
    return Locator(words[0], words[1:], on_key)


def default_locator(columns: Columns) -> Locator | None:
    """The first block among the columns, narrowed to its reference or arg if there is one."""
    first = {kind: name for name, kind in reversed(columns.items())}
    blocks = [name for name, kind in columns.items() if kind in _ROOT_KINDS[:3]]
    if not blocks:
        return Locator(first["type"]) if "type" in first else None
    if "index" in first:
        return Locator(blocks[0], ("inputs", first["index"]))
    within = [first[kind] for kind in ("arg", "pointer") if kind in first]
    return Locator(blocks[0], ("args", *within) if "arg" in first else ())
