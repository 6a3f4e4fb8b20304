"""What solvers need while they run: gates, graph searches, and the loading of generated code.

This is kept apart from the compiler, so that a check with compiled rules need not import it.
"""

import marshal
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from heapq import heappop, heappush
from importlib import import_module
from types import CodeType, FunctionType
from typing import Any

from spade_logic.datalog.engines.model import Model
from spade_logic.datalog.graphs import Relationship
from spade_logic.datalog.language.values import ARITHMETIC, TESTS, Row, Rows, fold, in_order


class Waiting:
    """Holds the candidate rows of a descending recursion until earlier steps are complete.

    `edge` has the fields of the `Edge` that orders the steps, or is None for the order of `<`.
    """

    def __init__(self, model: Model, edge: tuple[str, int, int, bool] | None) -> None:
        self._model = model
        self._edge = edge
        self._ranks: Mapping[object, int | None] | None = None
        self._candidates: dict[tuple[Any, int], dict[Row, None]] = {}
        self._turns: list[tuple[Any, int]] = []

    def hold(self, gate: int, candidate: Row) -> None:
        """Keep a candidate, whose first column is its step. Drop it if a cycle blocks that step."""
        turn = self._rank(candidate), gate
        if turn in self._candidates:
            self._candidates[turn][candidate] = None
            self._model.spend(0, self._candidates[turn])
        elif turn[0] is not None:
            self._candidates[turn] = {candidate: None}
            heappush(self._turns, turn)

    def releases(self) -> Iterator[tuple[int, Rows]]:
        """Each gate with its candidates, in order. Derive all that follows between two of them."""
        while self._turns:
            turn = heappop(self._turns)
            yield turn[1], self._candidates.pop(turn)

    def _rank(self, candidate: Row) -> object:
        step = candidate[0]
        if self._edge is None:
            return isinstance(step, str), step
        if self._ranks is None:
            self._ranks = self._model.graph(*self._edge).ranks
        # With a file column, the file comes next in a candidate, as it is first in the head.
        return self._ranks.get((candidate[1], step) if self._edge[3] else step, -1)


def search(
    relation: str,
    finds: str,
    edge: str,
    pairs: str,
    by_file: bool,
    targets: str,
    wanted: Relationship,
    model: Model,
) -> Mapping[str, Rows]:
    """The solver of a relation that a graph algorithm finds, given the fields of its search."""
    asked = model[pairs] if pairs else None
    if asked is not None and not (asked and model[targets or pairs]):
        return {relation: ()}
    graph = model.graph(edge, 0 + by_file, 1 + by_file, by_file)
    if asked is None:
        cycles = enumerate(graph.cycles)
        found = [(node, number) for number, cycle in cycles for node in cycle]
        return {relation: [(*node, number) for node, number in found] if by_file else found}
    if finds == "least":
        # A row is its node and its key. Both have the file, if there is one.
        def split(row: Row) -> tuple[Any, Any]:
            return (row[:2], (row[0], *row[2:])) if by_file else (row[0], row[1:])

        rows = {split(row): row for row in asked}
        least = graph.first_related(rows, map(split, in_order(model[targets])), wanted)
        return {relation: [(*rows[key], node[1] if by_file else node) for key, node in least]}
    if not by_file:
        return {relation: list(graph.connected(asked))}
    paths = graph.connected(((file, start), (file, end)) for file, start, end in asked)
    return {relation: [(*start, end) for start, (_, end) in paths]}


OPERATIONS = {**ARITHMETIC, **TESTS}
# Generated code can name these and nothing else.
_NAMESPACE = {
    "__builtins__": {},
    "len": len,
    "next": next,
    "isinstance": isinstance,
    "str": str,
    "fold": fold,
    "operations": OPERATIONS,
    "Waiting": Waiting,
}


class CompiledStratum:
    """A solver that can be pickled: marshalled code, and the constants that it is given."""

    def __init__(self, frozen: bytes, text: str = "", relation: str = "") -> None:
        self.text, self.relation = text, relation
        """Its source code, and one relation that it solves. Pickling drops both."""
        self._frozen = frozen
        self._solve: Callable[[Model], Mapping[str, Rows]] | None = None

    def __reduce__(self) -> tuple[object, Sequence[object]]:
        return CompiledStratum, (self._frozen,)

    def __call__(self, model: Model) -> Mapping[str, Rows]:
        if self._solve is None:
            code, constants = self._thawed()
            self._solve = FunctionType(code, _NAMESPACE, None, constants)
        return self._solve(model)

    @property
    def constants(self) -> tuple[Any, ...]:
        return self._thawed()[1]

    def _thawed(self) -> tuple[CodeType, tuple[object, ...]]:
        code, constants = marshal.loads(self._frozen)
        return code, constants


class ImportedStratum(CompiledStratum):
    """A solver whose code is one of the `SOLVERS` of a generated module."""

    def __init__(self, module: str, number: int, constants: bytes) -> None:
        self._stored = module, number, constants
        self._solve = None

    def __reduce__(self) -> tuple[object, Sequence[object]]:
        return ImportedStratum, self._stored

    def _thawed(self) -> tuple[CodeType, tuple[object, ...]]:
        module, number, constants = self._stored
        solvers = (sys.modules.get(module) or import_module(module)).SOLVERS
        return solvers[number].__code__, marshal.loads(constants)
