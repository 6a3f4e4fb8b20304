"""The comment headers of a rule file: `# key: value` lines, then prose."""

import re
import textwrap
from collections.abc import Iterator

from spade_logic.support.errors import Place, RuleError
from spade_logic.support.nearest import did_you_mean

_WORDING = ("message", "alone", "at", "each")
_EXAMPLE = ("lockfile", "files", "manifests")
FIELDS = {
    "rule": ("group", "level", *_WORDING),
    "finding": _WORDING,
    "hint": ("for", "when", "at", "each", "nearest", "fix", "guess"),
    "input": ("at", "from"),
    "public": (),
    "relation": (),
    "bookkeeping": (),
    "fails": _EXAMPLE,
    "passes": _EXAMPLE,
}
_FIELD = re.compile(r"#\s?([a-z]+):(?:\s+|$)(.*)")


class Stanza:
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

    def error(self, key: str, reason: str) -> RuleError:
        return RuleError(reason, self.places.get(key, self.place))


def read_stanzas(text: str, path: str) -> Iterator[Stanza]:
    """A stanza runs from its opening key to the next, or to the end of the comment."""
    stanzas: list[Stanza] = []
    stanza: Stanza | None = None
    field = ""
    for number, line in enumerate(text.split("\n"), 1):
        keyed = _FIELD.fullmatch(line.strip())
        comment = line.strip()[1:]
        if not line.lstrip().startswith("#"):
            stanza = None
        elif keyed and (keyed[1] in FIELDS or _is_field(keyed[1], stanza, field)):
            field = keyed[1]
            column = len(line.rstrip()) - len(keyed[2]) + 1
            place = Place(path, number, column, number, len(line) + 1)
            if field in FIELDS:
                stanza = Stanza(field, place)
                stanzas.append(stanza)
            stanza = _checked(stanza, field, place._replace(column=line.index(field) + 1))
            stanza.fields[field], stanza.places[field] = [keyed[2]], place
        elif stanza and field and comment.startswith(("  ", "\t", " \t")):
            stanza.fields[field].append(comment)
        elif stanza:
            field = ""
            stanza.prose_lines.append(comment.removeprefix(" "))
    return iter(stanzas)


def _is_field(key: str, stanza: Stanza | None, current: str) -> bool:
    # A header whose first key is misspelt must not pass for an ordinary comment.
    return bool(stanza and current) or key in ("level", "message", "when")


def _checked(stanza: Stanza | None, field: str, place: Place) -> Stanza:
    if stanza is None:
        raise RuleError(f"{field}: belongs under a header such as # rule: NAME", place)
    allowed = (stanza.kind, *FIELDS[stanza.kind])
    if field not in allowed:
        advice = did_you_mean(field, [*allowed, *FIELDS])
        raise RuleError(f"a {stanza.kind} header has no field {field}{advice}", place)
    if field in stanza:
        raise RuleError(f"{field} is given twice", place)
    return stanza
