"""The facts that say whether two blocks' args or secrets are the same to Spade's cache."""

import re
from functools import lru_cache
from typing import Any

from spade_logic.datalog.language.values import Rows
from spade_logic.documents.scalars import kind_of, to_number
from spade_logic.facts import FactTable
from spade_logic.facts.loaded import LoadedPipeline
from spade_logic.support.errors import InputError, Place
from spade_logic.support.text import quote

CACHE_KEY_FACTS = fact = FactTable[LoadedPipeline]()
# From here on, Go writes a whole float with an exponent, and so not as it writes the integer.
_FIRST_WITH_EXPONENT = 1e6
_TIMESTAMP = r"(\d+)-(\d+)-(\d+)(?:\D+(\d+):(\d+):(\d+)(?:[.,](\d+))?(.*))?"


@fact
def canonical_arg(loaded: LoadedPipeline) -> Rows:
    try:
        return [
            (block, name, (_canonical_arg if isinstance(value, str) else _canonical)(value))
            for block, args in loaded.block_args()
            for name, value in args.items()
        ]
    except RecursionError:
        reason = "aliases nest an arg's value past the limit"
        raise InputError(reason, Place(loaded.pipeline.source.path)) from None


@lru_cache(maxsize=1024, typed=True)
def _canonical_arg(scalar: str) -> str:
    return scalar if type(scalar) is str and scalar[:2] != "!!" else _canonical(scalar)


def _canonical(value: Any) -> str:
    """A text that two values share exactly if Spade would write them as the same YAML."""
    if isinstance(value, list):
        return f"!!list [{', '.join(map(_canonical, value))}]"
    if isinstance(value, dict):
        entries = (f"{_canonical(key)}: {_canonical(item)}" for key, item in value.items())
        return f"!!mapping {{{', '.join(sorted(entries))}}}"
    kind = kind_of(value).replace("octal", "number")
    return f"!!{kind} {quote(value) if kind == 'string' else _scalar(kind, value)}"


def _scalar(kind: str, text: str) -> str:
    if kind == "number" and (number := to_number(text)) is not None:
        return str(number).removesuffix(".0") if abs(number) < _FIRST_WITH_EXPONENT else str(number)
    if kind == "timestamp" and (found := re.fullmatch(_TIMESTAMP, text)):
        *numbers, fraction, zone = found.groups("")
        clock = [int(each or 0) for each in numbers]
        return f"{clock} {fraction[:9].rstrip('0')} {zone.strip('Z+-0:') and zone}"
    return "" if kind == "null" else text.lower().lstrip("+")


@fact
def empty_args(loaded: LoadedPipeline) -> Rows:
    entries = loaded.pipeline.entries
    return [(block,) for at, block in loaded.names.at.items() if entries[at].get("args") == {}]


@fact
def secret_entry(loaded: LoadedPipeline) -> Rows:
    numbers: dict[str, int] = {}
    return [
        (loaded.names.at[at], name, numbers.setdefault(value, len(numbers) + 1))
        for at, name, value in loaded.pipeline.secrets
    ]
