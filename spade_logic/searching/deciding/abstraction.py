"""The abstraction: a space that over-approximates every real file within the bounds.

An input relation that is not modelled here, or in `space`, is free: it may have any rows.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from types import SimpleNamespace

from spade_logic.datalog.engines.clingo import call, fact, rule
from spade_logic.datalog.language.syntax import ANY
from spade_logic.datalog.language.values import Row, Rows, Value
from spade_logic.documents.scalars import kind_of, resolve
from spade_logic.facts.arg_texts import ARG_TEXT_FACTS
from spade_logic.rulebook import interface
from spade_logic.searching.deciding.programs import Program
from spade_logic.searching.deciding.slicing import Slice
from spade_logic.searching.deciding.space import BLOCK, STRUCTURE, Space
from spade_logic.searching.deciding.theory import written
from spade_logic.searching.deciding.unknowns import (
    ANY_NUMBER,
    ANY_TEXT,
    ANY_VALUE,
    Domain,
    Pool,
    Unknown,
    domain_of,
)

_KINDS = ("string", "number", "octal", "boolean", "null", "timestamp", "list", "mapping")
_JSON = Pool("JSON", admits=lambda text: str(text).startswith(("[", "{")))
# The rows that these have for an arg's text follow from that text alone.
_OF_A_TEXT = ("numeral", "trimmed", "list_item", "uri", "json_item", "json_field", "json_fault")
_ARGUMENT_ITEM = "argument_item"
_MODELLED_ARGS = (interface.ARGUMENT, interface.ARGUMENT_VALUE, _ARGUMENT_ITEM)
_MOST_TRACKED = 3
_MOST_LISTED = 16

# A few args are tracked: each has one kind and one text, which is a listed one or else a symbol.
# Every other arg has summaries. `_takes` gives each type one more summary, as the name of all the
# args that the type does not declare.
_ARGS = """
_may_have(Block, Name) :- _in_has_type(Block, Type), _takes(Type, Name).
{ _has(Block, Name) } :- _may_have(Block, Name).
_arg(Block, Name, Type) :- _has(Block, Name), _in_has_type(Block, Type), _takes(Type, Name).
_odd(1, arg(Block, Name)) :- _has(Block, Name), not _tracked(Name).

{ _kind(Block, Name, Kind) : _is_kind(Kind) } = 1 :- _has(Block, Name), _tracked(Name).
{ _text(Block, Name, Text) : _listed_text(Text);
  _text(Block, Name, u("text", 1..Slot * Count)) : _tracked_count(Count)
} = 1 :- _has(Block, Name), _tracked(Name), _slot(Block, Slot).
_given(Block, Name, Kind, Text) :-
    _kind(Block, Name, Kind), _text(Block, Name, Text), _spells(Text, Kind).
:- _kind(Block, Name, Kind), _text(Block, Name, Text), not _spells(Text, Kind).
_nests(("list"; "mapping")).
_spells("", Kind) :- _nests(Kind).
_spells(Text, "string") :- _listed_text(Text).
_spells(u("text", 1..Size * Count), Kind) :-
    _blocks(Size), _tracked_count(Count), _is_kind(Kind), not _nests(Kind).

% The texts that some arg has. Only those get facts such as numeral.
_read(Text) :- _text(_, _, Text).
{ _read(Text) } :- _spells(Text, _).
{ _in_numeral(u("text", N), u("number", N), u("rewritten", N)) } :- _read(u("text", N)).

_value(Block, Name, Text) :- _given(Block, Name, ("string"; "timestamp"), Text).
_value(Block, Name, "null") :- _given(Block, Name, "null", _).
{ _value(Block, Name, ("true"; "false")) } = 1 :- _given(Block, Name, "boolean", _).
_numeric(Block, Name, Text) :- _given(Block, Name, ("number"; "octal"), Text).
_value(Block, Name, Number) :- _numeric(Block, Name, Text), _in_numeral(Text, Number, _).
_value(Block, Name, Text) :- _numeric(Block, Name, Text), not _in_numeral(Text, _, _).
_value(Block, Name, u("JSON", Slot * Count + N)) :-
    _given(Block, Name, Kind, _), _nests(Kind), _slot(Block, Slot), _tracked_count(Count),
    _tracked(Name, N).
