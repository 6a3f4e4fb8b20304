"""The values that the search tries for each arg, and the facts that the reader makes of them."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import zip_longest

from spade_logic.checking.project import Project
from spade_logic.datalog.language.values import Row, Value, in_order
from spade_logic.documents.pipeline import Pipeline
from spade_logic.documents.reader import read_document
from spade_logic.documents.scalars import Typed, resolve, spelled
from spade_logic.documents.source import Source
from spade_logic.rulebook import interface
from spade_logic.searching.drafts import Block, Draft, loaded
from spade_logic.searching.mentions import Mention
from spade_logic.searching.samples import samples
from spade_logic.support.errors import InputError

STRAY_ARG = "extra"
# One value of each kind that the reader tells apart. Every value here is YAML text.
_KINDS = ("text", '""', "1", "0", "-1", "2.5", "true", "false", "null", "[a]", "{a: b}")
_ODD_KINDS = ("1e6", "010", "2024-01-01")
_PLAIN = {"number": ["1", "2"], "boolean": ["false", "true"]}
_PATHS = 8
Setting = tuple[str, str]
"""An arg's name and value."""


def good_values(project: Project) -> dict[str, dict[str, list[str]]]:
    """For each type, its args in the manifest's order, with the values most likely to run first."""
    types = project.all_types
    known: dict[Row, list[str]] = {row[:2]: [] for row in types.rows(interface.SCALAR_INPUT)}
    for name, arg, kind, value in in_order(types.rows(interface.DEFAULT_VALUE)):
        known[name, arg].append(spelled(str(value)) if kind == "string" else str(value))
    numbers = {row[:2] for row in types.rows(interface.SCALAR_INPUT) if row[2] == "number"}
    for name, arg, value in in_order(types.rows(interface.ALLOWED)):
        known[name, arg].append(list(_ways_to_write(value))[-((name, arg) in numbers)])
    for name, arg, form in in_order(types.rows(interface.HAS_FORM)):
        for _, sample in types.matching(interface.FORM_SAMPLE, {0: form}):
            # Blocks that read and write need a path each.
            others = range(2, _PATHS + 1) if str(sample).startswith("/") else ()
            known[name, arg] += map(spelled, [str(sample), *(f"{sample}_{n}" for n in others)])
    return {
        name: {
            port.name: [*known[name, port.name], *_PLAIN.get(port.type, ["text"])]
            for port in manifest.inputs
            if (name, port.name) in known
        }
        for name, manifest in project.catalog.everything.items()
    }


def settings(
    good: Iterable[Mapping[str, Sequence[str]]],
    strays: Iterable[str],
    mentions: Collection[Mention],
    examples: Iterable[tuple[str | None, str]],
) -> dict[str, list[str]]:
    """The good values come first, so that they are the ones kept among values that act alike."""
    tried: dict[str, dict[str, None]] = {}
    for name, listed in (each for args in good for each in args.items()):
        tried.setdefault(name, {}).update(dict.fromkeys(listed))
    for name in strays:
        tried.setdefault(name, {})
    by_arg: dict[Value | None, list[Mention]] = {}
    for mention in mentions:
        by_arg.setdefault(mention.arg, []).append(mention)
    for_all = by_arg.get(None, [])
    common = _spellings(samples(for_all))
    for name, values in tried.items():
        own = _spellings(samples([*by_arg[name], *for_all])) if name in by_arg else common
        values.update(dict.fromkeys([*_KINDS, *own, *_ODD_KINDS]))
    for arg, value in examples:
        for name in tried if arg is None else tried.keys() & {arg}:
            tried[name][value] = None
    return {name: list(values) for name, values in tried.items()}


def _spellings(values: Iterable[Value]) -> list[str]:
    return [each for (value,) in in_order(zip(values)) for each in _ways_to_write(value)]


def _ways_to_write(value: Value) -> Iterator[str]:
    """A rule sees "true" for a boolean and JSON for a list, so such text is tried bare as well."""
    if not isinstance(value, str):
        yield repr(value)
        return
    yield spelled(value)
    if value and value != "<<" and isinstance(resolve(value), Typed):
        yield value
    elif value[:1] in ("[", "{"):
        with suppress(ValueError):
            yield json.dumps(json.loads(value))


def example_settings(project: Project, wanted: Collection[str]) -> Iterator[tuple[str | None, str]]:
    """The scalar args that the examples give. What makes a `wanted` rule fire is for any arg."""
    for example in project.book.examples:
        if "args" in example.pipeline:
            with suppress(InputError):
                pipeline = Pipeline(read_document(Source.of_text("example", example.pipeline)))
                for name, value in (
                    each for args in pipeline.args.values() for each in args.items()
                ):
                    if isinstance(value, str):
                        text = (value or "null") if isinstance(value, Typed) else spelled(value)
                        yield None if example.fails and example.rule in wanted else name, text


class ArgFacts:
    """What the reader makes of every setting. It reads them all at once, as one pipeline."""

    def __init__(self, project: Project, tried: Mapping[str, Sequence[str]]) -> None:
        by_name = ([(name, value) for value in values] for name, values in tried.items())
        self._layers = {
            f"@b{at}": dict(filter(None, layer)) for at, layer in enumerate(zip_longest(*by_name))
        }
        draft = Draft([Block(name, "", (), args) for name, args in self._layers.items()])
        self.model = loaded(project, draft.text()).model
        self._rows: dict[str, dict[Setting, list[Row]]] = {}

    def by_setting(self, relation: str) -> Mapping[Setting, Sequence[Row]]:
        """The rows of a relation about a block's arg, less the block."""
        if relation not in self._rows:
            rows = self._rows[relation] = {}
            for row in self.model.rows(relation):
                name = str(row[1])
                rows.setdefault((name, self._layers[str(row[0])][name]), []).append(row[1:])
        return self._rows[relation]

    def text(self, setting: Setting) -> Value:
        return self.by_setting(interface.ARGUMENT)[setting][0][-1]
