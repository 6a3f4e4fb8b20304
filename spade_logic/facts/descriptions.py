"""The choices and the default that an arg's description states."""

import re

from spade_logic.documents.manifest import Port
from spade_logic.documents.scalars import kind_of, resolve

_QUOTED = r"""(?:"[^"]*"|'[^']*'|`[^`]*`)"""
_VALUE = rf"(?:{_QUOTED}|[-+]?[\w]+(?:[-+./:=][\w]+)*)"
_REMARK = r"(?: \((?![^()]*\b(?:others?|etc|more|any)\b)[^()]*\))?"
_JOINT = r"(?:,? or |, ?| ?\| ?)"
_END = r"(?=[.;](?: |$)|\)|$|, default)"
_LEAD = r"\b(?:one of|either|(?:accepted|allowed|valid) values(?: are)?):? "
_LISTS = (
    rf"(?i){_LEAD}((?:{_VALUE}{_REMARK}{_JOINT})+{_VALUE}{_REMARK}){_END}",
    rf"(?:^|[.:] )((?:{_QUOTED}{_REMARK}{_JOINT})+{_QUOTED}{_REMARK}){_END}",
)
_OPEN_ENDS = frozenset(("etc", "other", "others", "more", "similar"))
_NOT_ONE_CHOICE = r"(?i)e\.g\.|example|such as|separated|list of|\beach is\b"
_WITH_UNIT = r"[-+]?[\d.]*\d(?= [a-z%°]+[.)])"
# A word must end its phrase, or "Defaults to the size of the source" would give "the".
_LAST_WORD = rf"{_VALUE}(?= \(|, |{_END})"
_DEFAULT = r"\b(?:default(?:s to| is|:| =)|(?<!\bthe )(?<!\bits )(?<!\ba )default)"
_DEFAULTS = (
    rf"(?i){_DEFAULT} ({_QUOTED}|{_WITH_UNIT}|{_LAST_WORD})",
    rf"(?i)(?:^|[-.,:;] |\b(?:of|or|either) )({_VALUE}) \((?:the )?default\)",
)
_NO_VALUE = frozenset(("empty", "blank", "unset"))


def choices(port: Port) -> list[str]:
    text = " ".join(port.description.split())
    for pattern in _LISTS:
        found = re.search(pattern, text)
        if found and not re.search(_NOT_ONE_CHOICE, text[: found.start(1)]):
            values = re.findall(rf"({_VALUE}){_REMARK}(?:{_JOINT}|$)", found[1])
            return [] if _OPEN_ENDS.intersection(values) else [_unquoted(v) for v in values]
    return []


def default(port: Port) -> tuple[str, str] | None:
    """The default's kind and text, if it has the arg's type. "Leave unset" gives null."""
    text = " ".join(port.description.split())
    for pattern in _DEFAULTS:
        for found in re.finditer(pattern, text):
            value = "" if found[1].lower() in _NO_VALUE else _unquoted(found[1])
            if port.type == "string" or port.type == kind_of(resolve(value)):
                return port.type, value.lower() if port.type == "boolean" else value
    return ("null", "null") if re.search(r"(?i)\bleave (it )?unset\b", text) else None


def _unquoted(value: str) -> str:
    return value[1:-1] if value[0] in "\"'`" else value
