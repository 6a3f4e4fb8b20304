"""The small notations inside headers: signatures, templates, places and fixes."""

import re
from collections.abc import Collection, Iterable
from string import Formatter

from spade_logic.rulebook.parts import KINDS, Columns, Locator, Remedy, Template
from spade_logic.rulebook.stanzas import Stanza
from spade_logic.support.nearest import did_you_mean

_STYLES = ("", "q", "yaml", "id", "type", "list", "words")
_LOOP = re.compile(r"loop\((\w+) (\w+)\)")
_ROOT_KINDS = ("position", "block", "id", "type")
_ACTIONS = {"quote": False, "set": True, "write": True, "rename": True}


def signature(stanza: Stanza) -> tuple[str, Columns | None]:
    """A relation's name, and its columns if they are written. A column's kind may be left out."""
    kind = stanza.kind
    found = re.fullmatch(r"([a-z]\w*)\s*(?:\((.*)\))?", stanza.text(kind), re.ASCII)
    if not found or (found[2] is None and kind != "finding"):
        raise stanza.error(kind, "declare a relation as name(Column: kind, ...)")
    if found[2] is None:
        return found[1], None
    columns: Columns = {}
    for column in filter(str.strip, found[2].split(",")):
        name, _, column_kind = (part.strip() for part in column.partition(":"))
        if not re.fullmatch(r"[A-Z]\w*", name) or name in columns:
            raise stanza.error(kind, f"column {name} needs a capitalised name of its own")
        if column_kind and column_kind not in KINDS:
            raise stanza.error(kind, f"{column_kind} is no column kind; use {', '.join(KINDS)}")
        columns[name] = column_kind or "value"
    return found[1], columns


def template(stanza: Stanza, key: str, columns: Columns, separator: str = " ") -> Template:
    try:
        parsed = list(Formatter().parse(stanza.text(key, separator)))
    except ValueError as error:
        raise stanza.error(key, f"{error}; write {{{{ and }}}} for a brace") from None
    for _, name, style, _ in parsed:
        if name is not None:
            loop = _LOOP.fullmatch(style or "")
            known(stanza, key, [name, *(loop.groups() if loop else ())], columns)
            if style not in _STYLES and not loop:
                raise stanza.error(key, f"no style {style}; use {', '.join(_STYLES[1:])}")
            if style in ("id", "type") and columns[name] not in ("position", "block", "id"):
                raise stanza.error(key, f"{name} is not a block, so it has no {style}")
    return tuple((literal, name or "", style or "") for literal, name, style, _ in parsed)


def known(
    stanza: Stanza, key: str, names: Iterable[str], columns: Collection[str]
) -> tuple[str, ...]:
    listed = tuple(names)
    for name in listed:
        if name not in columns:
            advice = did_you_mean(name, columns) or f"; there are {', '.join(columns) or 'none'}"
            raise stanza.error(key, f"{key} uses the unknown variable {name}{advice}")
    return listed


def locator(stanza: Stanza, key: str, words: tuple[str, ...], columns: Columns) -> Locator | None:
    on_key = words[:2] == ("key", "of")
    words = words[2:] if on_key else words
    if not words:
        return None
    known(stanza, key, (word for word in words if word[0].isupper()), columns)
    is_span = words[0] == "span" and [columns.get(word) for word in words[1:]] == ["number"] * 2
    if not (
        is_span or words[0] in ("pipeline", "lockfile") or columns.get(words[0]) in _ROOT_KINDS
    ):
        roots = "a block, a block type, pipeline or lockfile"
        raise stanza.error(key, f"a place starts at {roots}, and {words[0]} is none of them")
    return Locator(words[0], words[1:], on_key)


def default_locator(columns: Columns) -> Locator | None:
    """The first block among the columns, narrowed to its reference or arg if there is one."""
    first = {kind: name for name, kind in reversed(columns.items())}
    blocks = [name for name, kind in columns.items() if kind in _ROOT_KINDS[:3]]
    if not blocks:
        return Locator(first["type"]) if "type" in first else None
    if "index" in first:
        return Locator(blocks[0], ("inputs", first["index"]))
    return Locator(blocks[0], ("args", first["arg"]) if "arg" in first else ())


def remedy(stanza: Stanza, columns: Columns) -> Remedy | None:
    key = "fix" if "fix" in stanza else "guess"
    if key not in stanza:
        return None
    target, _, value = (part.strip() for part in stanza.text(key).partition("="))
    action, *words = target.split() or [""]
    at = locator(stanza, key, tuple(words), columns)
    if at is None or _ACTIONS.get(action) != bool(value):
        forms = (
            "quote PLACE, set PLACE = Variable, write PLACE = Variable or rename Code = Variable"
        )
        raise stanza.error(key, f"a {key} is one of {forms}")
    known(stanza, key, [value] if value else [], columns)
    return Remedy(action, at, value, safe=key == "fix")
