"""What a credential looks like in a file, after the slips that people make while writing one."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

MASK = "***"
Span = tuple[int, int]

SPADE_KEYS = ("id", "name", "version", "description", "blocks", "inputs", "outputs", "args")
"""One of these ends a section of secrets. Any other key may be an entry that slipped out of it."""

_CREDENTIAL_KEY = (
    r"[Ss]ecrets?(?![a-z])|(?i:(?<![a-z])secrets?(?![a-z])|(?:passwords?|passwd|credentials)$)"
)
# Patterns are compiled on use: few files need them.
_ENTRY_IN_TEXT = r"(?<![^\s;])([\w-]++)(?::\S|=\S|(?<=secrets):\s)"
_USER_AND_COLON = r"/[^\s/:]*:"
_PASSWORD = r"""(?x)
    (?: :\\?/\\?/ | // | :/ )                            # Even with the colon or a slash lost.
    [^\s/:?\#\[]*+ :
    (?! \d{1,5} (?: [/\\"'\]}\s] | ,\s | [?;]\w+= )    # A port.
      | (?<=/[A-Za-z]:) [/\\]                          # A drive.
      | \$\{ | \{\{ )                                  # A placeholder.
    ( (?: (?: (?!://)[^\s@] )++ | (?: (?![:,]\ )[^\r\n@/"'] )++ )  # It may hold a / or a space,
      (?: @[^\s@/"',]* )* )                                        # and even an @.
    (?<![\s"]) (?<![\s:]\[) @                          # Not the @ of a short code.
"""


@lru_cache(4096)
def is_sensitive(key: str) -> bool:
    return opens_secrets(key) or _names_a_credential(key)


@lru_cache(4096)
def opens_secrets(key: str) -> bool:
    """Whether the key is `secrets`, give or take its case, one slip or the space after it."""
    word = re.split(r"[\s:={]", key.lower(), maxsplit=1)[0]
    return _one_slip_from(word, "secrets") or (word[:1] == "s" and _one_slip_from(word, "secret"))


def _names_a_credential(key: str) -> bool:
    """As `client_secret` and `password` do."""
    lowered = key.lower()
    likely = "secret" in lowered or "passw" in lowered or "credentials" in lowered
    return likely and bool(re.search(_CREDENTIAL_KEY, key))


def _one_slip_from(word: str, meant: str) -> bool:
    """One letter wrong, added or dropped, or the right letters out of order."""
    if abs(len(word) - len(meant)) > 1:
        return False
    at = next((at for at, (a, b) in enumerate(zip(word, meant, strict=False)) if a != b), 6)
    rest, wanted = word[at:], meant[at:]
    edited = rest[1:] in (wanted, wanted[1:]) or rest == wanted[1:]
    return edited or sorted(word) == sorted(meant)


def is_entry_name(key: str, has_value: bool) -> bool:
    """Any other key among secrets may be a value that lost its space or its quotes: {db:VALUE}."""
    return has_value and bool(re.fullmatch(r"[\w./-]+", key))


TELLTALES = ("ecret", "ECRET", "assw", "ASSW")
"""A file with none of these has no text that `holds_an_entry`."""


def holds_an_entry(text: str) -> bool:
    """A lost space, a stray quote or a wrong indentation turns `password: VALUE` into text."""
    likely = any(word in text for word in TELLTALES)
    return likely and any(map(_names_a_credential, re.findall(_ENTRY_IN_TEXT, text)))


def passwords(text: str) -> Iterable[re.Match[str]]:
    """Each scheme://user:password@, with the password as group 1."""
    return re.finditer(_PASSWORD, text) if re.search(_USER_AND_COLON, text) else ()


def without_passwords(text: str) -> str:
    for found in reversed(list(passwords(text))):
        text = text[: found.start(1)] + MASK + text[found.end(1) :]
    return text


def may_hold_any(text: str) -> bool:
    """For text that is not YAML, where there is no telling how far a credential reaches."""
    return any(passwords(text)) or any(map(is_sensitive, re.findall(r"[\w-]+", text)))


def suspect_spans(text: str, start: int = 0) -> list[Span]:
    """For text that does not parse: all that follows a key for secrets, up to one of Spade's."""
    words = set(re.findall(r"[\w-]{5,}", text[start:]))
    keys = "|".join(filter(is_sensitive, words))
    if not keys:
        return []
    opening = rf"""(?:^|[{{,])[-# \t"']*+(?:{keys})(?![\w-])|(?<![\w-])(?:{keys})(?=["' \t]*[:=])"""
    spans = list(_sections(text, start, opening))
    if any("*" in text[slice(*span)] for span in spans):
        # An alias may lead to any anchor.
        return list(_sections(text, start, opening + r"|(?<![^\s\[{,])&[\w-]+"))
    return spans


def _sections(text: str, start: int, opening: str) -> Iterator[Span]:
    text = text.replace("\r", "\n")
    openings = re.compile(opening, re.M)
    spade_key = re.compile(rf"""\n([- \t{{]*+)["']?(?:{"|".join(SPADE_KEYS)})["']? *:""")
    to_first_entry = re.compile(r"""["']? *: *\n\s*+(?!-)""")
    while found := openings.search(text, start):
        line = text[text.rfind("\n", 0, found.end()) + 1 : found.end()]
        indent = len(line) - len(line.lstrip("- \t{"))
        # What comes right below a key with no value is an entry, even if it is called `name`.
        gap = to_first_entry.match(text, found.end())
        keys = spade_key.finditer(text, (gap or found).end())
        ends = (key.start() for key in keys if len(key[1]) <= indent)
        start = next(ends, len(text))
        yield found.end() + text.startswith(":", found.end()), start


def is_suspect(text: str, offset: int) -> bool:
    return any(start <= offset < end for start, end in suspect_spans(text))
