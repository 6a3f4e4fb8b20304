"""The pipelines that a search tries, as clingo's choices. `space` supplies the facts.

`_in_R` is the input relation R. `_odd(Level, What)` marks what a witness does without if it can,
the highest level first. `_beyond(What)` marks a choice that lies outside the space.
"""

BLOCKS = """
% A name that the goal or a rule gives may be a block's. Fillers are taken from the first on.
{ _block(Name) : _given(Name); _block(Name) : _filler(Name, _) } = Count :- _blocks(Count).
_block(Name) :- _filler(Name, Slot), _blocks(Count), Slot <= Count - Given, _given_count(Given).
:- _block(Name), _filler(Name, Slot), _filler(Earlier, Slot - 1), not _block(Earlier).

{ _in_has_type(Block, Type) : _type(Type, _) } = 1 :- _block(Block).
_odd(4, type(Block)) :- _in_has_type(Block, Type), _unknown(Type).
_beyond("has_type") :- _in_has_type(_, Type), _unknown(Type), not _unknown_types_count.

% The reader calls a block that repeats an id "#5". Here it keeps its name, but is never a source.
{ _repeats(Block, First) : _block(First), First != Block } 1 :- _block(Block), _filler(Block, _).
_repeat(Block) :- _repeats(Block, _).
:- _repeats(_, First), _repeat(First).
_in_has_id(Block, First) :- _repeats(Block, First).
_in_has_id(Block, Block) :- _block(Block), not _repeat(Block).
_odd(4, repeat(Block)) :- _repeat(Block).

{ _in_reference(Block, Index, Source) : _target(Source) } 1 :- _block(Block), _index(Index).
_listed(Block, Index) :- _in_reference(Block, Index, _).
_uses(Block, Source) :- _in_reference(Block, _, Source).
:- _listed(Block, Index), Index > 1, not _listed(Block, Index - 1).
:- _uses(_, Source), _repeat(Source).
:- _uses(_, Source), _filler(Source, _), not _block(Source).
_odd(4, source(Block, Source)) :- _uses(Block, Source), not _block(Source).
_odd(3, loop(Block)) :- _uses(Block, Block).
_odd(1, back(Block, Source)) :- _uses(Block, Source), _filler(Block, S), _filler(Source, T), S < T.
"""

# Any pipeline can be numbered so. First come the blocks that wait for no cycle, each after its
# sources. Each of the rest is in a run of slots that form a cycle, or uses an earlier one that
# waits. Last come the blocks that repeat an id, whose references count for the first with that id.
IN_DEPENDENCY_ORDER = """
_node(Slot) :- _filler(Block, Slot), not _repeat(Block).
:- _node(Slot), Slot > 1, not _node(Slot - 1).
_edge(From, To) :-
    _uses(Block, Source), _in_has_id(Block, First), _filler(First, From), _filler(Source, To).
{ _cycle(From, To) : _node(To), From <= To } 1 :- _node(From).
:- _cycle(From, To), Slot = From..To - 1, not _edge(Slot, Slot + 1).
:- _cycle(From, To), not _edge(To, From).
_waits(Slot) :- _cycle(From, _), _node(Slot), From <= Slot.
_held_up(From..To) :- _cycle(From, To).
_held_up(Slot) :- _edge(Slot, Earlier), _waits(Earlier), Earlier < Slot.
:- _waits(Slot), not _held_up(Slot).
:- _edge(Slot, Source), Slot <= Source, not _waits(Slot).
"""

POSITIONS = """
{ _in_position(Block, 1..Count) } = 1 :- _block(Block), _blocks(Count).
:- _in_position(One, Position), _in_position(Other, Position), One < Other.
:- _repeats(Block, First), _in_position(Block, P), _in_position(First, Q), P < Q.
_odd(0, moved(Block)) :- _in_position(Block, Position), not _filler(Block, Position).
"""

ANY_ORDER_OF_NAMES = """
{ _precedes(One, Other) } :- _name(One), _name(Other), One < Other.
_precedes(Other, One) :- _name(One), _name(Other), One < Other, not _precedes(One, Other).
:- _precedes(A, B), _precedes(B, C), _precedes(C, A), A < B, A < C.
_precedes((""; Nil), Name) :- _name(Name), _nil(Nil), Name != Nil.
"""

REAL_ORDER_OF_NAMES = """
_precedes(One, Other) :- _name(One), _name(Other), One < Other.
_precedes((""; Nil), Name) :- _name(Name), _nil(Nil), Name != Nil.
"""

EXPLICIT_REFERENCES = """
{ _in_explicit(Block, Index, Output) : _output(Output) } 1 :- _listed(Block, Index).
_is_explicit(Block, Index) :- _in_explicit(Block, Index, _).
{ _in_aimed(Block, Index, Input) : _input(Input) } 1 :- _is_explicit(Block, Index).
_is_aimed(Block, Index) :- _in_aimed(Block, Index, _).
_odd(2, explicit(Block, Index)) :- _is_explicit(Block, Index).
_odd(2, aimed(Block, Index)) :- _is_aimed(Block, Index).

_in_reference_key(Block, Index, "block") :-
    _is_explicit(Block, Index), not _in_reference(Block, Index, "").
_in_reference_key(Block, Index, "output") :-
    _is_explicit(Block, Index), not _in_explicit(Block, Index, "").
_in_reference_key(Block, Index, "as") :- _is_aimed(Block, Index).
"""

