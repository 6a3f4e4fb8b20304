"""The values that the search tries for each arg. Every value here is YAML text."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, pairwise, product
from typing import Any

from spade_logic.datalog.language.lowering import helper_role
from spade_logic.datalog.language.syntax import ANY, Atom, Clause, Var, as_written, operands
from spade_logic.datalog.language.values import TESTS, Row, Value, in_order, number
from spade_logic.documents.pipeline import Pipeline
from spade_logic.documents.reader import read_document
from spade_logic.documents.scalars import Typed, resolve, spelled
from spade_logic.documents.source import Source
from spade_logic.rulebook import interface
from spade_logic.searching.deciding.programs import Program
from spade_logic.searching.deciding.solving import Solution
from spade_logic.searching.deciding.theory import leaves
from spade_logic.searching.deciding.unknowns import Unknown
from spade_logic.support.errors import InputError
from spade_logic.support.resources import is_built_in

# Values of each kind that the YAML reader tells apart.
_KINDS = {
    "string": ("text", '""'),
    "number": ("1", "0", "-1", "2.5", "1e6"),
    "boolean": ("true", "false"),
    "null": ("null",),
    "list": ("[a]",),
    "mapping": ("{a: b}",),
    "octal": ("010",),
    "timestamp": ("2024-01-01",),
}
_PLAIN = {"number": ["1", "2"], "boolean": ["false", "true"]}
_MORE_STRAYS = ("extra_2", "extra_3", "extra_4")
_ORDERS = ("<", "<=", ">", ">=")
_GLOB_PART = re.compile(r"\[!.[^]]*]|\[(.)[^]]*]|[*?]", re.DOTALL)
_MOST_COMBINED = 64
_MOST_FRAMES = 4
_SMALL_TABLE = 12
Mention = tuple[Value, str]
"""A constant of a clause, and the test that uses it: an operator, or "arg" or "item"."""


class Values:
    def __init__(self, program: Program) -> None:
        self._program = program
        book = program.project.book
        own = (c for c in book.clauses if not is_built_in(c.place.path))
        self._clauses = [*program.goal.clauses, *own]

    @cached_property
    def good(self) -> dict[str, dict[str, list[str]]]:
        """For each type's args, in the manifest's order, the values likeliest to run."""
        project = self._program.project
        types = project.all_types
        known: dict[Row, list[str]] = {row[:2]: [] for row in types.rows(interface.SCALAR_INPUT)}
        for name, arg, kind, value in in_order(types.rows(interface.DEFAULT_VALUE)):
            known[name, arg].append(spelled(str(value)) if kind == "string" else str(value))
        numbers = {row[:2] for row in types.rows(interface.SCALAR_INPUT) if row[2] == "number"}
        for name, arg, value in in_order(types.rows(interface.ALLOWED)):
            known[name, arg].append(list(_ways_to_write(value))[-((name, arg) in numbers)])
        for name, arg, form in in_order(types.rows(interface.HAS_FORM)):
            for _, sample in types.matching(interface.FORM_SAMPLE, {0: form}):
                known[name, arg].append(spelled(str(sample)))
        return {
            name: {
                port.name: [*known[name, port.name], *_PLAIN.get(port.type, ["text"])]
                for port in project.catalog.everything[name].inputs
                if (name, port.name) in known
            }
            for name in self._program.types
        }

    def good_for(self, block: Unknown, type_name: str) -> dict[str, list[str]]:
        """The good values for one block. It gets a path of its own, so that no writes collide."""
        args = self.good.get(type_name, {})
        return {name: _numbered(good[0], [block.number]) + good for name, good in args.items()}

    def like(self, solution: Solution, block: Unknown, type_name: str) -> dict[str, str]:
        """Real args for a block of the abstraction: good ones, unless its model has others."""
        args = {name: good[0] for name, good in self.good_for(block, type_name).items()}
        for owner, name, kind, text in solution.rows.get("_given", ()):
            if owner == block and kind in _KINDS:
                args[name] = _KINDS[kind][0]
                if isinstance(text, str) and (text or kind == "string"):
                    args[name] = spelled(text) if kind == "string" else text
        return args

    @cached_property
    def strays(self) -> list[str]:
        """The args that a block may have though its type does not take them."""
        return sorted({"extra", *(str(name) for name in self._mentions if name is not None)})

    @cached_property
    def texts(self) -> set[str]:
        """The texts that the user's clauses mention apart from any arg. They may name ports."""
        mentions = self._mentions.get(None, ())
        return {v for m in mentions for v in _near(*m) if isinstance(v, str) and len(v) < 40}

    @cached_property
    def tried(self) -> dict[str, list[str]]:
        """Every value to try for each arg. Good ones come first, to win among equivalent ones."""
        tried: dict[str, dict[str, None]] = {name: {} for name in self.strays}
        for name, listed in (each for args in self.good.values() for each in args.items()):
            tried.setdefault(name, {}).update(dict.fromkeys(listed))
        common = _spellings(self._mentions.get(None, set()), [])
        for name, values in tried.items():
            firsts = sorted({args[name][0] for args in self.good.values() if name in args})
            own = _spellings(self._mentions.get(name, set()), firsts[:_MOST_FRAMES])
            paths = _numbered(next(iter(values), ""), [1, 2, 3])
            values.update(dict.fromkeys([*paths, *own, *common, *chain(*_KINDS.values())]))
        for arg, value in self._in_examples():
            for name in tried if arg is None else tried.keys() & {arg}:
                tried[name][value] = None
        tried |= {name: {"text": None} for name in _MORE_STRAYS}
        return {name: list(own) for name, own in tried.items()}

    @cached_property
    def _mentions(self) -> dict[Value | None, set[Mention]]:
        """The constants of each of the user's clauses, under the args that it names, or None."""
        found: dict[Value | None, set[Mention]] = {}
        for clause in self._clauses:
            mentions = set(self._constants(clause))
            names: list[Value | None] = [value for value, operator in mentions if operator == "arg"]
            for name in names or [None]:
                found.setdefault(name, set()).update(m for m in mentions if m[1] != "arg")
        for name, rows in self._program.goal.tables.items():
            ours = self._program.table(name.partition("#")[2]) or ()
            cells = {cell for row in set(rows).symmetric_difference(ours) for cell in row}
            changed = sorted(cells, key=str)[:_MOST_COMBINED]
            found.setdefault(None, set()).update((cell, "==") for cell in changed)
        return found

    def _constants(self, clause: Clause) -> Iterator[Mention]:
        tests = [each for each in clause.body if not isinstance(each, Atom)]
        for test in tests:
            yield from ((v, test.operator) for side in operands(test) for v in leaves(side, Value))
        for atom in clause.atoms:
            declared = self._program.relations.get(atom.relation)
            kinds = list(declared.columns.values()) if declared else ["value"] * len(atom.terms)
            roles = ["==" if kind in ("text", "number", "value") else kind for kind in kinds]
            columns = list(zip(atom.terms, roles, strict=False))
            pairs = [(term, role) for term, role in columns if not isinstance(term, Var)]
            if atom.relation != interface.FINDING:
                yield from (pair for pair in pairs if pair[1] in ("==", "arg"))
            if as_written(atom)[0] == "split" and len(pairs) > 1:
                _, separator, at, part = atom.terms[:4]
                earlier = at if isinstance(at, int) and at < _MOST_COMBINED else 1
                last = "x" if isinstance(part, Var) else str(part)
                yield f"x{separator}" * earlier + last, "=="
            if "pointer" in kinds and pairs:
                path, value = atom.terms[kinds.index("pointer") :][:2]
                item = "a" if isinstance(value, Var) else value
                yield json.dumps([path if isinstance(path, str) else "", item]), "item"
            rows = self._program.table(atom.relation) or ()
            if len(rows) <= _SMALL_TABLE or helper_role(atom.relation):
                read = [n for n, (term, role) in enumerate(columns) if term != ANY and role == "=="]
                cells = (row[n] for row in rows for n in read)
                yield from product(cells, {test.operator for test in tests} or ["=="])

    def _in_examples(self) -> Iterator[tuple[str | None, str]]:
        """The scalar args of the rules' examples, as names and values.

        In a failing example of a rule that the goal names, the name is None: try it for any arg.
        """
        book = self._program.project.book
        atoms = (a for c in self._program.goal.clauses for a in c.atoms if not a.negated)
        words = {word for atom in atoms for word in (atom.relation, *atom.terms)}
        wanted = {n for n, r in book.rules.items() if words & {n, *(f.relation for f in r.forms)}}
        for example in (each for each in book.examples if "args" in each.pipeline):
            with suppress(InputError):
                pipeline = Pipeline(read_document(Source.of_text("example", example.pipeline)))
                for name, value in chain(*(args.items() for args in pipeline.args.values())):
                    if isinstance(value, str):
                        text = (value or "null") if isinstance(value, Typed) else spelled(value)
                        yield None if example.fails and example.rule in wanted else name, text


