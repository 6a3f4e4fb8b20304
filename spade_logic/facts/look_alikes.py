"""Blocks that are written almost alike, found without comparing every pair."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator

from spade_logic.datalog.language.values import Row
from spade_logic.documents.pipeline import Pipeline
from spade_logic.facts.names import BlockNames


def look_alikes(
    pipeline: Pipeline, names: BlockNames, args_of: Callable[[int], Hashable]
) -> Iterator[Row]:
    """Each block with the earlier ones of its type, sources and args that differ in another way.

    Of the blocks that are written wholly alike, only the first is given as an earlier one.
    """
    references: dict[int, list[tuple[str, str, str]]] = defaultdict(list)
    for position, _, target, _, output, alias in pipeline.references:
        references[position].append((names.of_id(target), output, alias))
    secrets: dict[int, set[tuple[str, str]]] = defaultdict(set)
    for position, name, value in pipeline.secrets:
        secrets[position].add((name, getattr(value, "original", value)))  # Masks all look alike.

    firsts: dict[Hashable, dict[Hashable, int]] = defaultdict(dict)
    for position, _, type_name in pipeline.blocks:
        listed = references.get(position, ())
        if len(listed) < 2 and not secrets:
            continue
        sources = frozenset(source for source, _, _ in listed)
        ways = firsts[type_name, sources, args_of(position)]
        same = ways.setdefault(tuple(listed), position)
        block = names.at[position]
        if secrets.get(same) != secrets.get(position):
            yield block, names.at[same], "secrets"
        yield from ((block, names.at[at], "references") for at in ways.values() if at != same)
