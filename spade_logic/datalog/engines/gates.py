"""Where the candidates of a descending recursion wait for their step's turn."""

from collections.abc import Iterator, Mapping
from heapq import heappop, heappush
from typing import Any

from spade_logic.datalog.engines.model import Model
from spade_logic.datalog.language.values import Row, Rows, Value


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
