"""Looks rows up in a model. A transitive closure is walked, and never computed in full."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from functools import cache

from spade_logic.datalog.engines.model import Model
from spade_logic.datalog.language.values import Row, Rows, Value, in_order

FORWARD, BACKWARD = 0, 1
# Up to this many, rows come sorted, so that a proof does not depend on how they were derived.
_SORTED = 100


class Walk:
    """A breadth-first search that goes only as far as it is asked to."""

    def __init__(self, start: Value, neighbours: Callable[[Value], list[Value]]) -> None:
        self.previous: dict[Value, Value] = {}
        """Each node reached by at least one edge, with the node before it."""
        self.uses = 0
        self._reached: list[Value] = []
        self._start, self._queue = start, deque([start])
        self._neighbours = neighbours

    def _advance(self) -> None:
        node = self._queue.popleft()
        for other in self._neighbours(node):
            if other not in self.previous:
                self.previous[other] = node
                self._reached.append(other)
                self._queue.append(other)

    def reaches(self, node: Value) -> bool:
        while node not in self.previous and self._queue:
            self._advance()
        return node in self.previous

    def path_to(self, end: Value) -> list[Value]:
        """A shortest path of at least one edge, with both its ends; just `end` if there is none."""
        path = [end]
        while self.reaches(end) and (len(path) == 1 or path[-1] != self._start):
            path.append(self.previous[path[-1]])
        return path[::-1]

    def __iter__(self) -> Iterator[Value]:
        """The nodes that it reaches, nearest first."""
        at = 0
        while at < len(self._reached) or self._queue:
            if at == len(self._reached):
                self._advance()
            else:
                yield self._reached[at]
                at += 1


class Lookups:
    """Finds the rows that match. `closures` maps each transitive closure to its edge relation."""

    def __init__(self, model: Model, closures: Mapping[str, str]) -> None:
        self.closures = closures
        self.steps = 0
        self.model = model
        self._walks: dict[tuple[str, int, Value], Walk] = {}
        self.on_cycles = cache(self._on_cycles)

    def size(self, relation: str, known: Mapping[int, Value]) -> float:
        """How many rows match. A closure counts as huge, so that it is joined last."""
        if relation in self.closures:
            return 1e18 / 1e6 ** len(known)
        return len(self.model.matching(relation, known))

    def rows(self, relation: str, known: Mapping[int, Value]) -> Iterator[Row]:
        if relation not in self.closures:
            rows = self.model.matching(relation, known)
            yield from in_order(rows) if 1 < len(rows) <= _SORTED else rows
        elif len(known) == 2:
            yield from [(known[0], known[1])] * self._leads(relation, known[0], known[1])
        elif BACKWARD in known:
            end = known[BACKWARD]
            yield from ((start, end) for start in self.walk(relation, BACKWARD, end))
        else:
            edges: Rows = () if known else self.model.rows(self.closures[relation])
            for start in known.values() or dict.fromkeys(row[0] for row in edges):
                yield from ((start, end) for end in self.walk(relation, FORWARD, start))

    def _on_cycles(self, closure: str) -> set[Value]:
        cycles = self.model.graph(self.closures[closure], 0, 1).cycles
        return {node for cycle in cycles for node in cycle}

    def walk(self, closure: str, direction: int, start: Value) -> Walk:
        def neighbours(node: Value) -> list[Value]:
            found = [row[1 - direction] for row in self.rows(edge, {direction: node})]
            self.steps += len(found)
            return found

        edge, key = self.closures[closure], (closure, direction, start)
        if key not in self._walks:
            self._walks[key] = Walk(start, neighbours)
        return self._walks[key]

    def _leads(self, closure: str, start: Value, end: Value) -> bool:
        if start == end:
            return start in self.on_cycles(closure)
        # One end usually stays the same over many tests, and its walk serves them all.
        onward, back = self.walk(closure, FORWARD, start), self.walk(closure, BACKWARD, end)
        onward.uses += 1
        back.uses += 1
        return onward.reaches(end) if onward.uses >= back.uses else back.reaches(start)
