"""Writing to the terminal."""

import os
import sys

from spade_logic.support.errors import InputError, SpadeLogicError, with_urls_masked
from spade_logic.support.text import printable


def note(text: str) -> None:
    sys.stdout.flush()  # Keeps the order where both streams go to one place.
    print(printable(text), file=sys.stderr)


def wants_colour() -> bool:
    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return sys.stderr.isatty() and not plain


def report_error(error: SpadeLogicError) -> None:
    """The message and, for a fault in a rule, a query or a setting, its line with a caret."""
    note(f"Error: {error}")
    for line in getattr(error, "__notes__", ()):
        note(f"  {with_urls_masked(line)}")
    if error.place is None or isinstance(error, InputError):
        return
    from spade_logic.documents.source import Source
    from spade_logic.reports.full import underlined

    path = error.place.path
    try:
        source = Source.of_text(path, error.text) if error.text else Source.read_regular(path)
    except InputError:
        return
    if error.place.line <= len(source.line_starts):
        # In a rule or a query, Token == X is no credential.
        line_at = source.starred_line if path.endswith(".toml") else source.line
        for line in underlined(line_at(error.place.line), error.place):
            note(f"  {line}")


def write_data(text: str) -> None:
    """Write text as it is, except that control characters are escaped on a terminal."""
    if sys.stdout.isatty():
        text = "\n".join(
            printable(line.removesuffix("\r").expandtabs()) for line in text.split("\n")
        )
    sys.stdout.write(text)


def write_lines(text: str) -> None:
    print("\n".join(map(printable, text.split("\n"))))
