"""Directed graphs: their cycles, a topological order, and what reaches what."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import count, repeat
from operator import itemgetter, lt
from typing import Any, Generic, TypeVar

Node = TypeVar("Node", bound=Hashable)
Relationship = tuple[bool | None, bool | None, bool | None]
"""Whether a node leads to another, whether that leads to it, and whether the two are the same.
None allows either."""

# How many targets one pass of `Digraph.connected` follows, each as one bit for every node.
_TARGETS_AT_ONCE = 4096


def node_in(column: int, by_file: bool) -> Callable[[Any], Any]:
    """Picks a node out of a row. In rows of many files, it is a pair that starts with the file."""
    return itemgetter(0, column) if by_file else itemgetter(column)


def components(successors: Mapping[Node, Sequence[Node]]) -> Iterator[list[Node]]:
    """The strongly connected components, each after those that it leads to.

    This is Tarjan's algorithm, on a stack of its own. Nodes that are not keys are left out.
    """
    seen: set[Node] = set()
    unfinished: list[Node] = []
    lowest: dict[Node, int] = {}
    for root in successors:
        trail = [] if root in seen else [(root, iter(successors[root]), 0)]
        while trail:
            node, remaining, at = trail[-1]
            if node not in seen:
                seen.add(node)
                lowest[node] = at
                unfinished.append(node)
            for other in remaining:
                if other not in seen and other in successors:
                    trail.append((other, iter(successors[other]), len(unfinished)))
                    break
            else:
                trail.pop()
                lowest[node] = min(map(lowest.get, (node, *successors[node]), repeat(at)))
                if lowest[node] == at:
                    members = unfinished[at:]
                    del unfinished[at:]
                    for member in members:
                        del lowest[member]
                    yield members


class Digraph(Generic[Node]):
    """An arrow leads from each of `tails` to the node at the same place in `heads`."""

    def __init__(self, tails: Sequence[Node], heads: Sequence[Node]) -> None:
        self._tails = tails
        self._heads = heads

    @cached_property
    def cycles(self) -> list[list[Node]]:
        """The largest groups of nodes that all lead to each other, and so to themselves."""
        if self._given_ranks is not None:
            return []
        return [
            members
            for members in self._components
            if len(members) > 1 or members[0] in self._successors[members[0]]
        ]

    @cached_property
    def ranks(self) -> Mapping[Node, int | None]:
        """A number for each tail, greater than that of its heads; None if it leads to a cycle."""
        if self._given_ranks is not None:
            return self._given_ranks
        ranks: dict[Node, int | None] = {node: None for cycle in self.cycles for node in cycle}
        for rank, (node, *_) in enumerate(self._components):
            behind_cycle = None in map(ranks.get, self._successors[node], repeat(0))
            ranks[node] = None if behind_cycle else rank
        return ranks

    def connected(self, pairs: Iterable[tuple[Node, Node]]) -> Iterator[tuple[Node, Node]]:
        """The pairs whose first node has a path to the second."""
        starts: dict[Node, list[Node]] = {}
        for start, target in pairs:
            starts.setdefault(target, []).append(start)
        targets = list(starts)
        for first in range(0, len(targets), _TARGETS_AT_ONCE):
            chunk = targets[first : first + _TARGETS_AT_ONCE]
            bits = {target: 1 << at for at, target in enumerate(chunk)}
            reached = self._reached(bits)
            for target, bit in bits.items():
                yield from ((s, target) for s in starts[target] if reached.get(s, 0) & bit)

    def first_related(
        self,
        askers: Iterable[tuple[Node, Hashable]],
        targets: Iterable[tuple[Node, Hashable]],
        wanted: Relationship,
    ) -> Iterator[tuple[tuple[Node, Hashable], Node]]:
        """For each node with a key, the first target with that key that it is related to."""
        waiting = dict.fromkeys(askers)
        asked = {key for _, key in waiting}
        keys: dict[Node, list[Hashable]] = {}
        for target, key in targets:
            keys.setdefault(target, []).extend([key] if key in asked else [])
        nodes, backward = [node for node in keys if keys[node]], Digraph(self._heads, self._tails)
        for first in range(0, len(nodes), _TARGETS_AT_ONCE):
            chunk = nodes[first : first + _TARGETS_AT_ONCE]
            bits = {target: 1 << at for at, target in enumerate(chunk)}
            having: dict[Hashable, int] = {}
            for target, bit in bits.items():
                having.update({key: having.get(key, 0) | bit for key in keys[target]})
            related = self._reached(bits), backward._reached(bits), bits
            for node, key in [each for each in waiting if each[1] in having]:
                fitting = having[key]
                for masks, is_so in zip(related, wanted, strict=True):
                    if is_so is not None:
                        fitting &= masks.get(node, 0) if is_so else ~masks.get(node, 0)
                if fitting:
                    del waiting[node, key]
                    yield (node, key), chunk[(fitting & -fitting).bit_length() - 1]

    def _reached(self, bits: Mapping[Node, int]) -> dict[Node, int]:
        """For each tail, the bits of all the nodes that it leads to."""
        reached: dict[Node, int] = {}
        for members in self._components:
            union = 0
            for member in members:
                for head in self._successors[member]:
                    union |= reached.get(head, 0) | bits.get(head, 0)
            reached.update(zip(members, repeat(union)))
        return reached

    @cached_property
    def _given_ranks(self) -> dict[Node, int] | None:
        """The order in which the tails came, if it is topological. It usually is."""
        ranks = dict(zip(self._tails, count()))
        of_heads = map(ranks.get, self._heads, repeat(-1))
        of_tails = map(ranks.__getitem__, self._tails)
        return ranks if all(map(lt, of_heads, of_tails)) else None

    @cached_property
    def _successors(self) -> dict[Node, list[Node]]:
        successors: dict[Node, list[Node]] = {}
        for tail, head in zip(self._tails, self._heads, strict=True):
            successors.setdefault(tail, []).append(head)
        return successors

    @cached_property
    def _components(self) -> list[list[Node]]:
        return list(components(self._successors))