def _numbered(value: str, numbers: Iterable[int]) -> list[str]:
    """If the value is a path, a copy of it for each number."""
    return [f'{value[:-1]}_{n}"' for n in numbers if value.startswith('"/')]


def _spellings(mentions: Collection[Mention], good: Sequence[str]) -> list[str]:
    """As YAML, values that pass or just fail these tests. `good` values serve as patterns."""
    found = {each for value, operator in mentions for each in _near(value, operator)}
    limits = sorted({v for v, test in mentions if test in _ORDERS and not isinstance(v, str)})
    found |= {number((low + high) / 2) for low, high in pairwise(limits) if high - low <= 1}
    starts, parts, ends = (
        sorted({str(value) for value, operator in mentions if operator == wanted})
        for wanted in ("starts_with", "contains", "ends_with")
    )
    # A value that runs, such as a URI, may still do so with a part put in before its last word.
    stems = [
        re.split(r"(?=\b\w+$)", each.strip('"') + "/x" * each.endswith('/"'), maxsplit=1)
        for each in good
    ]
    frames = [("x", ""), *((stem[0], "".join(stem[1:])) for stem in stems)]
    combined = [
        f"{start}{before}{part}{after}{end}"
        for start, part, end in product(["", *starts], {"", *parts, "".join(parts)}, ["", *ends])
        for before, after in frames
    ]
    found.update(combined if (starts or parts or ends) and len(combined) <= _MOST_COMBINED else ())
    values = [value for (value,) in in_order(zip(found))]
    spellings = [each for value in values for each in _ways_to_write(value)]
    items = sorted((json.loads(str(v)) for v, test in mentions if test == "item"), key=str)
    if items:
        groups = [items, *([each] for each in items), *([["", each]] for each in values)]
        spellings += (json.dumps(_nested(group)) for group in groups)
    return spellings


