"""Regular expressions in RE2's syntax, with a time limit on each search.

The `regex` package can stop a search after a time, but is slow to import. So a search that is sure
to be short goes to Python's own `re`.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, lru_cache
from math import comb
from typing import Any

from spade_logic.support.errors import LimitError, RuleError
from spade_logic.support.text import quote

SECONDS_FOR_A_SEARCH = 2
_MOST_UNTIMED_STEPS = 10**8
_TOKEN = r"""(?sx)
    \\Q.*?(?:\\E|\Z) | \\[pPx]\{[^}]*\} | \\.
  | \[\^?\]? (?:\[:\^?\w+:\] | \\. | [^]])*+ \]       # A class.
  | \(\?[a-zA-Z-]* | (?:[*+?]|\{\d+,?\d*\})[?+]? | .
"""


class Pattern:
    def __init__(self, written: str) -> None:
        self._written = written
        tokens = re.findall(_TOKEN, written)
        has_lines = any(re.match(r"\(\?\w*m", each) for each in tokens)
        parts = [r"\Z" if each == "$" and not has_lines else _respelt(each) for each in tokens]
        self._text = "".join(parts)
        self._longest_untimed = _longest_untimed(tokens)
        self._untimed: Callable[[str], object] | None = None
        # `re` has no POSIX classes, and warns about some other doubled signs in a class.
        if not any(re.match(r"(?s)\[.*(\[|--|&&|\|\||~~)", each) for each in tokens):
            # Before Python 3.12.8, a capture in a possessive repeat can crash it.
            uncaptured = "".join("(?:" if each == "(" else each for each in parts)
            with suppress(re.error, OverflowError, RecursionError):
                self._untimed = re.compile(uncaptured).search
        if not self._untimed:
            self._timed  # noqa: B018 (compiling it reports a bad pattern)

    def occurs_in(self, text: str) -> bool:
        if self._untimed and len(text) <= self._longest_untimed:
            return self._untimed(text) is not None
        try:
            return self._timed(text, timeout=SECONDS_FOR_A_SEARCH) is not None
        except TimeoutError:
            raise LimitError(
                f"the regular expression {quote(self._written)} ran past the limit of "
                f"{SECONDS_FOR_A_SEARCH} s on a text of {len(text):,} characters; "
                "avoid repeats that can match the same text, as in (a|aa)+"
            ) from None

    @cached_property
    def _timed(self) -> Any:
        import regex

        try:
            return regex.compile(self._text).search
        except (regex.error, RecursionError) as error:
            reason = getattr(error, "msg", "it is nested too deeply")
            raise RuleError(f"bad regular expression {quote(self._written)}: {reason}") from None


compiled = lru_cache(maxsize=1024)(Pattern)


def _respelt(token: str) -> str:
    """A token of RE2, written so that it means the same to Python."""
    if token.startswith(r"\Q"):
        return re.escape(token[2:].removesuffix(r"\E"))
    token = re.sub(r"\\x\{(\w+)\}", lambda code: rf"\U{code[1]:0>8}", token)
    if re.search(r"\\[dwsbDWSB]", token) and not re.search(r"\\[pP]", token):
        return f"(?a:{token})"  # These classes hold only ASCII.
    return {r"\z": r"\Z", "{": r"\{"}.get(token, token)


def _longest_untimed(tokens: list[str]) -> int:
    """The longest text on which even full backtracking is quick, or -1 if there is none.

    Each repeat may end anywhere, and each choice doubles the ways. A possessive repeat, as in
    `a++` or `(a,)++`, never tries another way. A group with any other repeat has no such bound.
    """
    repeats, choices = 2, tokens.count("|")
    for before, token in zip(["", *tokens], tokens, strict=False):
        if token[0] == "?":
            choices += 1
        elif token[0] in "*+" or (token[0] == "{" and token != "{"):
            is_possessive = token[1:] == "+"
            if before == ")" and not is_possessive:
                return -1
            repeats += before == ")" or not (is_possessive or token[1:-1].isdigit())
    length = 1
    while comb(length + repeats, repeats) << choices <= _MOST_UNTIMED_STEPS:
        length *= 2
    return length // 2 or -1
