"""Fixes as a unified diff."""

import re
from difflib import unified_diff

from spade_logic.documents.source import Source
from spade_logic.reports.snippets import without_secrets
from spade_logic.support.text import printable


def diff(before: Source, after: Source, for_terminal: bool) -> str:
    old, new = (without_secrets(source).text for source in (before, after))
    # Starred-out lines would not match the file, so a patch goes without context around them.
    context = 3 if old == before.text else 0
    lines = unified_diff(_lines(old), _lines(new), before.path, before.path, n=context)
    text = "".join(
        each if each[-1] == "\n" else each + "\n\\ No newline at end of file\n" for each in lines
    )
    if for_terminal:
        return "".join(printable(line.expandtabs()) + "\n" for line in text.splitlines())
    return text


def _lines(text: str) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", text)
