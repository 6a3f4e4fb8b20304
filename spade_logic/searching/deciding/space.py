"""The search space: every way to name, type, order and connect some blocks, as clingo choices.

`_in_R` is the input relation R. `_odd(Level, What)` marks an oddity, which a witness avoids if it
can, the highest level first; it rules nothing out. A subclass may set three switches:

- `_gaps`: lists may have empty items, which count towards the bounds.
- `_respelt`: one UUID may have several names.
- `_orderly`, for samples only: each block has its own id and comes after its sources.
"""

from collections.abc import Iterable
from contextlib import suppress

from spade_logic.datalog.engines.clingo import fact
from spade_logic.datalog.language.values import Value
from spade_logic.documents import uuids
from spade_logic.rulebook import interface
from spade_logic.searching.deciding.programs import Program
from spade_logic.searching.deciding.slicing import Slice
from spade_logic.searching.deciding.theory import written
from spade_logic.searching.deciding.unknowns import SMALL, Domain, Pool, Unknown, domain_of


def _is_id(value: Value) -> bool:
    return bool(uuids.is_canonical(str(value)))


def _is_name(value: Value) -> bool:
    """Whether a block can be called this: a short code, a UUID, or "#…" if it repeats an id."""
    with suppress(ValueError):
        return str(value).startswith(("@", "#")) or bool(uuids.canonical(str(value)))
    return False


BLOCK = Pool("block", admits=_is_name, family="name")
MISSING = Pool("missing", admits=_is_name, family="name")
"""The ids that references give and no block has."""
ALIAS = Pool("alias", admits=_is_name, family="name")
"""Other ways in which blocks write an earlier block's id, such as a code that is bound to it."""
SPELLING = Pool("spelling", admits=_is_name, family="name", is_summary=True)
"""Other ways in which references write an id, the nil UUID among them."""
BLOCK_ID = Pool("block id", admits=_is_id, family="id")
MISSING_ID = Pool("missing id", admits=_is_id, family="id")
_ANY_ID = Pool("any id", admits=_is_id, is_summary=True)

# Symmetry breaking: slots number the blocks, and the symbols of each pool are used in order.
_BLOCKS = """
_slot(u("block", Slot), Slot) :- _blocks(Size), Slot = 1..Size.
_block(Block) :- _slot(Block, _).

{ _in_has_type(Block, Type) : _type(Type, _);
  _in_has_type(Block, u("unknown type", 1..Slot)) : _any_type } = 1 :- _slot(Block, Slot).
_odd(5, type(Block)) :- _in_has_type(Block, u(_, _)).

% A block that repeats an id is never a source: a reference to that id names the first.
{ _repeats(Block, First) : _block(First), First < Block } 1 :- _block(Block), not _orderly.
_repeat(Block) :- _repeats(Block, _).
:- _repeats(_, First), _repeat(First).
_in_has_id(Block, First) :- _repeats(Block, First).
_in_has_id(Block, Block) :- _block(Block), not _repeat(Block).
_odd(4, repeat(Block)) :- _repeat(Block).

_step(Block, Index, (Slot - 1) * Most + Index) :-
    _slot(Block, Slot), _references(Most), Index = 1..Most.
{ _in_reference(Block, Index, Source) : _block(Source), Source < Block;
  _in_reference(Block, Index, Source) : _block(Source), not _orderly;
  _in_reference(Block, Index, "") : not _orderly;
  _in_reference(Block, Index, u("missing", N)) : N = 1..Step, not _orderly
} 1 :- _step(Block, Index, Step).
_listed(Block, Index) :- _in_reference(Block, Index, _).
_uses(Block, Source) :- _in_reference(Block, _, Source).
:- _listed(Block, Index), Index > 1, not _listed(Block, Index - 1), not _gaps(_).
:- _uses(_, Source), _repeat(Source).
_missed(N, Step) :- _in_reference(Block, Index, u("missing", N)), _step(Block, Index, Step).
_missed(N, Step + 1) :- _missed(N, Step), _step(_, _, Step + 1).
:- _missed(N, Step), N > 1, not _missed(N - 1, Step - 1).
_odd(4, source(Block, Source)) :- _uses(Block, Source), not _block(Source).
_odd(1, late(Block, Index)) :- _listed(Block, Index), not _listed(Block, 1).
_odd(3, loop(Block)) :- _uses(Block, Block).

% The slots follow the dependencies, and every pipeline can be numbered in this way. First come the
% blocks that depend on no cycle, each after its sources. Then come those that wait for a cycle:
% each is in a run of slots that forms one, or uses an earlier block that waits. Last come the
% blocks that repeat an id, whose references count as those of the first block with that id.
_node(Slot) :- _slot(Block, Slot), not _repeat(Block).
:- _node(Slot), Slot > 1, not _node(Slot - 1).
_edge(From, To) :-
    _uses(Block, Source), _in_has_id(Block, First), _slot(First, From), _slot(Source, To).
{ _cycle(From, To) : _node(To), From <= To } 1 :- _node(From).
:- _cycle(From, To), Slot = From..To - 1, not _edge(Slot, Slot + 1).
:- _cycle(From, To), not _edge(To, From).
_waits(Slot) :- _cycle(From, _), _node(Slot), From <= Slot.
_held_up(From..To) :- _cycle(From, To).
_held_up(Slot) :- _edge(Slot, Earlier), _waits(Earlier), Earlier < Slot.
:- _waits(Slot), not _held_up(Slot).
:- _edge(Slot, Source), Slot <= Source, not _waits(Slot).
"""

