"""Reads the comment headers of a rule file: `# key: value` lines, then prose."""

import re
import textwrap
from collections.abc import Collection, Iterable
from functools import cached_property
from string import Formatter

from spade_logic.datalog.language.builder import Statement
from spade_logic.datalog.language.parser import parse
from spade_logic.rulebook.definitions import KINDS, Columns, Locator, Template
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
# No ordinary comment starts with these, so they are fields even where no header is open.
_ALWAYS_FIELDS = ("level", "message", "when")
_FIELD = re.compile(r"#\s?([a-z]+):(?:\s+|$)(.*)")
_LABEL = re.compile(r"#\s?([A-Za-z]{3,})\s*:(?!//)")
_STYLES = ("", "q", "yaml", "id", "type", "source", "list", "words")
_LOOP = re.compile(r"loop\((\w+) (\w+)\)")
BLOCK_KINDS = ("position", "block", "id")


class Header:
    """One header. Its methods parse a field, and raise a RuleError at that field if it is wrong."""

    def __init__(self, kind: str, place: Place) -> None:
        self.kind = kind
        self.place = place
        self.fields: dict[str, list[str]] = {}
        self.places: dict[str, Place] = {}
        self.prose_lines: list[str] = []

    def __contains__(self, key: str) -> bool:
        return key in self.fields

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

    def names(self, key: str) -> tuple[str, ...]:
        """The names of rules, groups or theorems that a field gives."""
        names = (self.text(key),) if key == self.kind else self.words(key)
        if not all(re.fullmatch(r"[a-z][a-z0-9_-]*", name) for name in names):
            raise self.error(key, f"a {key}'s name is lower-case words joined by hyphens")
        return names

    def signature(self) -> tuple[str, Columns | None]:
        """The name of the declared relation, and its columns if they are written."""
        key = self.kind
        found = re.fullmatch(r"([a-z]\w*)\s*(?:\((.*)\))?", self.text(key), re.ASCII)
        if not found or (found[2] is None and key != "finding"):
            raise self.error(key, "declare a relation as name(Column: kind, ...)")
        if found[2] is None:
            return found[1], None
        columns: Columns = {}
        for column in filter(str.strip, found[2].split(",")):
            name, _, kind = (part.strip() for part in column.partition(":"))
            if not re.fullmatch(r"[A-Z]\w*", name) or name in columns:
                raise self.error(key, f"column {name} needs a capitalised name of its own")
            if kind and kind not in KINDS:
                raise self.error(key, f"{kind} is no column kind; use {', '.join(KINDS)}")
            columns[name] = kind or "value"
        return found[1], columns

    def template(self, key: str, columns: Columns, separator: str = " ") -> Template:
        try:
            parsed = list(Formatter().parse(self.text(key, separator)))
        except ValueError as error:
            raise self.error(key, f"{error}; write {{{{ and }}}} for a brace") from None
        for name, style in ((name, style) for _, name, style, _ in parsed if name is not None):
            loop = _LOOP.fullmatch(style or "")
            self.variables(key, columns, [name, *(loop.groups() if loop else ())])
            if style not in _STYLES and not loop:
                raise self.error(key, f"no style {style}; use {', '.join(_STYLES[1:])}")
            if style in ("id", "type") and columns[name] not in BLOCK_KINDS:
                raise self.error(key, f"{name} is not a block, so it has no {style}")
            if style == "source" and (columns[name] != "index" or "block" not in columns.values()):
                raise self.error(key, f"{name} is no index of a block, so it has no source")
        return tuple((literal, name or "", style or "") for literal, name, style, _ in parsed)

    def variables(
        self, key: str, known: Collection[str], names: Iterable[str] | None = None
    ) -> tuple[str, ...]:
        """These names, or else the field's words. Each must be a known variable."""
        names = self.words(key) if names is None else tuple(names)
        for name in names:
            if name not in known:
                advice = did_you_mean(name, known) or f"; there are {', '.join(known) or 'none'}"
                raise self.error(key, f"{key} uses the unknown variable {name}{advice}")
        return names

    def locator(self, columns: Columns, key: str = "at") -> Locator | None:
        """The place that `at` gives. In a `fix` or a `guess`, it lies between the action and =."""
        words = self.words(key) if key == "at" else self.text(key).partition("=")[0].split()[1:]
        on_key = [*words[:2]] == ["key", "of"]
        if not words[2 * on_key :]:
            return None
        root, *steps = words[2 * on_key :]
        self.variables(key, columns, (word for word in words if word[0].isupper()))
        is_span = root == "span" and [columns.get(word) for word in steps] == ["number"] * 2
        # Before a span, a column of text may say which of the two files it is in.
        names_a_file = steps[:1] == ["span"] and columns.get(root) == "text"
        is_file = root in ("pipeline", "lockfile") or names_a_file
        if not (is_span or is_file or columns.get(root) in (*BLOCK_KINDS, "type")):
            roots = "a block, a block type, pipeline or lockfile"
            raise self.error(key, f"a place starts at {roots}, and {root} is none of them")
        return Locator(root, tuple(steps), on_key)

    def error(self, key: str, reason: str) -> RuleError:
        return RuleError(reason, self.places.get(key, self.place))


def read_headers(text: str, path: str) -> list[Header]:
    """A file's headers. Each runs from its opening key to the next, or to the comment's end."""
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
            if field == "answers":  # It may be repeated, so each gets a key of its own.
                field = f"answers {number}"
            header.fields[field], header.places[field] = [keyed[2]], place
        elif header and field and comment.startswith(("  ", "\t", " \t")):
            header.fields[field].append(comment)
        else:
            _refuse_misspelt_key(line, header, Place(path, number))
            field = ""
            if header:
                header.prose_lines.append(comment.removeprefix(" "))
    return headers


def _is_field(key: str, header: Header | None, current: str) -> bool:
    """Whether `# key:` is a field and not prose. Right after another field, it always is."""
    return key in _ALWAYS_FIELDS or bool(header and (current or key in FIELDS[header.kind]))


def _refuse_misspelt_key(line: str, header: Header | None, place: Place) -> None:
    """A comment may start with a word and a colon, unless the word is a misspelt key."""
    label = _LABEL.match(line.strip())
    if label is None:
        return
    from rapidfuzz.distance import OSA

    word = label[1].lower()
    keys = (*FIELDS, *_ALWAYS_FIELDS, *(FIELDS[header.kind] if header else ()))
    # A word must start with the key's first or second letter, so "lint" and "then" are no typos.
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
        advice = did_you_mean(field, [*allowed, *FIELDS, *_ALWAYS_FIELDS])
        raise RuleError(f"a {header.kind} header has no field {field}{advice}", place)
    if field in header:
        raise RuleError(f"{field} is given twice", place)
    return header
