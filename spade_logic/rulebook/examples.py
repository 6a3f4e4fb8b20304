"""Reads the headers that an audit tests: examples and theorems. Their goals stay text for now."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from spade_logic.rulebook.headers import Header
from spade_logic.support.errors import Place

EXAMPLE_KINDS = ("fails", "passes", "shows")
IMPLIED_START = "name: example\nblocks:\n"
"""What comes before an example that is only a list of blocks."""


class Answers(NamedTuple):
    """A goal, and every row that it has in an example."""

    goal: str
    rows: tuple[str, ...]
    place: Place


class Example(NamedTuple):
    rule: str
    """The rule above it; "" in a file that has none."""
    kind: str
    """fails, passes or shows."""
    title: str
    pipeline: str
    lockfile: str
    files: str
    sources: str
    """What `--inspect` is taken to have found."""
    manifests_given: bool
    select: tuple[str, ...]
    ignore: tuple[str, ...]
    expected: str | None
    """The report that it expects, if that is in its header rather than in a golden file."""
    answers: tuple[Answers, ...]
    place: Place

    @property
    def fails(self) -> bool:
        return self.kind == "fails"


def read_example(header: Header, rule: str) -> Example:
    if not rule and header.kind != "shows":
        raise header.error("", f"{header.kind}: belongs below a # rule: header; here, use shows:")
    pipeline = _pipeline(header, header.kind)
    lockfile, files = (_document(header, key) for key in ("lockfile", "files"))
    if not pipeline and not files:
        raise header.error("", "an example needs a pipeline on indented lines below its title")
    if header.text("manifests") not in ("", "given"):
        raise header.error("manifests", "write manifests: given, or leave the line out")
    return Example(
        rule,
        header.kind,
        header.fields[header.kind][0],
        pipeline,
        lockfile,
        files,
        _document(header, "sources"),
        header.text("manifests") == "given",
        header.words("select"),
        header.words("ignore"),
        _document(header, "expect") if "expect" in header else None,
        tuple(_answers(header, key) for key in header.fields if key.startswith("answers")),
        header.place,
    )


def _pipeline(header: Header, key: str) -> str:
    text = header.indented(key)
    return IMPLIED_START + text if text.startswith("- ") else text


def _document(header: Header, key: str) -> str:
    return header.indented(key) or header.text(key)


def _answers(header: Header, key: str) -> Answers:
    goal, *rows = (line.strip() for line in header.fields[key])
    if not goal:
        raise header.error(key, "write a goal after answers:, and its rows on indented lines")
    return Answers(goal, tuple(filter(None, rows)), header.places[key])


class Theorem(NamedTuple):
    name: str
    claim: str
    never: str
    """A goal that no pipeline meets. It is padded, so that errors have its place in the file."""
    counterexample: str
    """For a claim that is known to be false, a pipeline that meets the goal."""
    place: Place
    bounds: dict[str, Any]
    """The theorem's own `blocks`, `references` and `types`. They replace the audit's bounds."""


def read_theorems(headers: Iterable[Header]) -> list[Theorem]:
    theorems: dict[str, Theorem] = {}
    for header in headers:
        if header.kind == "theorem":
            theorem = _read_theorem(header)
            if earlier := theorems.get(theorem.name):
                reason = f"{theorem.name} is already a theorem, at {earlier.place}"
                raise header.error("theorem", reason)
            theorems[theorem.name] = theorem
    return list(theorems.values())


def _read_theorem(header: Header) -> Theorem:
    [name] = header.names("theorem")
    if not header.text("never"):
        raise header.error("", f"theorem {name} needs never:, with conditions that nothing meets")
    start = header.places["never"]
    never = "\n" * (start.line - 1) + " " * (start.column - 1) + "\n ".join(header.fields["never"])
    pipeline = _pipeline(header, "counterexample")
    if "counterexample" in header and not pipeline:
        raise header.error("counterexample", "write the pipeline on indented lines below")
    bounds: dict[str, Any] = {"types": header.words("types")} if header.words("types") else {}
    for key in filter(header.__contains__, ("blocks", "references")):
        if not re.fullmatch(r"[0-9]{1,4}", header.text(key)):
            raise header.error(key, f"{key}: takes the most that a search may try, such as 4")
        bounds[key] = int(header.text(key))
    return Theorem(name, " ".join(header.prose.split()), never, pipeline, header.place, bounds)
