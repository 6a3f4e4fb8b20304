"""Finding the credentials in a text: a whole file, one value or a message.

The search reads characters, not YAML. So it also works in comments, in a connection string or JSON
inside a value, and in a file that does not parse. Patterns are compiled only on use.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from spade_logic.support.text import spliced

MASK = "***"

# A span's `share` says how much of a YAML value it is: none (a comment, or the name of a stored
# secret), a part, or the whole value.
NONE, PART, WHOLE = range(3)


class Span(NamedTuple):
    start: int
    end: int
    share: int = PART


_KEY_FRAGMENTS = (
    *("sec", "ets", "ret", "cet"),  # One of these survives any one typo in `secrets`.
    *("pass", "pw", "token", "key", "cred", "sig", "auth", "cookie", "jwt", "sas"),
)
"""Every key of a credential contains one of these. Searching for them first saves time."""

# These are matched against a key's words, in lower case, with one space before each.
_CREDENTIAL = r"""(?x)
    \ secrets?\b | passw(or)?ds?\b | pass(phrase|code)
  | ( secret | pwd | \ pw | ^\ pass | (db|ftp|pg|smtp|user|admin|proxy|ssh)\ ?pass
    | (?<!page\ )(?<!null\ )token | (api|access|auth)\ tokens
    | credentials? | \ auth(orization)? | cookie | \ jwt | \ sas
    | (api|access|account|app|auth|census|client|encryption|hmac|licen[cs]e|master|private
       |secret|service|shared|signing|ssh|storage|subscription)\ ?keys?
    ) (\ (value|b|base|prod|dev|test|old|new))?$
"""
_ABOUT_A_CREDENTIAL = r"""(?x)
    ^\ (is|has)\b
  | \ (names?|file|path|dir|env|var|ref|arn|type|length|columns?|field|version|region|policy)$