_POSITIONS = """
{ _in_position(Block, Slot); _in_position(Block, 1..Size) : _blocks(Size), not _orderly;
  _in_position(Block, 1..Most) : _gaps(Most) } = 1 :- _slot(Block, Slot).
:- _in_position(One, Position), _in_position(Other, Position), One < Other.
:- _repeats(Block, First), _in_position(Block, P), _in_position(First, Q), P < Q.
_odd(0, moved(Block)) :- _in_position(Block, Position), not _slot(Block, Position).
"""

_PORTS = """
{ _in_explicit(Block, Index, Output) : _output(Output) } 1 :- _listed(Block, Index).
_is_explicit(Block, Index) :- _in_explicit(Block, Index, _).
{ _in_aimed(Block, Index, Input) : _input(Input) } 1 :- _is_explicit(Block, Index).
_is_aimed(Block, Index) :- _in_aimed(Block, Index, _).
_odd(2, explicit(Block, Index)) :- _is_explicit(Block, Index).
_odd(2, aimed(Block, Index)) :- _is_aimed(Block, Index).
"""

_SPELLINGS = """
_id(u("block", N), u("block id", N)) :- _in_has_id(_, u("block", N)).
_id(u("missing", N), u("missing id", N)) :- _uses(_, u("missing", N)).
_in_uuid(Block, Id) :- _in_has_id(Block, First), _id(First, Id).
_in_written(Name, Name) :- _id(Name, _).
_in_written(Block, First) :- _repeats(Block, First), not _alias(Block, _).
{ _by_uuid(Name) } :- _id(Name, _).
_in_binding(Name, Id) :- _id(Name, Id), not _by_uuid(Name).
_odd(3, uuid(Name)) :- _by_uuid(Name).

{ _alias(Block, u("alias", 2..Slot)) } 1 :- _repeat(Block), _slot(Block, Slot), _respelt.
:- _alias(Block, u(_, Slot)), not _alias(u("block", Slot), u("alias", Slot)).
:- _alias(Block, u(_, Slot)), _repeats(Block, First), not _repeats(u("block", Slot), First).
_in_written((Block; Alias), Alias) :- _alias(Block, Alias).
{ _in_binding(Alias, Id) } :- _alias(Block, Alias), _in_uuid(Block, Id).
{ _in_written(u("spelling", 0), u("spelling", 0)) } :- _listed(_, _), _respelt.
{ _in_binding(u("spelling", 0), u("any id", 0)) } :- _in_written(u("spelling", 0), _).
_two_names :- _in_written(_, u(("alias"; "spelling"), _)).
_odd(5, two_names) :- _two_names.
"""
_SECTIONS = {
    **dict.fromkeys((interface.HAS_TYPE, interface.HAS_ID, interface.REFERENCE), ""),
    **dict.fromkeys((interface.WRITTEN, interface.UUID, interface.BINDING), _SPELLINGS),
    **dict.fromkeys((interface.EXPLICIT, interface.AIMED), _PORTS),
    interface.POSITION: _POSITIONS,
}
STRUCTURE = frozenset(_SECTIONS)
"""The input relations that these choices decide."""


class Space:
    """A subclass adds the other inputs that the slice reads, to `lines` and `domains`.

    With `any_type`, a block may be of a type that has no manifest.
    """

    covers_every_file = True
    """False for a space that only proposes witnesses, and so need not be sound."""

    def __init__(self, program: Program, part: Slice, any_type: bool) -> None:
        self.program, self.part, references = program, part, program.bounds.references
        self.read = list(dict.fromkeys(relation for relation, _ in part.inputs.values()))
        manifests = program.project.catalog.everything
        self.lines = [_BLOCKS, fact("_references", (references,)), "_any_type." * any_type]
        self.lines += (fact("_type", (t, len(manifests[t].inputs))) for t in program.types)
        unknown = Pool("unknown type", admits=lambda name: name not in manifests, family="type")
        self.types = domain_of([*program.types, *[unknown] * any_type])
        outputs, inputs = ["", *self.port_names("output")], self.port_names("input")
        self.lines += (f"_output({written(name)})." for name in outputs)
        self.lines += (f"_input({written(n)})." for n in inputs if interface.AIMED in self.read)
        block, ids = domain_of([BLOCK]), domain_of([BLOCK_ID, MISSING_ID, _ANY_ID])
        names = domain_of([BLOCK, MISSING, ALIAS, SPELLING])
        self.domains: dict[str, list[Domain]] = {
            interface.HAS_TYPE: [block, self.types],
            interface.HAS_ID: [block, block],
            interface.POSITION: [block, SMALL],
            interface.REFERENCE: [block, SMALL, domain_of([BLOCK, MISSING, ""])],
            interface.EXPLICIT: [block, SMALL, domain_of(outputs)],
            interface.AIMED: [block, SMALL, domain_of(inputs)],
            interface.WRITTEN: [names, names],
            interface.UUID: [block, domain_of([BLOCK_ID])],
            interface.BINDING: [names, ids],
        }
        self.choose(self.read)

    def choose(self, relations: Iterable[str]) -> None:
        """Adds the choices that decide these input relations."""
        sections = dict.fromkeys(_SECTIONS.get(name, "") for name in relations)
        self.lines += (each for each in sections if each not in self.lines)

    def port_names(self, side: str) -> list[Value | Unknown]:
        """For "output" or "input": any port's name among the known types, or any other name."""
        manifests = self.program.project.catalog.everything.values()
        names = {p.name for m in manifests for p in (m.outputs if side == "output" else m.inputs)}
        other = Pool(f"other {side}", admits=lambda n: n not in {"", *names}, is_summary=True)
        return [*sorted(names - {""}), Unknown(other)]
