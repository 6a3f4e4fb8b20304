"""The facts of a pipeline and its lockfile."""

from functools import lru_cache
from operator import itemgetter
from typing import Any

from spade_logic.datalog.language.values import LARGEST_NUMBER, Rows, Value, number
from spade_logic.documents import short_codes
from spade_logic.documents.pipeline import scalars_within
from spade_logic.documents.reader import Writing
from spade_logic.documents.scalars import Typed, kind_of, to_number
from spade_logic.facts import FactTable
from spade_logic.facts.arg_texts import ARG_TEXT_FACTS
from spade_logic.facts.cache_keys import CACHE_KEY_FACTS
from spade_logic.facts.credentials import CREDENTIAL_FACTS
from spade_logic.facts.loaded import LoadedPipeline
from spade_logic.support.errors import InputError, Place
from spade_logic.support.text import quote

_UUID_VERSIONS = {f"{number:x}": f"version {number}" for number in range(16)}
_TYPE = itemgetter(2)


PIPELINE_FACTS = fact = FactTable[LoadedPipeline](CREDENTIAL_FACTS, ARG_TEXT_FACTS, CACHE_KEY_FACTS)


@fact
def pipeline(loaded: LoadedPipeline) -> Rows:
    return [(loaded.pipeline.name, loaded.pipeline.version)]


@fact
def has_type(loaded: LoadedPipeline) -> Rows:
    return list(zip(loaded.names.at.values(), map(_TYPE, loaded.pipeline.blocks), strict=True))


@fact
def position(loaded: LoadedPipeline) -> Rows:
    return list(zip(loaded.names.at.values(), loaded.names.at, strict=True))


@fact
def has_id(loaded: LoadedPipeline) -> Rows:
    names = loaded.names
    return [(names.at[at], names.of_id(name)) for at, name, _ in loaded.pipeline.blocks]


@fact
def written(loaded: LoadedPipeline) -> Rows:
    names = {name: name for name in (*loaded.pipeline.codes, *loaded.pipeline.uuids)}
    names.update((loaded.names.at[at], name) for at, name, _ in loaded.pipeline.blocks)
    return names.items()


@fact
def uuid(loaded: LoadedPipeline) -> Rows:
    names = loaded.names
    return [(names.at[at], names.ids[name]) for at, name, _ in loaded.pipeline.blocks]


@fact
def reference(loaded: LoadedPipeline) -> Rows:
    names, renamed = loaded.names.at, loaded.names.targets.get
    return [(names[row[0]], row[1], renamed(row[2], row[2])) for row in loaded.pipeline.references]


@fact
def explicit(loaded: LoadedPipeline) -> Rows:
    names, references = loaded.names.at, loaded.pipeline.references
    return [(names[row[0]], row[1], row[4]) for row in references if row[3] == "explicit"]


@fact
def aimed(loaded: LoadedPipeline) -> Rows:
    names = loaded.names.at
    return [(names[row[0]], row[1], row[5]) for row in loaded.pipeline.references if row[5]]


@fact
def argument(loaded: LoadedPipeline) -> Rows:
    return loaded.arguments


@fact
def argument_value(loaded: LoadedPipeline) -> Rows:
    try:
        return [
            (block, name, _value(value))
            for block, args in loaded.block_args()
            for name, value in args.items()
        ]
    except RecursionError:
        reason = "aliases nest an arg's value past the limit"
        raise InputError(reason, Place(loaded.pipeline.source.path)) from None


@fact
def argument_item(loaded: LoadedPipeline) -> Rows:
    return [
        (block, name, pointer, _value(scalar))
        for block, args in loaded.block_args()
        for name, value in args.items()
        for pointer, scalar in scalars_within(value)
    ]


def _value(written: Any) -> Value:
    if type(written) is str:
        return written
    return _typed_value(written) if type(written) is Typed else _any_value(written)


def _any_value(written: Any) -> Value:
    value = _native(written)
    if isinstance(value, str | int | float) and not isinstance(value, bool):
        return value
    if not isinstance(value, list | dict):
        return "null" if value is None else str(value).lower()
    import json

    return json.dumps(value, ensure_ascii=False)


