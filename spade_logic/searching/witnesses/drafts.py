"""Writes a model that the solver has found as a pipeline file, and loads it."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import count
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


class Block(NamedTuple):
    id: str
    type: str
    args: Mapping[str, str]
    """Each value is YAML text."""
    references: Sequence[Sequence[str]] = ()
    """Each has a source and, unless it is bare, an output and an `as`."""


def loaded(project: Project, text: str) -> PipelineSubject:
    return load_pipeline(project, read_document(Source.of_text(STRING, text)), all_types=True)


def pipeline_text(blocks: Sequence[Block], renamed: Mapping[str, str] = {}) -> str:
    def reference(source: str, *ports: str) -> str:
        source = renamed.get(source, source)
        if not ports:
            return spelled(source or uuids.NIL)
        parts = zip(("block", "output", "as"), (source, *ports), strict=True)
        return "{" + ", ".join(f"{key}: {spelled(value)}" for key, value in parts if value) + "}"

    lines = ["name: found", "blocks:" if blocks else "blocks: []"]
    for name, type_name, args, references in blocks:
        lines += [f"  - id: {spelled(renamed.get(name, name))}", f"    name: {spelled(type_name)}"]
        listed = [reference(*each) for each in references]
        if all(len(each) == 1 for each in references):
            lines.append(f"    inputs: [{', '.join(listed)}]")
        else:
            lines += ["    inputs:", *(f"      - {each}" for each in listed)]
        lines.append("    args:" if args else "    args: {}")
        lines += [f"      {spelled(arg)}: {value}" for arg, value in args.items()]
    return "".join(line + "\n" for line in lines)


def drafts(
    project: Project,
    solution: Solution,
    args_of: Callable[[Unknown, str], Mapping[str, str]],
    ports: Mapping[tuple[Value, Value], Value] = {},
) -> list[PipelineSubject]:
    """The model as a pipeline. If it orders any names, a second pipeline has names in that order.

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
        if not name.startswith("#"):  # No file can write the name of a block that repeats an id.
            given.add(name)
            return name
        code = f"@{value.pool.name}_{value.number}"
        return uuids.provisional(code) if value in by_uuid else code

    types, firsts, sources = map(mapping, ("_in_has_type", "_repeats", "_in_reference"))
    outputs, aims, positions = map(mapping, ("_in_explicit", "_in_aimed", "_in_position"))

    def reference(block: Unknown, index: int) -> list[str]:
        source = sources[block, index]
        name = "@nothing" if real(source) == uuids.NIL else real(source)  # That id names no block.
        if (block, index) not in outputs:
            return [name]
        output, aim = outputs[block, index], aims.get((block, index), "")
        output = ports.get((types.get((source,), ""), output), output)
        return [name, real(output), real(ports.get((types[block,], aim), aim))]

    blocks = []
    for key in sorted(types, key=lambda key: positions.get(key, key[0].number)):
        references = [reference(*each) for each in sorted(r for r in sources if r[0] == key[0])]
        name, type_name = real(firsts.get(key, key[0])), real(types[key])
        blocks.append(Block(name, type_name, args_of(key[0], type_name), references))
    codes = _readable_codes(blocks, given)
    renamings = [codes]
    if less := {(real(q.left), real(q.right)) for q in solution.answers if q.operator == "<"}:
        earlier = {name: [a for a, b in less if b == name] for name in codes}
        ordered = enumerate(name for names in components(earlier) for name in names)
        renamings.append({name: f"@{chr(ord('a') + n)}_{codes[name][1:]}" for n, name in ordered})
    return [loaded(project, pipeline_text(blocks, each)) for each in renamings]


def _readable_codes(blocks: Sequence[Block], kept: Collection[str]) -> dict[str, str]:
    """A new name for each short code that is not to be kept, after the type of its block."""
    named = [(block.id, block.type) for block in blocks]
    named += [(source, "missing") for block in blocks for source, *_ in block.references]
    codes: dict[str, str] = {}
    for name, type_name in named:
        if name.startswith("@") and name not in kept and name not in codes:
            word = re.sub(r"(?a)\W", "_", type_name.rpartition(".")[2])
            stem = f"@{word}" if word[:1].isalpha() else f"@block_{word}"
            numbered = (f"{stem}_{n}" if n > 1 else stem for n in count(1))
            codes[name] = next(c for c in numbered if c not in kept and c not in codes.values())
    return codes
