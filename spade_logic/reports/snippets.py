"""A source line with a stretch of it underlined."""

from spade_logic.support.errors import Place
from spade_logic.support.text import printable, width

_CONTEXT = 60
_LONGEST_UNDERLINE = 80


def underlined(line: str, place: Place) -> tuple[str, str]:
    """The line as it is safe to print, and the carets to print below it."""
    start = place.column - 1
    end = place.end_column - 1 if place.end_line == place.line else len(line)
    end = min(max(end, start + 1), start + _LONGEST_UNDERLINE)
    before = line[:start] if start <= 2 * _CONTEXT else "..." + line[start - _CONTEXT : start]
    after = line[end : end + _CONTEXT] + ("..." if len(line) > end + _CONTEXT else "")
    before, marked, after = (
        printable(part.replace("\t", "    ")) for part in (before, line[start:end], after)
    )
    return before + marked + after, " " * width(before) + "^" * max(1, width(marked))
