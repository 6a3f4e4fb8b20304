"""An example's header: its pipeline, and what it says about it."""

from spade_logic.rulebook.definitions import Answers, Example
from spade_logic.rulebook.headers import Header

EXAMPLE_KINDS = ("fails", "passes", "shows")
IMPLIED_START = "name: example\nblocks:\n"
"""What comes before an example that is only a list of blocks."""


def read_example(header: Header, rule: str) -> Example:
    if not rule and header.kind != "shows":
        raise header.error("", f"{header.kind}: belongs below a # rule: header; here, use shows:")
    pipeline = header.indented(header.kind)
    lockfile, files = (_document(header, key) for key in ("lockfile", "files"))
    if not pipeline and not files:
        raise header.error("", "an example needs a pipeline on indented lines below its title")
    if header.text("manifests") not in ("", "given"):
        raise header.error("manifests", "write manifests: given, or leave the line out")
    return Example(
        rule,
        header.kind,
        header.fields[header.kind][0],
        IMPLIED_START + pipeline if pipeline.startswith("- ") else pipeline,
        lockfile,
        files,
        _document(header, "sources"),
        header.text("manifests") == "given",
        header.words("select"),
        header.words("ignore"),
        _document(header, "expect") if "expect" in header else None,
        tuple(_answers(header, key) for key in header.repeats("answers")),
        header.place,
    )


def _document(header: Header, key: str) -> str:
    return header.indented(key) or header.text(key)


def _answers(header: Header, key: str) -> Answers:
    goal, *rows = (line.strip() for line in header.fields[key])
    if not goal:
        raise header.error(key, "write a goal after answers:, and its rows on indented lines")
    return Answers(goal, tuple(filter(None, rows)), header.places[key])
