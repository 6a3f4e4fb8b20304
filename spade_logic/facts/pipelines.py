"""The facts of a pipeline and its lockfile."""

import re
from collections.abc import Mapping
from itertools import chain
from typing import Any, NamedTuple

from spade_logic.datalog.language.values import LARGEST_NUMBER, Rows, Value, number
from spade_logic.documents import short_codes
from spade_logic.documents.lockfile import Lockfile
from spade_logic.documents.pipeline import Pipeline
from spade_logic.documents.scalars import kind_of, to_number
from spade_logic.facts.notations import FILE_NOTATIONS
from spade_logic.facts.table import FactTable
from spade_logic.support.errors import InputError, Place
from spade_logic.support.text import quote


class Bound(NamedTuple):
    pipeline: Pipeline
    lockfile: Lockfile
    ids: Mapping[str, str]
    """The UUID of each id and target, as written."""


PIPELINE_FACTS = fact = FactTable[Bound](FILE_NOTATIONS.relations)


@fact
def pipeline(bound: Bound) -> Rows:
    return [(bound.pipeline.name, bound.pipeline.version)]


@fact
def invocation(bound: Bound) -> Rows:
    ids = bound.ids
    return [(at, name, ids[name], type_name) for at, name, type_name in bound.pipeline.blocks]


@fact
def reference(bound: Bound) -> Rows:
    ids = bound.ids
    return [
        (position, index, ids[target], form, output, alias)
        for position, index, target, form, output, alias in bound.pipeline.references
    ]


@fact
def reference_text(bound: Bound) -> Rows:
    return [each[:3] for each in bound.pipeline.references]


@fact
def argument(bound: Bound) -> Rows:
    return [
        (position, name, "string", value)
        if type(value) is str
        else (position, name, kind_of(value), value if isinstance(value, str) else "")
        for position, args in bound.pipeline.args.items()
        for name, value in args.items()
    ]


@fact
def argument_value(bound: Bound) -> Rows:
    try:
        return [
            (position, name, _value(value))
            for position, args in bound.pipeline.args.items()
            for name, value in args.items()
        ]
    except RecursionError:
        reason = "aliases nest an arg's value past the limit"
        raise InputError(reason, Place(bound.pipeline.source.path)) from None


def _value(written: Any) -> Value:
    value = _native(written)
    if isinstance(value, str | int | float) and not isinstance(value, bool):
        return value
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
    return bound.pipeline.pins.items()


@fact
def secret_trait(bound: Bound) -> Rows:
    return [
        (position, name, trait, amount)
        for position, name, value in bound.pipeline.secrets
        for trait, amount in (
            ("length", len(value)),
            ("longest word", max(map(len, re.split(r"[\W_]", value)))),
            ("digits", len(re.findall(r"\d", value))),
            ("switches", len(re.findall(r"[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])", value))),
            ("symbols", len(re.findall(r"[^\w./-]", value))),
        )
    ]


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
    return [(position, key) for position, entry in bound.pipeline.entries.items() for key in entry]


@fact
def block_key_in_use(bound: Bound) -> Rows:
    return [(key,) for key in dict.fromkeys(chain.from_iterable(bound.pipeline.entries.values()))]


@fact
def reference_key(bound: Bound) -> Rows:
    entries = bound.pipeline.entries
    return [
        (position, index, key)
        for position, index, _, form, _, _ in bound.pipeline.references
        if form == "explicit"
        for key in entries[position]["inputs"][index - 1]
    ]


@fact
def unparsed_code(bound: Bound) -> Rows:
    codes, accepts = bound.pipeline.codes, short_codes.recogniser()
    refused = [code for code in codes if not accepts(code)]
    if not refused:
        return []
    return [
        (order, code, _fault(short_codes.offending_character(code)), spelling)
        for order, (code, spelling) in enumerate(short_codes.respell(refused, codes), 1)
    ]


def _fault(character: str) -> str:
    return f"{quote(character)} is not allowed there" if character else 'nothing follows the "@"'


@fact
def binding(bound: Bound) -> Rows:
    ids = bound.ids
    return [(code, ids[code]) for code in bound.pipeline.codes]


@fact
def lock_entry(bound: Bound) -> Rows:
    bindings = bound.lockfile.bindings
    versions = {digit: f"version {int(digit, 16)}" for digit in "0123456789abcdef"}
    return [
        (order, code, versions[bindings[code][14]])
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
