"""What Spade's YAML library makes of an unquoted scalar."""

import re

from spade_logic.support.text import quote

STANDARD_TAG = "tag:yaml.org,2002:"
"""What `!!` stands for."""
_WORDS = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL"), "null"),
    **dict.fromkeys(("true", "True", "TRUE", "false", "False", "FALSE"), "boolean"),
    **dict.fromkeys((".nan", ".NaN", ".NAN"), "number"),
    **{sign + word: "number" for sign in ("", "+", "-") for word in (".inf", ".Inf", ".INF")},
    "<<": "merge",
}
_NUMERIC = re.compile(
    r"(?!\._)[-+.0-9][-+.0-9_]*(?:[eE][-+0-9_]+|[xXoObB][0-9a-fA-F_]+)?"
).fullmatch
_TIMESTAMP = (
    r"(?a)(\d{4})-(\d\d?)-(\d\d?)"
    r"(?:[Tt](\d\d?):(\d\d?):(\d\d?)(?:[.,]\d+)?(?:Z|[-+]\d\d:\d\d)"
    r"| +(\d\d?):(\d\d?):(\d\d?)(?:[.,]\d+)?)?"
)
_BASE64 = r"(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?"


class Typed(str):
    """A scalar that is not plain text to YAML. It still equals the text that was written."""

    kind: str
    """null, boolean, number, octal, timestamp or merge."""


def resolve(text: str) -> str:
    kind = _WORDS.get(text)
    if kind is None:
        if text[4:5] == "-" and text[:4].isdigit() and _is_timestamp(text):
            kind = "timestamp"
        elif _NUMERIC(text) and (value := to_number(text)) is not None:
            digits = text.replace("_", "").lstrip("+-")
            padded = digits.startswith("0") and digits.isdigit()
            kind = "octal" if padded and abs(value) != float(digits) else "number"
        else:
            return text
    typed = Typed(text)
    typed.kind = kind
    return typed


def literal_kind(text: str, as_binary: bool = False) -> str:
    """What the text spells, whatever its quotes and its tag say."""
    if as_binary:
        return "base64" if re.fullmatch(_BASE64, re.sub(r"[\r\n]", "", text)) else "string"
    kind = kind_of(resolve(text))
    if kind not in ("number", "octal"):
        return kind
    value = to_number(text)
    return "float" if type(value) is not int else "integer" if value < 2**63 else "unsigned"


def to_number(text: str) -> int | float | None:
    """The finite number that Go reads: a leading zero means octal, where the digits allow it."""
    digits = text.replace("_", "")
    for base in 0, 8:
        try:
            whole = int(digits, base)
        except ValueError:
            continue
        if -(2**63) <= whole < 2**64:
            return whole
    try:
        value = float(digits)
    except ValueError:
        return None
    return value if abs(value) < float("inf") else None


def _is_timestamp(text: str) -> bool:
    found = re.fullmatch(_TIMESTAMP, text)
    if not found:
        return False
    from datetime import datetime

    year, month, day, hour, minute, second, *_ = *(int(p) for p in found.groups() if p), 0, 0, 0
    try:
        datetime(year, month, day, hour, minute, second)
    except ValueError:
        return False
    return True


def kind_of(value: object) -> str:
    if type(value) is str:
        return "string"
    if isinstance(value, Typed):
        return "string" if value.kind == "merge" else value.kind
    if isinstance(value, bool):  # From JSON.
        return "boolean"
    return "null" if value is None else "list" if isinstance(value, list) else "mapping"


def spelled(text: str) -> str:
    """YAML that reads back as this text, in flow or block style."""
    is_word = re.fullmatch(r"(?a)[A-Za-z_][\w.-]*", text) and text not in _WORDS
    return text if is_word else quote(text)