"""
_IN_A_QUERY = r" (sig|signature|(rl)?key)$"

_URL_PASSWORD = r"""(?x)
    (?: :\\?/\\?/ | // | :/ )                            # Even with the colon or a slash lost.
    [^\s/:?\#\[]*+ :
    (?! \d{1,5} (?: [/\\"'\]}\s] | ,\s | [?;]\w+= )    # A port.
      | (?<=/[A-Za-z]:) [/\\]                          # A drive.
      | \$\{ | \{\{ )                                  # A placeholder.
    ( (?: (?: (?!://)[^\s@] )++ | (?: (?![:,]\ )[^\r\n@/"'] )++ )  # It may hold a / or a space,
      (?: @[^\s@/"',]* )* )                                        # and even an @.
    (?<![\s"]) (?<![\s:]\[) @                          # Not the @ of a short code.
"""
# Credentials that are known by their shape. A pattern is tried only if the text contains its key.
_SHAPES = {
    "privatekey": r"(?<!END )PRIVATE KEY-----\s*((?:[\w\s+/=\\:,]|-(?!-))+)",
    "bearer": r"Bearer (?=[\w.~+/-]*[\dA-Z])([\w.~+/=-]{6,})",
    "oci": r"OCI:\w+/([^\s@\"']+)",
    "odbc": r"ODBC:\w+/([^\s@\"']+)@",
    "tcp": r"\w:([^\s@:\"']++)@tcp\(",  # Go's address of a MySQL server.
    "curl": r" (?:-u|--user) [\"']?[^\s:\"']++:(?!\$)([^\s\"']+)",
    "http": r"https?://(?=[a-zA-Z_-]*\d)([\w-]{20,}+)(?::[\w-]*+)?@",  # A token as the user.
    "password": r"(?i)<password>([^<]+)</",
    "%d": r"(?i)(?:%3F|%26|-|_)(?:token|sig|signature|password|key)%3D((?:(?!%26)[\w%.~+-])+)",
    "value": r"(?:PASSWORD|TOKEN|SECRET|API_KEY)[\"']?,?\s++[\"']?value[\"']?: *+[\"']?"
    r"(?![${])([^\s\"',}]+)",  # As in {name: DB_PASSWORD, value: X}.
    "oracle": r"oracle:\w+:\w+/([^\s@\"']+)",
    "eyj": r"(eyJ(?<![\w-]eyJ)[\w-]{8,}+\.eyJ[\w-]++\.[\w-]+)",  # A JSON Web Token.
    "gh": r"(gh[pousr]_\w{30,})",
    "githubpat": r"(github_pat_\w{30,})",
    "xox": r"(xox[abprs]-[\w-]{20,})",
    "slack": r"hooks\.slack\.com/services/([\w/]+)",
}
_NOT_LETTERS = re.sub(rb"[A-Za-z%\n]", b"", bytes(range(256)))

_SPADE_KEY = r"""["']?(?:id|name|version|description|blocks|inputs|outputs|args|<<)["']? *:"""
_ENTRY_NAME = r"""(?:\\?"[\w./-]+\\?"[ ]*:|'?[\w./-]+'?[ ]*:(?!\S))"""
_FIRST_BLOCK = r"""blocks["']?: *+(?:\[|&\S+)?(?:[ \t{-]*+(?:#.*+)?\n)*+(.{0,80})"""
_STORED_SECRET = r"""(?<!\bid)(?<!\bname)(?<!")"?: +\Z"""
_STANDARD_TAG = r"!!(?:str|int|float|bool|null|timestamp|binary)[ ]+"
_DIRECTIVE = r"\#[ \t]*spade-logic:"
_AFTER_KEY = r"""[\w-]{0,80}+(?=\\*["']?[ \t]*[:=]|["\]]?[ \t]*\n|[ \t]+\S)"""
_SEPARATOR = (
    r"""\\*["']?(?:[ \t]*\n(?= *: ))?[ \t]*([:=])=?|["\]]?(?=[ \t]*\n\s*+[\w./-]+ ?[:=])|( )"""
)
_QUOTED = r"""(?x)
    (?: ''([^\s',;}\]].{0,400}?)'' | '((?:''|\\'(?=\w)|[^'\n])*+)' | "((?:\\.|[^"\\\n])*+)"
      | (?P<escaped>\\+")(.{0,1000}?)(?<!\\)(?P=escaped) | (?<==)\{((?:\}\}|[^{}\n])*+)\} ) (?!\w)
"""
_NO_CREDENTIAL = r"(?i)(true|false|yes|no|on|off|null|none|~|\d|\$\{\w+\}|\{\{.*\}\}|\*\*\*|),?"

# Where an unquoted value ends, in each kind of text. In doubt it goes on, since a password may
# hold a comma, a space or a brace.
_END_IN_BLOCK = rf"{_DIRECTIVE}|,\s*+{_ENTRY_NAME}"
_END_IN_FLOW = rf"""{_END_IN_BLOCK}|(?:[]}}]|\\?["'])[]}} ]{{0,40}}+(?:$|[,;]\s|,["{{]|(?<= )\#)"""
_NEXT_SETTING = r"""(?<!=)(?:[ ;&,]|\\n){1,9}+(?:[\w.-]+ ?=|--?\w|["']?$)|;[\w ]+="""
_END_IN_SETTINGS = f"{_END_IN_FLOW}|{_NEXT_SETTING}"
_END_OF_WORD = rf"""{_END_IN_FLOW}|[\s&"']|\\["n]"""

# What stays readable under `secrets`: the names of entries, the layout, and suppressions.
_LAYOUT = rf"""(?x)
    \A \s* [{{\[] | ,?\n | (?<![ \t]) [ \t]++ (?=\#) | {_DIRECTIVE} .* | (?<!\S) \#
  | (?: (?<=[\n{{#]) | , ) [ \t]*+ (?:-[ ]+)? {_ENTRY_NAME} [ \t]*
  | (?: \A | (?<=\n) ) [ \t]*+ (?:-[ ])? | (?<=["']) ,[ ]? (?=\\?["']) | {_STANDARD_TAG}
"""


def masked(text: str) -> str:
    """The text with *** in place of each credential that can be recognised in it alone."""
    return spliced(text, ((start, end, MASK) for start, end, _ in credential_spans(text)))


def url_passwords(text: str) -> list[Span]:
    """The password of each scheme://user:password@host."""
    matches = re.finditer(_URL_PASSWORD, text) if re.search(r"/[^\s/:]*:", text) else ()
    return [Span(*each.span(1)) for each in matches]


def credential_spans(text: str) -> list[Span]:
    """Where the text has credentials, in order and with no overlap."""
    text = text.replace("\r", "\n")
    letters = _letters(text)
    spans = url_passwords(text)
    spans += _after_keys(text, [each for each in _KEY_FRAGMENTS if each in letters])
    for fragment, shape in _SHAPES.items():
        if fragment in letters:
            spans += (Span(*each.span(1)) for each in re.finditer(shape, text))
    merged: list[Span] = []
    for span in sorted(spans + _behind_aliases(text, spans)):
        if merged and span.start < merged[-1].end:
            start, end, share = merged.pop()
            span = Span(start, max(end, span.end), max(share, span.share))
        merged.append(span)
    return merged


def _letters(text: str) -> str:
    """The distinct lines in lower case, with only letters and %: a short text to search first."""
    lines = text.encode(errors="ignore").translate(None, _NOT_LETTERS).lower().split()
    return b" ".join(set(lines)).decode()


@lru_cache(4096)
def _names_a_credential(key: str, in_query: bool = False) -> bool:
    """Whether a key's value is a credential. That of `sig` is one only in a URL's query."""
    words = "".join(f" {word}" for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", key)).lower()
    if in_query and re.search(_IN_A_QUERY, words):
        return True
    return bool(re.search(_CREDENTIAL, words)) and not re.search(_ABOUT_A_CREDENTIAL, words)


@lru_cache(4096)
def _opens_secrets(key: str) -> bool:
    """Whether the key is Spade's `secrets`, give or take its case and one typo."""
    word = key.lower()
    return _one_typo_from(word, "secrets") or (word[:1] == "s" and _one_typo_from(word, "secret"))


def _one_typo_from(word: str, meant: str) -> bool:
    """One letter wrong, added or dropped, or the right letters out of order."""
    if abs(len(word) - len(meant)) > 1:
        return False
    at = next((at for at, (a, b) in enumerate(zip(word, meant, strict=False)) if a != b), 6)
    rest, wanted = word[at:], meant[at:]
    edited = rest[1:] in (wanted, wanted[1:]) or rest == wanted[1:]
    return edited or sorted(word) == sorted(meant)


def _after_keys(text: str, fragments: list[str]) -> Iterator[Span]:
    lowered = text.replace("\u0130", "i").lower()  # Only İ grows longer in lower case.
    ends = {key.end() for each in fragments for key in re.finditer(each + _AFTER_KEY, lowered)}
    first_block = re.search(_FIRST_BLOCK, text) if ends else None
    done, block_indent = 0, _indent(first_block[1]) if first_block else 0
    for end in sorted(ends):
        backward = text[max(end - 80, 0) : end][::-1]
        key = backward[: _skip(backward, 0, r"(?:(?![nt]\\)[\w-])*")][::-1]  # \n is no part of it.
        if end > done and (_opens_secrets(key) or _names_a_credential(key, in_query=True)):
            entry = _Entry(text, end - len(key), end, block_indent)
            yield from entry.credentials()
            done = entry.end


def _behind_aliases(text: str, spans: list[Span]) -> list[Span]:
    """The anchored values that an alias among the credentials stands for."""
    anchors: dict[str, list[tuple[int, int]]] = {}
    for anchor in re.finditer(r"&([\w-]+)(?=\s)", text) if spans and "*" in text else ():
        anchors.setdefault(anchor[1], []).append(anchor.span())
    waiting = list(spans) if anchors else []
    for span in waiting:
        for name in re.findall(r"\*([\w-]+)", text[span.start : span.end]):
            for start, end in anchors.pop(name, ()):
                waiting += _Entry(text, start, end).section(end, loosely=False)
    return waiting[len(spans) :]


class _Entry:
    """A key in a text, and the value that follows it."""

    def __init__(self, text: str, start: int, end: int, block_indent: int = 0) -> None:
        self._text, self._start, self._end = text, start, end
        self.end = end
        """How far the value has been read."""
        self._before = text[max(start - 200, 0) : start].rpartition("\n")[2]
        opens_text = self._before.endswith(('"', "'")) and text[end : end + 1] not in "\"'"
        self._starts_line = not self._before.strip(" \t-#?\"'") and not opens_text
        self._in_comment = " #" in f" {self._before}"
        self._indent = len(self._before) if self._in_comment else _indent(self._before)
        depth = self._before.count("{") - self._before.count("}")
        is_outermost = self._starts_line or (depth == 1 and self._before.lstrip()[:3] == "- {")
        self._is_key_of_block = is_outermost and self._indent <= block_indent
        """Whether it is a key of a block or of the pipeline, and not one inside `args`."""

    def credentials(self) -> list[Span]:
        """The spans of the value, if the key and the sign after it do introduce a credential."""
        text, key, mark = self._text, self._text[self._start : self._end], self._before[-1:]
        separator = re.compile(_SEPARATOR).match(text, self._end)
        if not separator or (mark == "/" and not self._before.endswith(" /")):
            return []  # In a path, secret=1 names a folder.
        at, sign = separator.end(), separator[1]
        if _opens_secrets(key) and not separator[2] and sign != "=":
            is_one_value = "secrets" not in key.lower() and re.match(r" *[^\s{]", text[at : at + 9])
            if not (is_one_value or mark == ":") and (sign or self._before.strip() in '["'):
                return self.section(at, loosely=True)
        in_query = sign == "=" and self._before.endswith(("?", "&", "&amp;"))
        if not (_names_a_credential(key, in_query) or _opens_secrets(key)):
            return []
        if separator[2]:  # As in --password X, --config API_KEY X, or SQL's PASSWORD 'X'.
            is_option = key[0] == "-" or self._before.endswith("--config ")
            is_followed = text[at] == "'" or (is_option and text[at] != "-")
            return self._value(at, _END_OF_WORD) if is_followed else []
        if sign == "=":
            return self._value(at, _END_OF_WORD if in_query else _END_IN_SETTINGS)
        if not sign or mark == ":":
            return []
        return self._value(at, _END_IN_BLOCK if self._starts_line else _END_IN_FLOW, is_value=True)

    def _value(self, at: int, ending: str, is_value: bool = False) -> list[Span]:
        """The spans of the credential at `at`. With `is_value`, it is a whole YAML value."""
        text, share = self._text, WHOLE if is_value else PART
        start = _skip(text, at, rf"\s*(?:{_STANDARD_TAG})?" if is_value else r"(?<= =) *|(?<!=) *")
        # `password: {type: string}` declares an input. A mapping's own keys are looked at in turn.
        nothing_follows = (
            "\n" in text[at:start] and not self._continues(at) and text[start : start + 1]
        )
        if re.compile(rf"(?:\{{\s*|(?<=\s))(?:\#.*\s*)*{_ENTRY_NAME}").match(text, start) and (
            text[start] == "{" or "\n" in text[at:start]
        ):
            return []
        if nothing_follows and nothing_follows in "-#}]":
            return []
        if re.compile(r"(?:\$\{\w+\}|\*\*\*)(?![\w*])").match(text, start):
            return []  # A placeholder.
        if quoted := re.compile(_QUOTED).match(text, start):
            spans = [Span(*quoted.span(quoted.lastindex or 0), share)]
            comment = re.compile(rf"[ \t]+(?!{_DIRECTIVE})#(.+)").match(text, quoted.end())
            spans += [Span(*comment.span(1), NONE)] if comment and is_value else []
        elif is_value and text.startswith(("[", "- "), start):
            return self.section(at, loosely=False)
        else:
            spans = [Span(start, self._plain_end(start, ending), share)]
        self.end = spans[0].end
        written = text[spans[0].start : spans[0].end].partition(" #")[0].rstrip()
        return [] if re.fullmatch(_NO_CREDENTIAL, written) else spans

    def section(self, at: int, loosely: bool) -> list[Span]:
        """Every value under the key and, if `loosely`, those below that lost their indentation."""
        text = self._text
        start = _skip(text, at, r"[ \t]*(?:[&!]\S* +(?=[{\[]))?")
        if text.startswith(("{", "["), start):
            end = self._bracket_end(start)
            end = _skip(text, end, r"[ \t]+#.*|")
        else:
            quoted = re.compile(_QUOTED).match(text, start)
            in_flow = "{" in self._before or "[" in self._before[:-1]
            end = self._plain_end(quoted.end() if quoted else start, _END_IN_FLOW * in_flow or "$")
        is_spades = loosely and not self._in_comment and self._is_key_of_block
        is_empty = not text[at:end].strip()
        if (is_spades and self._starts_line) or (loosely and is_empty and not self._in_comment):
            end = self._next_spade_key(end, skip_first=is_empty)
        self.end = end
        body, spans, done = text[at:end].rstrip(" \t\n,]}"), [], 0
        for layout in re.finditer(_LAYOUT, body + "\n"):
            part = body[done : layout.start()]
            if not re.fullmatch(r"\s*(true|false|null|~|[]}]*)", part):
                quoted = re.fullmatch(r"""(\\?["']).*\1""", part)
                quotes = len(quoted[1]) if quoted else 0
                is_name = is_spades and re.search(_STORED_SECRET, body[max(done - 80, 0) : done])
                is_comment = "#" in body[max(done - 80, 0) : done].rpartition("\n")[2]
                share = NONE if is_comment or (is_name and "," not in part) else WHOLE
                spans.append(Span(at + done + quotes, at + layout.start() - quotes, share))
            done = layout.end()
        return spans

    def _continues(self, end: int) -> int:
        """Where the next line's text starts, if that line is indented below the key; else 0."""
        line = re.compile(r"[ \t]*\n(?:[ \t]*\n)*+(.*)").match(self._text, end)
        if not line or (self._in_comment and not line[1].lstrip().startswith("#")):
            return 0
        indent = _indent(line[1].replace("#", " ", 1) if self._in_comment else line[1])
        return line.start(1) + indent if indent > self._indent else 0

    def _plain_end(self, at: int, ending: str) -> int:
        stop = re.compile(rf"(?m){ending}|$")
        while (found := stop.search(self._text, at)) and not found[0]:
            at = self._continues(found.start())
            is_entry = re.compile(rf"{_ENTRY_NAME}|[\w.-]+=").match(self._text, at)
            if not at or ending == _END_OF_WORD or (ending == _END_IN_SETTINGS and is_entry):
                break
        end = found.start() if found else len(self._text)
        while end > self._end and self._text[end - 1] == " ":
            end -= 1
        return end

    def _bracket_end(self, start: int) -> int:
        """Where the bracket at `start` closes or, if it never does, Spade's next key starts."""
        depth = 0
        tokens = rf"""\\"|"(?:\\.|[^"\\\n])*+"|([{{[])|([]}}])(?!\w)|\n([ \t{{-]*+){_SPADE_KEY}"""
        for token in re.compile(tokens).finditer(self._text, start):
            depth += bool(token[1]) - bool(token[2])
            if token[2] and not depth:
                return token.end()
            if token[3] is not None and len(token[3]) <= self._indent:
                return token.start()
        return len(self._text)

    def _next_spade_key(self, end: int, skip_first: bool) -> int:
        """The end of the lines before Spade's next key, such as `args`.

        `skip_first` takes the first line for an entry of `secrets`, even if it is called `name`.
        """
        end = _skip(self._text, end, r"\s*+(?!-|inputs|outputs|args).*") if skip_first else end
        for line in re.compile(r"\n([ \t{-]*+)(.*)").finditer(self._text, end):
            if len(line[1]) <= self._indent and re.match(_SPADE_KEY, line[2]):
                break
            # A last comment is about the next key, unless it is an entry that is commented out.
            if not re.match(r"$|#(?![ \t]*[\w./-]+ ?[:=])", line[2]):
                end = line.end()
        return end


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t-"))


def _skip(text: str, at: int, pattern: str) -> int:
    found = re.compile(pattern).match(text, at)
    return found.end() if found else at
