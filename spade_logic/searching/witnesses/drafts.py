"""A pipeline that the search has chosen, and its text."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from spade_logic.checking.loading import STRING, load_pipeline
from spade_logic.checking.project import Project
from spade_logic.checking.subject import PipelineSubject
from spade_logic.datalog.graphs import components
from spade_logic.datalog.language.values import Value
from spade_logic.documents import uuids
from spade_logic.documents.reader import read_document
from spade_logic.documents.scalars import spelled
from spade_logic.documents.source import Source
from spade_logic.searching.deciding.solving import Solution
from spade_logic.searching.deciding.space import BLOCK, BLOCK_ID, MISSING, MISSING_ID
from spade_logic.searching.deciding.unknowns import Unknown

_IDS = {BLOCK: BLOCK_ID, MISSING: MISSING_ID}


class Reference(NamedTuple):
    source: str
    output: str | None = None
    """None in a bare reference."""
    aim: str = ""


class Block(NamedTuple):
    id: str
    type: str
    references: tuple[Reference, ...]
    args: Mapping[str, str]
    """Each value is YAML text."""


class Draft(NamedTuple):
    blocks: Sequence[Block]

    def text(self) -> str:
        lines = ["name: found", "blocks:" if self.blocks else "blocks: []"]
        for block in self.blocks:
            lines += [f"  - id: {spelled(block.id)}", f"    name: {spelled(block.type)}"]
            lines += _inputs(block.references)
            lines.append("    args:" if block.args else "    args: {}")
            lines += [f"      {spelled(name)}: {value}" for name, value in block.args.items()]
        return "".join(line + "\n" for line in lines)

    def names(self) -> list[str]:
        """The ids, and then what only references name."""
        sources = (each.source for block in self.blocks for each in block.references)
        return list(filter(None, dict.fromkeys([*(block.id for block in self.blocks), *sources])))

    def renamed(self, names: Mapping[str, str]) -> "Draft":
        def changed(block: Block) -> Block:
            references = (
                r._replace(source=names.get(r.source, r.source)) for r in block.references
            )
            return block._replace(id=names.get(block.id, block.id), references=tuple(references))

        return Draft(list(map(changed, self.blocks)))

    def readable_codes(self, kept: Collection[str]) -> dict[str, str]:
        """Each short code but those to be kept, after the type of its block."""
        types = {block.id: block.type for block in reversed(self.blocks)}
        codes: dict[str, str] = {}
        counts = Counter[str]()
        for name in self.names():
            if name.startswith("@") and name not in kept:
                word = re.sub(r"(?a)\W", "_", types.get(name, "missing").rpartition(".")[2])
                stem = code = f"@{word}" if word[:1].isalpha() else f"@block_{word}"
                while code in kept or code in codes.values():
                    counts[stem] += 1
                    code = f"{stem}_{counts[stem] + 1}"
                codes[name] = code
        return codes


def _inputs(references: Sequence[Reference]) -> Iterator[str]:
    listed = list(map(_reference, references))
    if all(each.output is None for each in references):
        yield f"    inputs: [{', '.join(listed)}]"
    else:
        yield from ("    inputs:", *(f"      - {each}" for each in listed))


def _reference(reference: Reference) -> str:
    if reference.output is None:
        return spelled(reference.source or uuids.NIL)
    parts = zip(("block", "output", "as"), reference, strict=True)
    return "{" + ", ".join(f"{key}: {spelled(value)}" for key, value in parts if value) + "}"


def loaded(project: Project, text: str) -> PipelineSubject:
    return load_pipeline(project, read_document(Source.of_text(STRING, text)), all_types=True)


def drafts(
    solution: Solution,
    args_of: Callable[[Unknown, str], Mapping[str, str]],
    ports: Mapping[tuple[Value, Value], Value] = {},
) -> list[Draft]:
    """The solver's model with real names. The second, if any, also keeps their order.

    `ports` gives a type's real name for a port that the model calls otherwise.
    """

    def mapping(name: str) -> dict[tuple[Any, ...], Any]:
        return {row[:-1]: row[-1] for row in solution.rows.get(name, ())}

    equal = {
        q.left: q.right for q in solution.answers if q.operator == "==" and isinstance(q.right, str)
    }
    by_uuid = {name for (name,) in solution.rows.get("_by_uuid", ())}
    given: set[str] = set()

    def real(value: Value | Unknown) -> str:
        if not isinstance(value, Unknown):
            return str(value)
        if value.pool not in _IDS:
            other = "other" if value.pool.is_summary else f"unknown.type{value.number}"
            return equal.get(value, other)
        name = equal.get(value) or equal.get(value._replace(pool=_IDS[value.pool]), "#")
        if not name.startswith("#"):  # Such a name comes of repeating an id.
            given.add(name)
            return name
        code = f"@{value.pool.name}_{value.number}"
        return uuids.provisional(code) if value in by_uuid else code

    types, firsts, sources = map(mapping, ("_in_has_type", "_repeats", "_in_reference"))
    outputs, aims, positions = map(mapping, ("_in_explicit", "_in_aimed", "_in_position"))

    def reference(block: Unknown, index: int) -> Reference:
        source, output, aim = (
            sources[block, index],
            outputs.get((block, index)),
            aims.get((block, index), ""),
        )
        name = "@nothing" if real(source) == uuids.NIL else real(source)  # That id names no block.
        if output is None:
            return Reference(name)
        output = ports.get((types.get((source,), ""), output), output)
        return Reference(name, real(output), real(ports.get((types[block,], aim), aim)))

    blocks = []
    for key in sorted(types, key=lambda key: positions.get(key, key[0].number)):
        references = tuple(
            reference(*each) for each in sorted(r for r in sources if r[0] == key[0])
        )
        name, type_name = real(firsts.get(key, key[0])), real(types[key])
        blocks.append(Block(name, type_name, references, args_of(key[0], type_name)))
    codes = Draft(blocks).readable_codes(given)
    found = [Draft(blocks).renamed(codes)]
    if less := {(real(q.left), real(q.right)) for q in solution.answers if q.operator == "<"}:
        earlier = {name: [a for a, b in less if b == name] for name in codes}
        ordered = enumerate(codes[name] for names in components(earlier) for name in names)
        found.append(
            found[0].renamed({old: f"@{chr(ord('a') + n)}_{old[1:]}" for n, old in ordered})
        )
    return found
