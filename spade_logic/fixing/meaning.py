"""Finds where an edit has changed what a pipeline means, and not only how it is written."""

from collections.abc import Collection, Container, Iterator, Mapping
from typing import Any

from spade_logic.checking.subject import PipelineSubject
from spade_logic.documents.pipeline import Pipeline
from spade_logic.documents.scalars import kind_of
from spade_logic.rulebook import interface


def changed_blocks(
    before: PipelineSubject, after: PipelineSubject, renames: Mapping[str, str]
) -> Iterator[int]:
    """The positions at which a value or the wiring differs. 0 stands for the top level."""
    required = {row[:2] for row in before.model.rows(interface.SCALAR_INPUT)}
    yield from changed_values(before.pipeline, after.pipeline, renames, required)
    positions = {name: position for position, name, _ in after.pipeline.blocks}
    for block, *_ in _wiring(before, renames) ^ _wiring(after, {}):
        yield positions.get(block, 0)


def _wiring(subject: PipelineSubject, renames: Mapping[str, str]) -> set[tuple[str, ...]]:
    """A row for each dependency and each wire. It starts with the block that receives it."""

    def named(block: object) -> str:
        return renames.get(str(block), str(block))

    rows = subject.model.rows
    return {(named(block), named(source)) for block, source in rows(interface.DEPENDS_ON)} | {
        (named(block), named(source), str(output), str(port))
        for source, output, block, port in rows(interface.WIRE)
    }


def changed_values(
    before: Pipeline, after: Pipeline, renames: Mapping[str, str], required: Container[object] = ()
) -> Iterator[int]:
    """The positions of the blocks in which a value differs, not counting references.

    Adding an arg is no difference if its type and name are in `required`.
    """
    if len(before.blocks) != len(after.blocks):
        yield 0
        return
    if not _same(before.root, after.root, ("blocks",)):
        yield 0
    for (old, old_id, type_name), (new, new_id, _) in zip(before.blocks, after.blocks, strict=True):
        added = [name for name in after.args[new] if name not in before.args[old]]
        if (
            renames.get(old_id, old_id) != new_id
            or any((type_name, name) not in required for name in added)
            or not _same(before.entries[old], after.entries[new], ("id", "inputs", "args"))
            or not _same(before.args[old], after.args[new], added)
        ):
            yield old


def _same(old: dict[str, Any], new: dict[str, Any], skipped: Collection[str]) -> bool:
    """Whether two mappings are equal but for the skipped keys. 5 and "5" differ by their kind."""
    waiting = [(old[key], new[key]) for key in old if key in new and key not in skipped]
    if not (old.keys() ^ new.keys()).issubset(skipped):
        return False
    while waiting:
        one, other = waiting.pop()
        if kind_of(one) != kind_of(other):
            return False
        if isinstance(one, dict) and one.keys() == other.keys():
            waiting += ((value, other[key]) for key, value in one.items())
        elif isinstance(one, list) and len(one) == len(other):
            waiting += zip(one, other, strict=True)
        elif one != other and kind_of(one) != "null":
            return False
    return True
