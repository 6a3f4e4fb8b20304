"""The comment headers of a rule file: `# key: value` lines, then prose."""

import re
import textwrap
from collections.abc import Iterator
from functools import cached_property

from spade_logic.datalog.language.builder import Statement
from spade_logic.datalog.language.parser import parse
from spade_logic.support.errors import Place, RuleError
from spade_logic.support.nearest import did_you_mean

_WORDING = ("message", "alone", "at", "each")
_EXAMPLE = ("lockfile", "files", "sources", "manifests", "select", "ignore", "expect", "answers")
FIELDS = {
    "rule": ("group", "level", *_WORDING),
    "finding": ("level", *_WORDING),
    "hint": ("for", "when", "at", "each", "nearest", "fix", "guess"),
    "input": ("at", "from", "rows"),
    "public": (),
    "open": (),
    "relation": (),
    "bookkeeping": (),
    "fails": _EXAMPLE,
    "passes": _EXAMPLE,
    "shows": _EXAMPLE,
    "theorem": ("never", "counterexample", "blocks", "references", "types"),
}
_REPEATABLE = ("answers",)
# No ordinary comment starts with these, so they are fields even where no header is open.
_TELLING = ("level", "message", "when")
_FIELD = re.compile(r"#\s?([a-z]+):(?:\s+|$)(.*)")
_LABEL = re.compile(r"#\s?([A-Za-z]{3,})\s*:(?!//)")


class Header:
    def __init__(self, kind: str, place: Place) -> None:
        self.kind = kind
        self.place = place
        self.fields: dict[str, list[str]] = {}
        self.places: dict[str, Place] = {}
        self.prose_lines: list[str] = []

    def __contains__(self, key: str) -> bool:
        return key in self.fields

    def repeats(self, key: str) -> list[str]:
        """The names under which each use of a repeatable field is kept."""
        return [name for name in self.fields if name.partition(" ")[0] == key]

    def text(self, key: str, separator: str = " ") -> str:
        return separator.join(line.strip() for line in self.fields.get(key, ())).strip()

    def words(self, key: str) -> tuple[str, ...]:
        return tuple(self.text(key).replace(",", " ").split())

    def indented(self, key: str) -> str:
        """The lines below a field, as a document of their own."""
        return textwrap.dedent("".join(line + "\n" for line in self.fields.get(key, [""])[1:]))

    @property
    def prose(self) -> str:
        return "\n".join(self.prose_lines).strip()

    @cached_property
    def conditions(self) -> list[Statement]:
        """The field `when`, parsed. It is stored with the built-in rules, so it is parsed once."""
        place = self.places["when"]
        return parse("\n ".join(self.fields["when"]), place.path, place.line, place.column)

    def error(self, key: str, reason: str) -> RuleError:
        return RuleError(reason, self.places.get(key, self.place))


def read_headers(text: str, path: str) -> Iterator[Header]:
    """A header runs from its opening key to the next, or to the end of the comment."""
    headers: list[Header] = []
    header: Header | None = None
    field = ""
    for number, line in enumerate(text.split("\n"), 1):
        keyed = _FIELD.fullmatch(line.strip())
        comment = line.strip()[1:]
        if not line.lstrip().startswith("#"):
            header = None
        elif keyed and (keyed[1] in FIELDS or _is_field(keyed[1], header, field)):
            field = keyed[1]
            column = len(line.rstrip()) - len(keyed[2]) + 1
            place = Place(path, number, column, number, len(line) + 1)
            if field in FIELDS:
                header = Header(field, place)
                headers.append(header)
            header = _checked(header, field, place._replace(column=line.index(field) + 1))
            if field in _REPEATABLE:
                field = f"{field} {number}"
            header.fields[field], header.places[field] = [keyed[2]], place
        elif header and field and comment.startswith(("  ", "\t", " \t")):
            header.fields[field].append(comment)
        else:
            _refuse_misspelt_key(line, header, Place(path, number))
            field = ""
            if header:
                header.prose_lines.append(comment.removeprefix(" "))
    return iter(headers)


def _is_field(key: str, header: Header | None, current: str) -> bool:
    return key in _TELLING or (header is not None and (bool(current) or key in FIELDS[header.kind]))


def _refuse_misspelt_key(line: str, header: Header | None, place: Place) -> None:
    """A comment may start with a word and a colon, unless the word is a slip for a key."""
    label = _LABEL.match(line.strip())
    if label is None:
        return
    from rapidfuzz.distance import OSA

    word = label[1].lower()
    keys = (*FIELDS, *_TELLING, *(FIELDS[header.kind] if header else ()))
    # Another first letter makes another word, as in "lint" or "then", unless it only moved or fell.
    distances = [
        (OSA.distance(word, key), key)
        for key in keys
        if word[0] in key[:2] and OSA.distance(word, key) <= (2 if len(key) > 5 else 1)
    ]
    if distances:
        key = min(distances)[1]
        slip = f"no header key {label[1]}; did you mean {key}?"
        if key == label[1]:
            slip = f'write "# {key}: ", with one space, after the colon.'
        reason = f"{slip} If the line is a comment, start it with ##"
        raise RuleError(reason, place._replace(column=line.index(label[1]) + 1))


def _checked(header: Header | None, field: str, place: Place) -> Header:
    if header is None:
        raise RuleError(f"{field}: belongs under a header such as # rule: NAME", place)
    allowed = (header.kind, *FIELDS[header.kind])
    if field not in allowed:
        advice = did_you_mean(field, [*allowed, *FIELDS, *_TELLING])
        raise RuleError(f"a {header.kind} header has no field {field}{advice}", place)
    if field in header:
        raise RuleError(f"{field} is given twice", place)
    return header