_tracked(Name) :- _tracked(Name, _).

_given(Block, Name, u("any text", 0), u("any text", 0)) :- _has(Block, Name), not _tracked(Name).
_value(Block, Name, u("any value", 0)) :- _has(Block, Name), not _tracked(Name).
_may_nest(Block, Name) :- _given(Block, Name, ("list"; "mapping"; u("any text", 0)), _).
"""
_ARG_INPUTS = {
    interface.ARGUMENT: "_in_argument(B, N, K, X, T) :- _given(B, N, K, X), _arg(B, N, T).",
    interface.ARGUMENT_VALUE: "_in_argument_value(B, N, V, T) :- _value(B, N, V), _arg(B, N, T).",
    _ARGUMENT_ITEM: """
        { _in_argument_item(B, N, u("any text", 0), u("any value", 0), T) } :-
            _may_nest(B, N), _arg(B, N, T).""",
}


def is_free(program: Program, relation: str) -> bool:
    """Whether the search varies this input only in the abstraction, and in no witness."""
    is_about_args = program.is_about_args(relation) or relation in ARG_TEXT_FACTS.relations
    return relation not in STRUCTURE and not is_about_args


class Abstraction(Space):
    def __init__(self, program: Program, part: Slice) -> None:
        super().__init__(program, part, program.has_unknown_types)
        self.lines += ["_respelt.", fact("_gaps", (program.bounds.blocks,))]
        if any(name in self.read for name in (*_MODELLED_ARGS, *_OF_A_TEXT)):
            self._add_args()
        for name in (each for each in self.read if each not in self.domains):
            self._add_free(name)

    def _add_free(self, relation: str) -> None:
        """Lets an input have a row of summaries or none, once for each block if it has a Block."""
        kinds, body = self.program.kinds(relation), []
        self.domains[relation] = [domain_of([_summary(kind)]) for kind in kinds]
        terms = [written(Unknown(_summary(kind))) for kind in kinds]
        if list(self.program.relations[relation].columns.items())[:1] == [("Block", "block")]:
            terms[0], self.domains[relation][0], body = "B", domain_of([BLOCK]), ["_block(B)"]
            if self.program.is_about_args(relation):
                terms[-1], body = "T", ["_in_has_type(B, T)"]
                self.domains[relation][-1] = self.types
        self.lines.append(rule(f"{{ {call(f'_in_{relation}', terms)} }}", body))

    def _add_args(self) -> None:
        """Models the args. Which are tracked, and which texts listed, never affects soundness."""
        program, types = self.program, self.program.project.all_types
        declared = [row[:2] for row in types.rows(interface.SCALAR_INPUT)]
        about = program.named.intersection(program.types) or program.types
        choices = [row for row in types.rows(interface.ALLOWED) if row[0] in about]
        tracked = _tracked(program.named, declared, choices)
        values = program.named - {*program.types, *program.project.book.rules, *tracked}
        own = {str(row[2]) for row in choices if row[1] in tracked}
        listed = {
            "",
            *map(str, values if tracked else ()),
            *(own if len(own) <= _MOST_LISTED else ()),
        }
        self.lines += [_ARGS, fact("_tracked_count", (len(tracked),))]
        self.lines += (fact("_is_kind", (kind,)) for kind in _KINDS)
        self.lines += (fact("_tracked", (name, at)) for at, name in enumerate(tracked))
        for text in sorted(listed):
            self.lines.append(fact("_listed_text", (text,)))
            self.lines.append(fact("_spells", (text, kind_of(resolve(text)))))
        # Where the clauses pair each arg with its type, tracking an undeclared arg is costly.
        uses = (use for use in self.part.inputs.values() if use[0] in _MODELLED_ARGS)
        is_typed = any(pattern[-1] != ANY for _, pattern in uses)
        names = domain_of(self._arg_names(declared, tracked, about if is_typed else program.types))
        texts = self._add_texts(listed)
        numbers = self.domains["numeral"][1] - {ANY_NUMBER}
        others = domain_of(["null", "true", "false", _JSON, ANY_VALUE])
        columns: dict[str, list[Domain]] = {
            interface.ARGUMENT: [domain_of([*_KINDS, ANY_TEXT]), texts | {ANY_TEXT}],
            interface.ARGUMENT_VALUE: [texts | numbers | others],
            _ARGUMENT_ITEM: [domain_of([ANY_TEXT]), domain_of([ANY_VALUE])],
        }
        for relation in filter(self.read.__contains__, _MODELLED_ARGS):
            self.domains[relation] = [domain_of([BLOCK]), names, *columns[relation], self.types]
            self.lines.append(_ARG_INPUTS[relation])

    def _arg_names(
        self, declared: Sequence[Row], tracked: Sequence[str], about: Collection[Value]
    ) -> Iterator[Value | Pool]:
        """Says which args each type may have, and yields their names."""
        for type_name in (*self.program.types, None):
            own = {str(name) for owner, name in declared if owner == type_name}
            own.update(tracked if type_name is None or type_name in about else ())
            stray = Pool(f"stray {type_name}", admits=_none_of(own), is_summary=True)
            owner = written(type_name) if type_name else 'u("unknown type", 1..Size)'
            for name in (*map(written, sorted(own)), written(Unknown(stray))):
                self.lines.append(f"_takes({owner}, {name}) :- _blocks(Size).")
            yield from own
            yield stray

    def _add_texts(self, listed: Collection[str]) -> Domain:
        """Models the facts about args' texts: the real ones for a listed text, and else any."""
        text = Pool("text", admits=_none_of(listed), family="text")
        other = Pool("other text", admits=text.admits, family="text", is_summary=True)
        number, rewritten = Pool("number", is_text=False), Pool("rewritten")
        text.determines[number] = rewritten.determines[number] = lambda t: _numeral(t)[0]
        # From a million up, how Spade rewrites a number depends on how it was written.
        number.determines[rewritten] = lambda n: _numeral(n)[1] if abs(float(n)) < 1e6 else None
        for relation in (each for each in _OF_A_TEXT if each in self.read or each == "numeral"):
            rows = _facts(relation, sorted(listed))
            summaries = list(map(_summary, self.program.kinds(relation)[1:]))
            rest, head = [written(Unknown(pool)) for pool in summaries], f"_in_{relation}"
            for row in rows:
                cells = list(map(written, row))
                self.lines.append(rule(call(head, cells), [f"_read({cells[0]})"]))
            self.lines.append(f"{{ {call(head, [written(Unknown(other)), *rest])} }}.")
            columns = ([pool, *(row[at] for row in rows)] for at, pool in enumerate(summaries, 1))
            self.domains[relation] = [domain_of([*listed, text, other]), *map(domain_of, columns)]
            if relation == "numeral":
                self.domains[relation][1] |= {number}
                self.domains[relation][2] |= {rewritten}
            else:
                symbol = 'u("text", N)'
                self.lines.append(f"{{ {call(head, [symbol, *rest])} }} :- _read({symbol}).")
        return domain_of([*listed, text])


def _tracked(
    named: Collection[Value], declared: Iterable[Row], choices: Sequence[Row]
) -> list[str]:
    """The args to track: those that the goal names and, if they are few, those with choices."""
    with_choices = {name for _, name, _ in choices}
    names = {name for _, name in declared if name in named}
    if len(names | with_choices) <= _MOST_TRACKED:
        names |= with_choices
    return sorted(map(str, names))[:_MOST_TRACKED]


def _none_of(texts: Collection[str]) -> Callable[[Value], bool]:
    return lambda value: value not in texts


def _facts(relation: str, texts: list[str]) -> Rows:
    return ARG_TEXT_FACTS.relations[relation](SimpleNamespace(arg_texts=texts))


def _numeral(text: Value) -> Sequence[Value | None]:
    return next((row[1:] for row in _facts("numeral", [str(text)])), (None, None))


def _summary(kind: str) -> Pool:
    if kind in ("number", "index", "position"):
        return ANY_NUMBER
    return ANY_TEXT if kind in ("block", "type", "arg", "id", "pointer") else ANY_VALUE
