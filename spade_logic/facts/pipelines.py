"""The facts of a pipeline and its lockfile."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from operator import itemgetter
from typing import Any

from spade_logic.datalog.language.values import LARGEST_NUMBER, Rows, Value, number
from spade_logic.documents import short_codes
from spade_logic.documents.lockfile import Lockfile
from spade_logic.documents.pipeline import Pipeline, scalars_within
from spade_logic.documents.scalars import Typed, kind_of, to_number
from spade_logic.facts.arg_texts import ARG_TEXT_FACTS
from spade_logic.facts.cache_keys import CACHE_KEY_FACTS
from spade_logic.facts.credentials import CREDENTIAL_FACTS
from spade_logic.facts.names import BlockNames
from spade_logic.facts.notations import FILE_NOTATIONS
from spade_logic.facts.table import FactTable
from spade_logic.support.errors import InputError, Place
from spade_logic.support.text import quote

_UUID_VERSIONS = {f"{number:x}": f"version {number}" for number in range(16)}
_TYPE = itemgetter(2)
_TEXT = itemgetter(3)


class Bound:
    def __init__(self, pipeline: Pipeline, lockfile: Lockfile, names: BlockNames) -> None:
        self.pipeline = pipeline
        self.lockfile = lockfile
        self.names = names

    @cached_property
    def arguments(self) -> list[tuple[str, str, str, str]]:
        return [
            (block, name, "string", value)
            if type(value) is str
            else (block, name, kind_of(value), value if isinstance(value, str) else "")
            for block, args in _args(self)
            for name, value in args.items()
        ]

    @cached_property
    def arg_texts(self) -> list[str]:
        return list(dict.fromkeys(map(_TEXT, self.arguments)))


PIPELINE_FACTS = fact = FactTable[Bound](
    {
        **FILE_NOTATIONS.relations,
        **CREDENTIAL_FACTS.relations,
        **ARG_TEXT_FACTS.relations,
        **CACHE_KEY_FACTS.relations,
    }
)


@fact
def pipeline(bound: Bound) -> Rows:
    return [(bound.pipeline.name, bound.pipeline.version)]


@fact
def has_type(bound: Bound) -> Rows:
    return list(zip(bound.names.at.values(), map(_TYPE, bound.pipeline.blocks), strict=True))


@fact
def position(bound: Bound) -> Rows:
    return list(zip(bound.names.at.values(), bound.names.at, strict=True))


@fact
def has_id(bound: Bound) -> Rows:
    names = bound.names
    return [(names.at[at], names.of_id(name)) for at, name, _ in bound.pipeline.blocks]


@fact
def written(bound: Bound) -> Rows:
    names = {name: name for name in (*bound.pipeline.codes, *bound.pipeline.uuids)}
    names.update((bound.names.at[at], name) for at, name, _ in bound.pipeline.blocks)
    return names.items()


@fact
def uuid(bound: Bound) -> Rows:
    names = bound.names
    return [(names.at[at], names.ids[name]) for at, name, _ in bound.pipeline.blocks]


@fact
def reference(bound: Bound) -> Rows:
    names, renamed = bound.names.at, bound.names.targets.get
    return [(names[row[0]], row[1], renamed(row[2], row[2])) for row in bound.pipeline.references]


@fact
def explicit(bound: Bound) -> Rows:
    names, references = bound.names.at, bound.pipeline.references
    return [(names[row[0]], row[1], row[4]) for row in references if row[3] == "explicit"]


@fact
def aimed(bound: Bound) -> Rows:
    names = bound.names.at
    return [(names[row[0]], row[1], row[5]) for row in bound.pipeline.references if row[5]]


def _args(bound: Bound) -> Iterator[tuple[str, dict[str, Any]]]:
    return zip(bound.names.at.values(), bound.pipeline.args.values(), strict=True)


@fact
def argument(bound: Bound) -> Rows:
    return bound.arguments


@fact
def argument_value(bound: Bound) -> Rows:
    try:
        return [
            (block, name, _value(value))
            for block, args in _args(bound)
            for name, value in args.items()
        ]
    except RecursionError:
        reason = "aliases nest an arg's value past the limit"
        raise InputError(reason, Place(bound.pipeline.source.path)) from None


@fact
def argument_item(bound: Bound) -> Rows:
    return [
        (block, name, pointer, _value(scalar))
        for block, args in _args(bound)
        for name, value in args.items()
        for pointer, scalar in scalars_within(value)
    ]


def _value(written: Any) -> Value:
    if type(written) is str:
        return written
    return _typed_value(written) if type(written) is Typed else _any_value(written)


@lru_cache(maxsize=1024)  # Many blocks repeat the same few numbers and switches.
def _typed_value(written: Typed) -> Value:
    return _any_value(written)


def _any_value(written: Any) -> Value:
    value = _native(written)
    if isinstance(value, str | int | float) and not isinstance(value, bool):
        return value
    if not isinstance(value, list | dict):
        return "null" if value is None else str(value).lower()
    import json

    return json.dumps(value, ensure_ascii=False)


def _native(written: Any) -> object:
    kind = kind_of(written)
    if kind == "list":
        return [_native(item) for item in written]
    if kind == "mapping":
        return {str(key): _native(item) for key, item in written.items()}
    if kind in ("null", "boolean"):
        return None if kind == "null" else written.lower() == "true"
    read = to_number(written) if kind in ("number", "octal") else None
    return str(written) if read is None or abs(read) > LARGEST_NUMBER else number(read)


@fact
def pin(bound: Bound) -> Rows:
    return [(bound.names.at[at], version) for at, version in bound.pipeline.pins.items()]


@fact
def pipeline_key(bound: Bound) -> Rows:
    return [(key, kind_of(value)) for key, value in bound.pipeline.root.items()]


@fact
def holds_anchors(bound: Bound) -> Rows:
    anchored = bound.pipeline.document.anchored
    above_anchors = {path[:length] for path in anchored for length in range(len(path))}

    def is_anchors(path: tuple[str | int, ...], value: Any) -> bool:
        if path in anchored or path not in above_anchors or isinstance(value, str):
            return path in anchored
        parts = value.items() if isinstance(value, dict) else enumerate(value, 1)
        return all(is_anchors((*path, step), part) for step, part in parts)

    return [(key,) for key, value in bound.pipeline.root.items() if is_anchors((key,), value)]


@fact
def block_key(bound: Bound) -> Rows:
    entries = zip(bound.names.at.values(), bound.pipeline.entries.values(), strict=True)
    return [(block, key) for block, entry in entries for key in entry]


@fact
def reference_key(bound: Bound) -> Rows:
    entries = bound.pipeline.entries
    return [
        (bound.names.at[at], index, key)
        for at, index, _, form, _, _ in bound.pipeline.references
        if form == "explicit"
        for key in entries[at]["inputs"][index - 1]
    ]


@fact
def unparsed_code(bound: Bound) -> Rows:
    codes, accepts = bound.pipeline.codes, short_codes.recogniser()
    refused = [code for code in codes if not accepts(code)]
    if not refused:
        return []
    # An id needs a spelling of its own. A mere reference may well mean a code that exists.
    ids = {name for _, name, _ in bound.pipeline.blocks}
    spellings = dict(short_codes.respell(filter(ids.__contains__, refused), codes))
    spellings.update(next(short_codes.respell([code], ())) for code in refused if code not in ids)
    return [
        (order, code, _fault(short_codes.offending_character(code)), spellings[code])
        for order, code in enumerate(refused, 1)
    ]


def _fault(character: str) -> str:
    return f"{quote(character)} is not allowed there" if character else 'nothing follows the "@"'


@fact
def binding(bound: Bound) -> Rows:
    ids = bound.names.ids
    return [(code, ids[code]) for code in bound.pipeline.codes]


@fact
def lock_entry(bound: Bound) -> Rows:
    bindings = bound.lockfile.bindings
    return [
        (order, code, _UUID_VERSIONS[bindings[code][14]])
        for order, code in enumerate(bound.lockfile.written, 1)
        if code in bindings
    ]


@fact
def unparsed_lock_entry(bound: Bound) -> Rows:
    faults = bound.lockfile.faults
    codes = bound.lockfile.written if faults else ()
    return [(order, code, faults[code]) for order, code in enumerate(codes, 1) if code in faults]


@fact
def lockfile(bound: Bound) -> Rows:
    return [(bound.lockfile.source.path,)]
