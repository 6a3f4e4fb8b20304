"""What solvers need while they run: gates, graph searches, and the loading of generated code.

It is apart from the compiler, so that a check with compiled rules imports none of that.
"""

import marshal
from collections.abc import Callable, Iterator, Mapping, Sequence
from heapq import heappop, heappush
from importlib import import_module
from types import CodeType, FunctionType
from typing import Any

from spade_logic.datalog.engines.model import Model
from spade_logic.datalog.language.values import ARITHMETIC, TESTS, Row, Rows, Value, fold


class Waiting:
    """`edge` is a relation with its later and earlier columns, or None for the order of `<`."""

    def __init__(self, model: Model, edge: tuple[str, int, int] | None) -> None:
        self._model = model
        self._edge = edge
        self._ranks: Mapping[Value, int | None] | None = None
        self._candidates: dict[tuple[Any, int], dict[Row, None]] = {}
        self._turns: list[tuple[Any, int]] = []

    def hold(self, gate: int, candidate: Row) -> None:
        """A candidate's first column is its step. One on or behind a cycle never gets a turn."""
        turn = self._rank(candidate[0]), gate
        if turn in self._candidates:
            self._candidates[turn][candidate] = None
            self._model.spend(0, self._candidates[turn])
        elif turn[0] is not None:
            self._candidates[turn] = {candidate: None}
            heappush(self._turns, turn)

    def releases(self) -> Iterator[tuple[int, Rows]]:
        """Each gate with its candidates. Take the next only when all else has been derived."""
        while self._turns:
            turn = heappop(self._turns)
            yield turn[1], self._candidates.pop(turn)

    def _rank(self, step: Value) -> object:
        if self._edge is None:
            return isinstance(step, str), step
        if self._ranks is None:
            self._ranks = self._model.graph(*self._edge).ranks
        return self._ranks.get(step, -1)


def search(relation: str, finds: str, edge: str, pairs: str, model: Model) -> Mapping[str, Rows]:
    """Given the relation's name and the fields of its `GraphSearch`, this is a solver."""
    if finds == "paths":
        asked = model[pairs]
        return {relation: list(model.graph(edge, 0, 1).connected(asked)) if asked else ()}
    cycles = model.graph(edge, 0, 1).cycles
    return {relation: [(node, number) for number, cycle in enumerate(cycles) for node in cycle]}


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

    def __init__(self, frozen: bytes, text: str = "") -> None:
        self.text = text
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
        return import_module(module).SOLVERS[number].__code__, marshal.loads(constants)
