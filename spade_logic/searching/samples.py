"""Values that pass, and values that just fail, the tests that mention them."""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise, product

from spade_logic.datalog.language.text_functions import regex
from spade_logic.datalog.language.values import Value, number
from spade_logic.searching.mentions import Mention

_ORDERS = ("<", "<=", ">", ">=")
_GLOB_PART = re.compile(r"\[!.[^]]*]|\[(.)[^]]*]|[*?]", re.DOTALL)
_MOST_COMBINED = 64


def samples(mentions: Collection[Mention]) -> set[Value]:
    found = {each for mention in mentions for each in _near(mention)}
    limits = sorted(
        {m.value for m in mentions if m.operator in _ORDERS and not isinstance(m.value, str)}
    )
    found |= {number((low + high) / 2) for low, high in pairwise(limits) if high - low <= 1}
    affixes = [
        ["", *sorted({str(m.value) for m in mentions if m.operator == operator})]
        for operator in ("starts_with", "contains", "ends_with")
    ]
    combined = [f"{start}x{part}{end}" for start, part, end in product(*affixes)]
    return found | set(combined if 1 < len(combined) <= _MOST_COMBINED else ())


def _near(mention: Mention) -> Iterator[Value]:
    value, operator = mention[:2]
    if not isinstance(value, str):
        yield from (value - 1, value, value + 1) if operator in _ORDERS else [value]
    elif operator == "matches":
        yield _GLOB_PART.sub(lambda part: part[1] or "x", value)
    elif operator == "regex":
        # Enough for a pattern that is plain text, or a choice among plain texts.
        parts = re.sub(r"\(\?\w*[:)]|(?<!\\)[()^$]|\.[*+]|\\(?=\W)", "", value).split("|")
        yield from (part for part in parts if regex(part, value))
    else:
        yield from (value, value + "x") if operator in (*_ORDERS, "starts_with") else [value]
