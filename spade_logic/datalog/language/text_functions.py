"""Tests and functions on text. `values` lists them for the engines."""

from spade_logic.datalog.language.patterns import compiled
from spade_logic.support.errors import LimitError

# A recursion could make a text grow for ever, so its limit is far lower.
LONGEST_JOINED_TEXT = 100_000_000
LONGEST_IN_A_RECURSION = 10_000


def matches(text: str, pattern: str) -> bool:
    from fnmatch import fnmatchcase

    return fnmatchcase(text, pattern)


def regex(text: str, pattern: str) -> bool:
    return compiled(pattern).occurs_in(text)


def length(text: object, _: object) -> int | None:
    return len(text) if isinstance(text, str) else None


def lower(text: object, _: object) -> str | None:
    return text.lower() if isinstance(text, str) else None


def concat(left: object, right: object, limit: int = LONGEST_JOINED_TEXT) -> str | None:
    """A number joins as its digits."""
    if left is None or right is None:
        return None
    joined = f"{left}{right}"
    if len(joined) > limit:
        raise LimitError(f"a text grew past the limit of {limit:,} characters")
    return joined


def concat_in_a_recursion(left: object, right: object) -> str | None:
    return concat(left, right, LONGEST_IN_A_RECURSION)


def crs_name(text: object, _: object) -> str | None:
    from spade_logic.support.crs import identify

    return identify(text)[0] if isinstance(text, str) else None


def crs_unit(text: object, _: object) -> str | None:
    from spade_logic.support.crs import identify

    return identify(text)[1] if isinstance(text, str) else None


def sql_names(text: object, role: object) -> str | None:
    """The names that have this role in a piece of SQL, one on each line."""
    if not isinstance(text, str):
        return None
    from spade_logic.datalog.language.sql import names_by_role

    return "\n".join(names_by_role(text).get(str(role), ())) or None


def before(text: object, separator: object) -> str | None:
    """The text up to the first separator, or all of it."""
    if isinstance(text, str) and isinstance(separator, str) and separator:
        return text.partition(separator)[0]
    return None


def onward(text: object, offset: object) -> str | None:
    if isinstance(text, str) and isinstance(offset, int) and offset <= len(text):
        return text[offset:]
    return None
