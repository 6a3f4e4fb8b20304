"""Golden files: what each example of a rule file reports, kept beside it under its title."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from spade_logic.documents.source import Source
from spade_logic.rulebook.definitions import Example
from spade_logic.support.errors import InputError, Place
from spade_logic.support.files import exclusively, write_whole
from spade_logic.support.text import printable

UPDATE = "spade-logic audit --update"


class Entry(NamedTuple):
    lines: list[str]
    place: Place


def golden_path(rule_file: str) -> str:
    return rule_file.removesuffix(".dl") + ".golden"


def headings(examples: Iterable[Example]) -> dict[Example, str]:
    """For each example that does not state its own report. A repeated title is numbered."""
    uses = Counter[tuple[str, str]]()
    named = {}
    for example in examples:
        if example.expected is None and (example.rule or example.select):
            heading = printable(f"{example.kind}: {example.title}".strip())
            uses[example.place.path, heading] += 1
            use = uses[example.place.path, heading]
            named[example] = heading if use == 1 else f"{heading} ({use})"
    return named


def read_golden(path: str) -> list[tuple[str, Entry]] | None:
    """Each heading with the indented lines below it; None if there is no such file."""
    if not os.path.lexists(path):
        return None
    entries: list[tuple[str, Entry]] = []
    for number, line in enumerate(Source.read_regular(path).text.splitlines(), 1):
        if not line.strip() or line.startswith("#"):
            continue
        if line[0].isspace() and entries:
            entries[-1][1].lines.append(line.removeprefix("  "))
        else:
            entries.append((line.strip(), Entry([], Place(path, number))))
    return entries


def write_golden(rule_file: str, reports: Mapping[str, Sequence[str]]) -> bool:
    """Returns whether anything changed. A file that would have no entry is removed."""
    path = golden_path(rule_file)
    lines = [f"# What the examples in {os.path.basename(rule_file)} report. Written by: {UPDATE}"]
    for heading, report in reports.items():
        lines += ["", heading, *(f"  {line}" for line in report)]
    before = Source.read_regular(path).text.splitlines() if os.path.exists(path) else []
    if before == (lines if reports else []):
        return False
    try:
        with exclusively(path):
            if reports:
                write_whole(path, "".join(line + "\n" for line in lines).encode())
            else:
                os.remove(path)
    except OSError as error:
        raise InputError(f"cannot write the file: {error.strerror}", Place(path)) from None
    return True
