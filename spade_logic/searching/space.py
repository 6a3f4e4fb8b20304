"""The pipelines of one size, as the inputs of one slice; and the way back from a model."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from spade_logic.datalog.engines.clingo import call, fact
from spade_logic.datalog.language.values import Row
from spade_logic.documents import uuids
from spade_logic.facts.arg_texts import ARG_TEXT_FACTS
from spade_logic.rulebook import interface
from spade_logic.searching import choices
from spade_logic.searching.arg_choices import ArgChoices, Args
from spade_logic.searching.arguments import STRAY_ARG
from spade_logic.searching.domains import DANGLING, UNKNOWN_TYPE, Domains
from spade_logic.searching.drafts import Block, Draft, Reference, is_name
from spade_logic.searching.fixed_inputs import FixedInputs
from spade_logic.searching.grounding import narrowing
from spade_logic.searching.ports import PortNames
from spade_logic.searching.slicing import KEPT, Slice
from spade_logic.searching.sorts import Sort, Sorts, sort_of

_ALIAS = "@alias"
_SECTIONS: dict[str, tuple[str, ...]] = {
    interface.HAS_TYPE: (),
    interface.HAS_ID: (),
    interface.REFERENCE: (),
    interface.POSITION: (choices.POSITIONS,),
    interface.EXPLICIT: (choices.EXPLICIT_REFERENCES,),
    interface.AIMED: (choices.EXPLICIT_REFERENCES,),
    interface.WRITTEN: (choices.SPELLINGS,),
    interface.UUID: (choices.SPELLINGS,),
    interface.BINDING: (choices.SPELLINGS,),
    interface.LOOK_ALIKE: (choices.LOOK_ALIKES, choices.POSITIONS, choices.EXPLICIT_REFERENCES),
}
"""The input relations that the choices decide wholly, apart from those about args."""
ALWAYS_CHOSEN = {n for n, own in _SECTIONS.items() if choices.EXPLICIT_REFERENCES not in own}
_KIND_SORTS = {
    "block": Sort.NAME,
    "index": Sort.SMALL,
    "position": Sort.SMALL,
    "type": Sort.TEXT,
}
Chosen = Mapping[str, Sequence[Row]]
"""The shown atoms of a model."""


class Space:
    def __init__(self, domains: Domains, part: Slice, args: Args) -> None:
        self._domains = domains
        self._outputs = PortNames(domains, part, interface.EXPLICIT)
        self._inputs = PortNames(domains, self._outputs.part, interface.AIMED)
        self.part = self._inputs.part
        signs = part.signs()
        self._fixed = FixedInputs(domains, self.part, signs)
        # A name that an input only looks for to spoil the goal is no better than any other.
        helping = [name for name in part.inputs if True in signs[name]]
        self.given = sorted(map(str, filter(is_name, part.constants(helping))))
        self.args = ArgChoices(domains, part, args)
        self._plain_uses = {n: use for n, use in part.inputs.items() if n not in self.args.uses}

    @cached_property
    def sorts(self) -> Sorts:
        sorts = {}
        for name, (relation, pattern) in self.part.inputs.items():
            columns = enumerate(zip(self._domains.kinds(relation), pattern, strict=True))
            kept = [(at, kind) for at, (kind, use) in columns if use == KEPT]
            sorts[name] = [self._sort(relation, at, kind) for at, kind in kept]
        return sorts

    def _sort(self, relation: str, column: int, kind: str) -> Sort:
        if kind in _KIND_SORTS and self._domains.kinds(relation)[0] == "block":
            return _KIND_SORTS[kind]
        if relation in _SECTIONS:
            return Sort.TEXT | Sort.DRAWN
        if self._domains.is_about_args(relation) or relation in ARG_TEXT_FACTS.relations:
            rows = self._domains.arg_facts.model.rows(relation)
            return sort_of(row[column] for row in rows) | Sort.DRAWN
        usual = [row[column] for row in self._domains.plain.rows(relation)]
        return sort_of([*usual, *self._fixed.unusual_values(relation, column)]) | Sort.DRAWN

    def lines(self, size: int, real_order: bool, any_order: bool) -> Iterator[str]:
        """With `real_order`, the names sort as they are written, so none can stand for another."""
        yield from self._name_facts(size)
        yield from self._sizeless_lines
        yield choices.BLOCKS
        symmetric = not real_order and not self.given
        if symmetric:
            yield choices.IN_DEPENDENCY_ORDER
        if real_order or any_order:
            yield choices.REAL_ORDER_OF_NAMES if real_order else choices.ANY_ORDER_OF_NAMES

    def _fillers(self, size: int) -> list[str]:
        spare = (f"@b{number:02}" for number in range(1, size + len(self.given) + 1))
        return [name for name in spare if name not in self.given][:size]

    def names(self, size: int) -> list[str]:
        return [*self.given, *self._fillers(size), *(n for n in DANGLING if n not in self.given)]

    def _name_facts(self, size: int) -> Iterator[str]:
        fillers = self._fillers(size)
        yield from (fact("_blocks", (size,)), fact("_given_count", (len(self.given),)))
        yield from (fact("_filler", (name, slot)) for slot, name in enumerate(fillers, 1))
        yield from (fact("_given", (name,)) for name in self.given)
        for name in self.names(size):
            is_code = name.startswith("@")
            yield fact("_name", (name,))
            yield fact("_id", (name, uuids.provisional(name) if is_code else name))
            yield "" if is_code else fact("_by_uuid", (name,))
            yield fact("_target", ("" if name == uuids.NIL else name,))
        yield from (fact("_target", ("",)), fact("_nil", (uuids.NIL,)), fact("_alias", (_ALIAS,)))

    @cached_property
    def _sizeless_lines(self) -> list[str]:
        domains = self._domains
        lines = [fact("_index", (index + 1,)) for index in range(domains.references)]
        lines += [fact("_type", (name, len(args))) for name, args in domains.good.items()]
        if len(domains.good) == len(domains.project.catalog.everything):
            lines += [fact("_type", (UNKNOWN_TYPE, 0)), fact("_unknown", (UNKNOWN_TYPE,))]
        lines += ["_unknown_types_count."] * domains.any_type
        read = dict.fromkeys(relation for relation, _ in self._plain_uses.values())
        sections = {each: None for relation in read for each in _SECTIONS.get(relation, ())}
        if interface.REFERENCE_KEY in read:
            sections[choices.EXPLICIT_REFERENCES] = None
        if choices.EXPLICIT_REFERENCES in sections:
            lines += [fact("_output", (name,)) for name in ("", *self._outputs.choices())]
            lines += [fact("_input", (name,)) for name in self._inputs.choices()]
        lines += [*sections, *self.args.lines()]
        for relation in read:
            lines += () if relation in _SECTIONS else self._fixed.lines(relation)
        for name, (relation, pattern) in self._plain_uses.items():
            head, columns = narrowing(pattern)
            lines.append(f"{call(name, head)} :- {call(f'_in_{relation}', columns)}.")
        return lines

    def draft(self, chosen: Chosen) -> Draft:
        def mapping(name: str) -> dict[Row, str]:
            return {row[:-1]: str(row[-1]) for row in chosen.get(name, ())}

        types, firsts, sources = map(mapping, ("_in_has_type", "_repeats", "_in_reference"))
        outputs, aims = mapping("_in_explicit"), mapping("_in_aimed")
        for key, name in outputs.items():
            outputs[key] = self._outputs.real(types.get((sources[key],), ""), name)
        aims = {key: self._inputs.real(types[key[:1]], name) for key, name in aims.items()}
        positions = {row[:1]: row[1] for row in chosen.get("_in_position", ())}
        blocks: list[Block] = []
        for key in sorted(types, key=lambda key: (positions.get(key, key in firsts), key)):
            listed = sorted(each for each in sources if each[:1] == key)
            references = (Reference(sources[r], outputs.get(r), aims.get(r, "")) for r in listed)
            settings = sorted(int(n) for block, n in chosen.get("_arg", ()) if (block,) == key)
            args = self.args.of_block(types[key], settings)
            if key in chosen.get("_apart", ()):
                args[STRAY_ARG] = str(len(blocks) + 1)
            blocks.append(Block(firsts.get(key, str(key[0])), types[key], tuple(references), args))
        by_uuid = sorted(str(name) for (name,) in chosen.get("_by_uuid", ()))
        spelled = {name: uuids.provisional(name) for name in by_uuid if name not in self.given}
        return Draft(blocks).renamed(spelled)
