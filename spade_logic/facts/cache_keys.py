"""The facts that say whether two blocks' args or secrets are the same to Spade's cache."""

import re
from typing import TYPE_CHECKING, Any

from spade_logic.datalog.language.values import Rows
from spade_logic.documents.scalars import kind_of, to_number
from spade_logic.facts.table import FactTable
from spade_logic.support.errors import InputError, Place

if TYPE_CHECKING:
    from spade_logic.facts.pipelines import Bound

CACHE_KEY_FACTS = fact = FactTable["Bound"]()
# From here on, Go writes a whole float with an exponent, and so not as it writes the integer.
_FIRST_WITH_EXPONENT = 1e6
_TIMESTAMP = r"(\d+)-(\d+)-(\d+)(?:\D+(\d+):(\d+):(\d+)(?:[.,](\d+))?(.*))?"


@fact
def canonical_arg(bound: "Bound") -> Rows:
    pipeline = bound.pipeline
    try:
        return [
            (block, name, _canonical(value))
            for position, block in bound.names.at.items()
            for name, value in pipeline.args[position].items()
        ]
    except RecursionError:
        reason = "aliases nest an arg's value past the limit"
        raise InputError(reason, Place(pipeline.source.path)) from None


def _canonical(value: Any) -> str:
    """Equal for two values just if Spade writes them as the same YAML."""
    if type(value) is str and value[:2] != "!!":
        return value
    kind = kind_of(value).replace("octal", "number")
    if kind == "list":
        text = str([*map(_canonical, value)])
    elif kind == "mapping":
        text = str(dict(sorted((_canonical(key), _canonical(value[key])) for key in value)))
    else:
        text = _scalar(kind, value)
    return f"!!{kind} {text}"


def _scalar(kind: str, text: str) -> str:
    if kind == "number" and (number := to_number(text)) is not None:
        return str(number).removesuffix(".0") if abs(number) < _FIRST_WITH_EXPONENT else str(number)
    if kind == "timestamp" and (found := re.fullmatch(_TIMESTAMP, text)):
        *numbers, fraction, zone = found.groups("")
        clock = [int(each or 0) for each in numbers]
        return f"{clock} {fraction[:9].rstrip('0')} {zone.strip('Z+-0:') and zone}"
    return "" if kind == "null" else text if kind == "string" else text.lower().lstrip("+")


@fact
def empty_args(bound: "Bound") -> Rows:
    entries = bound.pipeline.entries
    return [(block,) for at, block in bound.names.at.items() if entries[at].get("args") == {}]


@fact
def secret_entry(bound: "Bound") -> Rows:
    numbers: dict[str, int] = {}
    return [
        (bound.names.at[at], name, numbers.setdefault(value, len(numbers) + 1))
        for at, name, value in bound.pipeline.secrets
    ]
