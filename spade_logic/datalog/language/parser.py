"""Text in the rule language to clauses, by grammar/rules.lark."""

import functools
import io
import re
from collections.abc import Iterator

import lark

from spade_logic.datalog.language.builder import Builder, Statement, place_of
from spade_logic.support.cache import cached
from spade_logic.support.errors import Place, RuleError
from spade_logic.support.resources import grammar
from spade_logic.support.text import quote

_DEPTH_CHANGE = {"_OPEN": 1, "_OPEN_KEY": 1, "_CLOSE": -1, "_CLOSE_KEY": -1}
_COMPARISONS = ("==", "!=", "<", ">", ">=")
_CONTINUES = ("_AND", "_LE")


class _LineJoiner(lark.lark.PostLex):
    """Drops the line ends that do not end a statement."""

    def process(self, stream: Iterator[lark.Token]) -> Iterator[lark.Token]:
        depth, last, pending = 0, "", None
        for token in stream:
            if token == "\n":
                if depth <= 0 and last not in _CONTINUES:
                    pending = pending or token
                continue
            if pending and token.type not in _CONTINUES:
                yield pending
            pending, last = None, token.type
            depth += _DEPTH_CHANGE.get(token.type, 0)
            yield token


@functools.cache
def _parser() -> lark.Lark:
    source = grammar("rules.lark")

    def build() -> bytes:
        saved = io.BytesIO()
        lark.Lark(
            source, parser="lalr", lexer="basic", postlex=_LineJoiner(), propagate_positions=True
        ).save(saved)
        return saved.getvalue()

    saved = cached("rules.lark", (source, lark.__version__), build)
    return lark.Lark.load(io.BytesIO(saved))


def parse(text: str, path: str, line: int = 1, column: int = 1) -> list[Statement]:
    """The statements of `text`, which starts at that line and column of `path`."""
    placed = "\n" * (line - 1) + " " * (column - 1) + text
    try:
        tree = _parser().parse(placed)
        return Builder(path).statements(tree)
    except lark.UnexpectedCharacters as error:
        reason = "this text is never closed" if error.char in "\"'" else _stray(error.char)
        place = Place(path, error.line, error.column, error.line, error.column + 1)
        raise RuleError(f"syntax error: {reason}", place) from None
    except lark.UnexpectedToken as error:
        raise _unexpected(error, placed, path) from None
    except RecursionError:
        raise RuleError("an expression nests past the limit", Place(path, line, column)) from None


def is_unfinished(text: str) -> bool:
    """Whether more lines could complete the text."""
    try:
        _parser().parse(text)
    except lark.UnexpectedInput as error:
        return isinstance(error, lark.UnexpectedToken) and error.token.type == "$END"
    return False


def _stray(text: str) -> str:
    advice = {
        "@": '; quote a short code, as in "@dem"',
        "=": "; compare with ==",
        ":": "; a clause is written head <= body",
        ",": "; join conditions with &",
        "|": "; for either-or, write two clauses with one head",
    }
    return f"unexpected {quote(text)}{advice.get(text, '')}"


def _unexpected(error: lark.UnexpectedToken, text: str, path: str) -> RuleError:
    token = error.token
    place = place_of(token, path)
    if token.type == "$END":
        place = place._replace(line=place.end_line, column=place.end_column)
        reason = 'a ")" is missing' if "_CLOSE" in error.expected else "the text ends too soon"
    elif error.expected == {"_OPEN", "_OPEN_KEY"} or error.expected == {"_OPEN"}:
        reason = 'expected "(" after a relation\'s name; text needs quotes, and negation is ~'
    elif token.type == "NAME" and re.match(r"\s*\(", text[token.end_pos :]):
        nested = "a column holds no relation; an aggregate is written N == len_(B, block(B, _))"
        reason = f"{_stray(token)}; {nested if 'TEXT' in error.expected else 'is an & missing?'}"
    elif token.type == "NAME" and re.match(r"\s*=(?!=)", text[token.end_pos :]):
        reason = f"{_stray(token)}; a column's name starts with a capital"
    elif token in _COMPARISONS and text[: token.start_pos].rstrip().endswith(")"):
        reason = f"{_stray(token)}; compare a variable, as in length(T, N) & (N > 9)"
    elif token.type == "NAME" and "TEXT" in error.expected:
        reason = f"{_stray(token)}; quote text, or start a variable with a capital"
    elif re.fullmatch(r"\s", token):
        reason = "the line ends too soon"
    else:
        reason = _stray(token)
    return RuleError(f"syntax error: {reason}", place)