# Many blocks repeat the same few numbers and switches.
_typed_value = lru_cache(maxsize=1024)(_any_value)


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
def pin(loaded: LoadedPipeline) -> Rows:
    return [(loaded.names.at[at], version) for at, version in loaded.pipeline.pins.items()]


@fact
def pipeline_key(loaded: LoadedPipeline) -> Rows:
    return [(key, kind_of(value)) for key, value in loaded.pipeline.root.items()]


@fact
def holds_anchors(loaded: LoadedPipeline) -> Rows:
    anchored = loaded.pipeline.document.anchored
    above_anchors = {path[:length] for path in anchored for length in range(len(path))}

    def is_anchors(path: tuple[str | int, ...], value: Any) -> bool:
        if path in anchored or path not in above_anchors or isinstance(value, str):
            return path in anchored
        parts = value.items() if isinstance(value, dict) else enumerate(value, 1)
        return all(is_anchors((*path, step), part) for step, part in parts)

    return [(key,) for key, value in loaded.pipeline.root.items() if is_anchors((key,), value)]


@fact
def block_key(loaded: LoadedPipeline) -> Rows:
    entries = zip(loaded.names.at.values(), loaded.pipeline.entries.values(), strict=True)
    return [(block, key) for block, entry in entries for key in entry]


@fact
def reference_key(loaded: LoadedPipeline) -> Rows:
    entries = loaded.pipeline.entries
    return [
        (loaded.names.at[at], index, key)
        for at, index, _, form, _, _ in loaded.pipeline.references
        if form == "explicit"
        for key in entries[at]["inputs"][index - 1]
    ]


@fact
def unparsed_code(loaded: LoadedPipeline) -> Rows:
    codes, accepts = loaded.pipeline.codes, short_codes.recogniser()
    refused = [code for code in codes if not accepts(code)]
    if not refused:
        return []
    # An id needs a spelling of its own. A mere reference may well mean a code that exists.
    ids = {name for _, name, _ in loaded.pipeline.blocks}
    spellings = dict(short_codes.respell(filter(ids.__contains__, refused), codes))
    spellings.update(next(short_codes.respell([code], ())) for code in refused if code not in ids)
    return [
        (order, code, _fault(short_codes.offending_character(code)), spellings[code])
        for order, code in enumerate(refused, 1)
    ]


def _fault(character: str) -> str:
    return f"{quote(character)} is not allowed there" if character else 'nothing follows the "@"'


@fact
def binding(loaded: LoadedPipeline) -> Rows:
    ids = loaded.names.ids
    return [(code, ids[code]) for code in loaded.pipeline.codes]


@fact
def lock_entry(loaded: LoadedPipeline) -> Rows:
    bindings = loaded.lockfile.bindings
    return [
        (order, code, _UUID_VERSIONS[bindings[code][14]])
        for order, code in enumerate(loaded.lockfile.written, 1)
        if code in bindings
    ]


@fact
def unparsed_lock_entry(loaded: LoadedPipeline) -> Rows:
    faults = loaded.lockfile.faults
    codes = loaded.lockfile.written if faults else ()
    return [(order, code, faults[code]) for order, code in enumerate(codes, 1) if code in faults]


@fact
def lockfile(loaded: LoadedPipeline) -> Rows:
    return [(loaded.lockfile.source.path,)]


def _writings(loaded: LoadedPipeline) -> list[tuple[str, Writing]]:
    return [("pipeline", loaded.pipeline.writing), ("lockfile", loaded.lockfile.writing)]


@fact
def pipeline_id(loaded: LoadedPipeline) -> Rows:
    return [(loaded.pipeline.id,)] if loaded.pipeline.id else []


@fact
def notation(loaded: LoadedPipeline) -> Rows:
    return [(file, *row) for file, writing in _writings(loaded) for row in writing.notations]


@fact
def aliasing(loaded: LoadedPipeline) -> Rows:
    return [(file, *row) for file, writing in _writings(loaded) for row in writing.aliasing]