SPELLINGS = """
_in_file(Name) :- _in_has_id(Name, Name).
_in_file(Name) :- _uses(_, Name), _name(Name).
{ _by_uuid(Name) } :- _in_file(Name), not _given(Name).
_odd(3, uuid(Name)) :- _by_uuid(Name), not _given(Name).
_in_binding(Name, Id) :- _in_file(Name), _id(Name, Id), not _by_uuid(Name).
_in_uuid(Block, Id) :- _in_has_id(Block, First), _id(First, Id).
_in_written(Name, Name) :- _in_file(Name).
_in_written(Nil, Nil) :- _uses(_, ""), _nil(Nil).
_in_written(Block, First) :- _repeats(Block, First), not _aliased(Block).

% One UUID can be written in two ways, or be bound to two codes by a lockfile.
{ _aliased(Block) } :- _repeat(Block).
_in_written((Block; Alias), Alias) :- _aliased(Block), _alias(Alias).
_in_binding(Alias, Id) :- _aliased(Block), _alias(Alias), _in_uuid(Block, Id).
_beyond("written") :- _aliased(_).
"""

# A setting stands for all those values of one arg that the goal cannot tell apart.
ARGS = """
_takes(Block, Name) :- _in_has_type(Block, Type), _declared(Type, Name).
_may_have(Block, Name) :- _takes(Block, Name).
_may_have(Block, Name) :- _block(Block), _stray(Name).
{ _arg(Block, Setting) : _setting(Setting, Name) } 1 :- _may_have(Block, Name).
_has_arg(Block, Name) :- _arg(Block, Setting), _setting(Setting, Name).
_is_good(Block, Name) :-
    _in_has_type(Block, Type), _good(Type, Setting), _arg(Block, Setting), _setting(Setting, Name).
_odd(4, arg(Block, Name)) :- _takes(Block, Name), not _has_arg(Block, Name).
_odd(4, arg(Block, Name)) :- _has_arg(Block, Name), not _takes(Block, Name).
_odd(2, value(Block, Name)) :- _takes(Block, Name), not _is_good(Block, Name).
_text(Text) :- _arg(_, Setting), _text_of(Setting, Text).
"""

# A block that is `_apart` gets an arg that no other has, which stands for any difference in args.
LOOK_ALIKES = """
{ _apart(Block) } :- _listed(Block, 2).
_odd(4, apart(Block)) :- _apart(Block).
_pair(A, B) :- _block(A), _block(B), A != B, not _apart(A), not _apart(B).
_unlike(A, B) :- _pair(A, B), _in_has_type(A, Type), not _in_has_type(B, Type).
_unlike(A, B) :- _pair(A, B), _uses(A, Source), not _uses(B, Source).
_unlike(A, B) :- _pair(A, B), _arg(A, Setting), not _arg(B, Setting).
_alike(A, B) :-
    _pair(A, B), not _unlike(A, B), not _unlike(B, A), _listed(A, 2), _listed(B, 2),
    _in_position(A, P), _in_position(B, Q), Q < P.
_spelt(Block, Index, source(Source)) :- _in_reference(Block, Index, Source).
_spelt(Block, Index, output(Output)) :- _in_explicit(Block, Index, Output), Output != "".
_spelt(Block, Index, as(Input)) :- _in_aimed(Block, Index, Input).
_respelt(A, B) :- _pair(A, B), _spelt(A, Index, Part), not _spelt(B, Index, Part).
_respelt(B, A) :- _respelt(A, B).
_copy(A) :- _alike(A, B), not _respelt(A, B).
_in_look_alike(A, B, "references") :- _alike(A, B), _respelt(A, B), not _copy(B).
{ _in_look_alike(A, B, "secrets") } :- _block(A), _block(B), A != B.
_beyond("secret_trait") :- _in_look_alike(_, _, "secrets").
"""

# What one call of the solver asks for.
AIMS = """
{ _want(goal; inside) }.
{ _want(overflow(Cap)) } :- _overflow(Cap).
:- _want(goal), not _goal.
:- _want(goal), _overflow(_).
:- _want(inside), _beyond(_).
{ _want(fewer(1..Count * Most)) } :- _blocks(Count), _index(Most), not _index(Most + 1).
:- _want(fewer(Count)), Count <= #count { Block, Index : _listed(Block, Index) }.

_odd(5, What) :- _beyond(What).
#minimize { 1@Level + 1, What : _odd(Level, What) }.
#minimize { Args@0, Block : _in_has_type(Block, Type), _type(Type, Args) }.
#show _in_has_type/2. #show _in_position/2. #show _repeats/2. #show _by_uuid/1.
#show _in_reference/3. #show _in_explicit/3. #show _in_aimed/3. #show _arg/2.
#show _apart/1. #show _precedes/2. #show _beyond/1.
"""