def _near(value: Value, operator: str) -> Iterable[Value]:
    """Values on each side of one test against a constant."""
    if operator == "item":
        return []
    if not isinstance(value, str):
        return (value - 1, value, value + 1) if operator in _ORDERS else [value]
    if operator == "matches":
        return [_GLOB_PART.sub(lambda part: part[1] or "x", value)]
    if operator == "regex":  # Enough for a pattern that is plain text, or a choice among such.
        parts = re.sub(r"\(\?\w*[:)]|(?<!\\)[()^$]|\.[*+]|\\(?=\W)", "", value).split("|")
        return [part for part in parts if TESTS["regex"](part, value)]
    return (value, value + "x") if operator in (*_ORDERS, "starts_with") else [value]


def _nested(items: Sequence[Sequence[Any]]) -> object:
    """A list or a mapping that has each value at its JSON Pointer, or anywhere if that is ""."""
    steps: dict[str, list[tuple[str, object]]] = {}
    for pointer, value in (each for each in items if each[0]):
        step, slash, rest = pointer[1:].partition("/")
        key = step.replace("~1", "/").replace("~0", "~")
        steps.setdefault(key, []).append((slash + rest, value))
    inner = {key: _nested(own) if own[0][0] else own[0][1] for key, own in steps.items()}
    loose = [value for pointer, value in items if not pointer]
    if all(key.isdecimal() and len(key) < 4 for key in inner):
        length = max(map(int, inner), default=-1) + 1
        return [*(inner.get(str(at), 0) for at in range(length)), *loose]
    return inner | ({"others": loose} if loose else {})


def _ways_to_write(value: Value) -> Iterator[str]:
    """YAML for a value. Rules see booleans and lists as text, so such text also comes unquoted."""
    if not isinstance(value, str):
        yield repr(value)
        return
    yield spelled(value)
    if value and value != "<<" and isinstance(resolve(value), Typed):
        yield value
    elif value[:1] in ("[", "{"):
        with suppress(ValueError):
            yield json.dumps(json.loads(value))
