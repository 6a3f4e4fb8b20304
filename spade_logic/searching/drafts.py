"""A pipeline that the search has chosen, and its text."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from spade_logic.checking.loading import STRING, load_pipeline
from spade_logic.checking.project import Project
from spade_logic.checking.subject import PipelineSubject
from spade_logic.documents import short_codes, uuids
from spade_logic.documents.reader import read_document
from spade_logic.documents.scalars import spelled
from spade_logic.documents.source import Source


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

    def with_args(self, at: int, args: Mapping[str, str]) -> "Draft":
        return Draft([b._replace(args=args) if n == at else b for n, b in enumerate(self.blocks)])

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


def is_name(value: object) -> bool:
    """Whether a draft can have a block of this name."""
    return isinstance(value, str) and bool(
        short_codes.recogniser()(value) or uuids.is_canonical(value)
    )
