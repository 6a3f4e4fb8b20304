"""Short codes, by grammar/short_code.lark."""

import functools
import re
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from spade_logic.support.resources import grammar, prebuilt

if TYPE_CHECKING:
    import lark

GRAMMAR = "short_code.lark"


@functools.cache
def _parser() -> "lark.Lark":
    import lark

    return lark.Lark(grammar(GRAMMAR), parser="lalr")


def terminal() -> bytes:
    """The grammar's one terminal, as a regular expression."""
    return _parser().get_terminal("SHORT_CODE").pattern.to_regexp().encode()


@functools.cache
def recogniser() -> Callable[[str], object]:
    """The terminal, compiled: good codes pass without importing lark."""
    pattern = prebuilt(GRAMMAR)
    if pattern is None:
        from spade_logic.support.cache import cached

        pattern = cached(GRAMMAR, grammar(GRAMMAR), terminal)
    return re.compile(pattern.decode()).fullmatch


def offending_character(code: str) -> str:
    """The first character at which the parser refuses the code; empty if it ends too soon."""
    import lark

    try:
        _parser().parse(code)
    except lark.UnexpectedInput as error:
        # The terminal is refused whole when its first letter is wrong.
        at = (error.pos_in_stream or 0) + (0 if error.pos_in_stream else 1)
        return code[at : at + 1]
    return ""


def respell(codes: Iterable[str], taken: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each malformed code with a valid spelling that no other code has."""
    import unicodedata

    accepts, used = recogniser(), set(taken)
    tries: dict[str, int] = {}
    for code in codes:
        letters = unicodedata.normalize("NFKD", code[1:])
        kept = (each for each in letters if not unicodedata.combining(each))
        name = "".join(each if accepts("@a" + each) else "_" for each in kept) or "block"
        spelling = stem = "@" + name if accepts("@" + name) else "@_" + name
        while spelling in used:
            tries[stem] = tries.get(stem, 1) + 1
            spelling = f"{stem}_{tries[stem]}"
        used.add(spelling)
        yield code, spelling
