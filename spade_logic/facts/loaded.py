"""A loaded pipeline, and the one name by which the rules know each of its blocks."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from operator import itemgetter
from typing import Any

from spade_logic.documents import uuids
from spade_logic.documents.lockfile import Lockfile
from spade_logic.documents.pipeline import Pipeline
from spade_logic.documents.scalars import kind_of


class BlockNames:
    """Gives each block one name: its id as the file first writes it, short code or UUID.

    A later block with the same id is named by its position instead, such as "#5".
    """

    def __init__(self, pipeline: Pipeline, ids: Mapping[str, str]) -> None:
        self.ids = ids
        """The UUID of each id and target, as written."""
        written = [block[1] for block in pipeline.blocks]
        self.at = {block[0]: block[1] for block in pipeline.blocks}
        """The name of the block at each position."""
        self._respelled: dict[str, str] = {}
        distinct = set(ids.values())
        if len(distinct) < len(ids) or len(set(written)) < len(written):
            self._name_repeats(pipeline, written)
        self.targets = dict(self._respelled)
        """Block names for references that write an id another way. The nil UUID names no block."""
        if uuids.NIL in distinct:
            self.targets.update({name: "" for name, uuid in ids.items() if uuid == uuids.NIL})

    def _name_repeats(self, pipeline: Pipeline, written: list[str]) -> None:
        first: dict[str, str] = {}
        for name in *written, *(reference[2] for reference in pipeline.references):
            self._respelled[name] = first.setdefault(self.ids[name], name)
        seen = set()
        for position, name, _ in pipeline.blocks:
            if self.ids[name] in seen:
                self.at[position] = f"#{position}"
            seen.add(self.ids[name])

    def of_id(self, written: str) -> str:
        return self._respelled.get(written, written)


class LoadedPipeline:
    """A pipeline with its lockfile and block names: all that its facts are computed from."""

    def __init__(self, pipeline: Pipeline, lockfile: Lockfile, names: BlockNames) -> None:
        self.pipeline = pipeline
        self.lockfile = lockfile
        self.names = names

    def block_args(self) -> Iterator[tuple[str, dict[str, Any]]]:
        return zip(self.names.at.values(), self.pipeline.args.values(), strict=True)

    @cached_property
    def arguments(self) -> list[tuple[str, str, str, str]]:
        return [
            (block, name, "string", value)
            if type(value) is str
            else (block, name, kind_of(value), value if isinstance(value, str) else "")
            for block, args in self.block_args()
            for name, value in args.items()
        ]

    @cached_property
    def arg_texts(self) -> list[str]:
        return list(dict.fromkeys(map(itemgetter(3), self.arguments)))
