"""What the text of an arg is when it is read as a number, a list, a URI or JSON."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, Protocol

from spade_logic.datalog.language.values import LARGEST_NUMBER, Rows, Value, number
from spade_logic.documents.scalars import kind_of, resolve, to_number
from spade_logic.facts import FactTable


class _Args(Protocol):
    @property
    def arg_texts(self) -> list[str]: ...


ARG_TEXT_FACTS = fact = FactTable[_Args]()


@lru_cache(maxsize=1024)
def _as_number(text: str) -> int | float | None:
    read = to_number(text) if kind_of(resolve(text)) in ("number", "octal") else None
    return None if read is None or abs(read) > LARGEST_NUMBER else read


def _as_go_writes(value: int | float) -> str:
    """The number as Go prints it: the fewest digits, with an exponent below 1e-4 or from 1e6."""
    if isinstance(value, int) or value == 0 or 1e-4 <= abs(value) < 1e6:
        return str(number(value))
    return next(text for digits in range(17) if float(text := f"{value:.{digits}e}") == value)


@fact
def numeral(args: _Args) -> Rows:
    return [
        (text, number(value), _as_go_writes(value))
        for text in args.arg_texts
        if (value := _as_number(text)) is not None
    ]


@fact
def trimmed(args: _Args) -> Rows:
    return [(text, text.strip()) for text in args.arg_texts]


@fact
def list_entry(args: _Args) -> Rows:
    return [
        (text, index, entry)
        for text in args.arg_texts
        for index, entry in enumerate(filter(None, map(str.strip, text.split(","))), 1)
    ]


@fact
def list_item(args: _Args) -> Rows:
    return [(text, index, _decimal(str(entry))) for text, index, entry in list_entry(args)]


def _decimal(text: str) -> Value:
    try:
        value = float(text)
    except ValueError:
        return text
    return number(value) if abs(value) <= LARGEST_NUMBER else text


@fact
def uri(args: _Args) -> Rows:
    return _uris(args)


def _uris(args: _Args) -> list[tuple[str, str, str, str, str]]:
    texts = (text for text in args.arg_texts if text[:1] == "/" or "://" in text)
    return [(text, *_uri_parts(text)) for text in texts]


@lru_cache(maxsize=1024)
def _uri_parts(text: str) -> tuple[str, str, str, str]:
    scheme, host, path = "file", "", text
    if text[0] != "/":
        scheme, _, rest = text.partition("://")
        authority, _, path = rest.partition("#")[0].partition("?")[0].partition("/")
        host = authority.rpartition("@")[2]
    *folders, name = path.split("/")
    folder = "".join(f"/{each}" for each in folders if each not in ("", "."))
    return scheme.lower(), host, f"{folder}/", name


@fact
def extension(args: _Args) -> Rows:
    names = dict.fromkeys(row[4] for row in _uris(args))
    return [(name, name.rpartition(".")[2].lower()) for name in names if "." in name]


@fact
def name_covers(args: _Args) -> Rows:
    root: dict[str, Any] = {}
    patterns: dict[int, tuple[dict[str, Any], set[str]]] = {}
    for *_, path, name in _uris(args):
        folder = root
        for step in filter(None, path.split("/")):
            folder = folder.setdefault(step, {})
        folder.setdefault(name, {})
        patterns.setdefault(id(folder), (folder, set()))[1].add(name)
    return sorted({row for names, own in patterns.values() for row in _covering(own, [*names])})


def _covering(patterns: set[str], names: list[str]) -> Iterator[tuple[str, str]]:
    """Each pattern, with each name that it matches by its * or else as a prefix.

    To avoid trying all pairs, a pattern meets only the names that contain its rarest trigram.
    """
    names.sort()
    by_trigram: dict[str, list[str]] = {}
    for name in names if any("*" in pattern for pattern in patterns) else ():
        for trigram in _trigrams(f"//{name}//"):
            by_trigram.setdefault(trigram, []).append(name)
    for pattern in patterns:
        if "*" in pattern:
            pieces = f"//{pattern}//".split("*")
            having = (by_trigram.get(each, []) for piece in pieces for each in _trigrams(piece))
            tried = min(having, key=len, default=names)
            yield from ((pattern, name) for name in tried if _has_in_order(f"//{name}//", pieces))
        else:
            first, end = bisect_left(names, pattern), bisect_left(names, f"{pattern}\U0010ffff")
            yield from ((pattern, name) for name in names[first:end])


def _trigrams(text: str) -> set[str]:
    return {text[at : at + 3] for at in range(len(text) - 2)}


def _has_in_order(text: str, pieces: list[str]) -> bool:
    """Whether the pieces occur in order. Slashes, which no name has, mark the text's two ends."""
    end = 0
    for piece in pieces:
        start = text.find(piece, end)
        if start < 0:
            return False
        end = start + len(piece)
    return True


def _json_lists(args: _Args) -> list[tuple[str, list[Any] | str]]:
    return [(text, _json_list(text)) for text in args.arg_texts if text.lstrip()[:1] == "["]


def _json_list(text: str) -> list[Any] | str:
    """The items, or why the text is not JSON."""
    import json

    def refuse(word: str) -> None:
        raise ValueError(f"{word} is not JSON")

    try:
        return list(json.loads(text, parse_constant=refuse, parse_int=float))
    except json.JSONDecodeError as error:
        return f"{error.msg.removesuffix(' at')} at character {error.pos + 1}"
    except (ValueError, RecursionError) as error:
        return str(error)


def _json_items(args: _Args) -> Iterator[tuple[str, int, Any]]:
    for text, items in _json_lists(args):
        if isinstance(items, list):
            yield from ((text, index, item) for index, item in enumerate(items, 1))


def _json_kind(value: object) -> str:
    if isinstance(value, bool):
        return "boolean"
    return "number" if isinstance(value, float) else kind_of(value)


@fact
def json_fault(args: _Args) -> Rows:
    return [(text, reason) for text, reason in _json_lists(args) if isinstance(reason, str)]


@fact
def json_item(args: _Args) -> Rows:
    return [(text, index, _json_kind(item)) for text, index, item in _json_items(args)]


@fact
def json_field(args: _Args) -> Rows:
    return [
        (text, index, key, _decimal(repr(value)) if type(value) is float else value)
        for text, index, item in _json_items(args)
        if isinstance(item, dict)
        for key, value in item.items()
        if type(value) in (str, float)
    ]


@fact
def formula_node(args: _Args) -> Rows:
    from spade_logic.facts.formulas import parsed

    trees = ((text, parsed(text)) for text in args.arg_texts)
    return [(text, *node) for text, tree in trees if isinstance(tree, list) for node in tree]


@fact
def formula_fault(args: _Args) -> Rows:
    from spade_logic.facts.formulas import parsed

    return [(text, tree) for text in args.arg_texts if isinstance(tree := parsed(text), str)]
