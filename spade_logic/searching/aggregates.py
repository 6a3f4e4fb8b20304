"""Aggregates over rows that the solver chooses, in forms that ground small.

clingo's own #min and #count ground one aggregate for every result that might come out.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from spade_logic.datalog.engines.clingo import call, written_value
from spade_logic.datalog.language.syntax import Clause
from spade_logic.datalog.language.values import Row, in_order

Before = Callable[[int, str, str], list[str]]
"""For a column and two variables, the bodies under which the first sorts before the second."""


class Fold:
    """One aggregate clause of a slice. `overflow` is to hold when a result is past `cap`."""

    def __init__(self, clause: Clause, overflow: str, cap: int) -> None:
        assert clause.aggregate is not None
        self._name = clause.head.relation
        self._overflow = overflow
        self._cap = cap
        self._columns = [f"C{at}" for at in range(len(clause.collected))]
        self._grouped = clause.aggregate.layout(clause.head.terms[:-1])[1]
        self._width = len(clause.head.terms) - 1
        self._is_rank = clause.aggregate.value is None
        self._group = self._columns[: self._grouped]
        self._row = call(clause.atoms[0].relation, self._columns)

    def _own(self, part: str, *columns: str) -> str:
        return call(f"{self._name}#{part}", [*self._group, *columns])

    def extreme(self, before: Before, greatest: bool) -> Iterator[str]:
        """Column by column, the best value is the one that no other beats."""
        row = self._row
        for at, column in list(enumerate(self._columns))[self._grouped :]:
            has, beaten = self._own(f"has{at}", column), self._own(f"beaten{at}", column)
            yield f"{has} :- {row}."
            for order in before(at, column, "Rival") if greatest else before(at, "Rival", column):
                yield f"{beaten} :- {has}, {self._own(f'has{at}', 'Rival')}, {order}."
            row += f", not {beaten}"
        result = call(self._name, [*self._group, column])
        if self._is_rank:
            result = call(self._name, [*self._columns[-self._width :], "0"])
        best = row if self._is_rank else f"{has}, not {beaten}"
        yield f"{result} :- {best}."
        # That some row is the best follows, but the solver would have to try every order.
        yield f"{self._own('won')} :- {best}."
        yield f":- {self._row}, not {self._own('won')}."

    def count(self) -> Iterator[str]:
        counted = f"#count {{ {', '.join(self._columns[self._grouped :])}: {self._row} }}"
        yield f"{self._own('filled')} :- {self._row}."
        reached = self._own("reaches", "N")
        yield f"{reached} :- {self._own('filled')}, N = 1..{self._cap + 1}, N <= {counted}."
        head = call(self._name, [*self._group, "N"])
        yield f"{head} :- {reached}, not {self._own('reaches', 'N + 1')}."
        yield f"{self._overflow} :- {reached}, N > {self._cap}."

    def total(self) -> Iterator[str]:
        counted = ", ".join([self._columns[-1], *self._columns[self._grouped :]])
        filled, total = self._own("filled"), f"#sum {{ {counted}: {self._row} }}"
        yield f"{filled} :- {self._row}."
        head = call(self._name, [*self._group, "N"])
        yield f"{head} :- {filled}, N = -{self._cap}..{self._cap}, N = {total}."
        yield f"{self._overflow} :- {filled}, not -{self._cap} <= {total} <= {self._cap}."

    def rank(self, possible: Sequence[Row], may_tie: bool) -> Iterator[str]:
        """Lines up all the rows that might hold, and counts along the line.

        Rows that can never hold together share a place, which makes the line far shorter.
        """
        line, follows, passed, holds = (
            call(f"{self._name}#{part}", ()) for part in ("line", "follows", "passed", "holds")
        )
        places: dict[Row, int] = {}
        for row in in_order(possible):
            at = places.setdefault(row if may_tie else row[: -self._width], len(places))
            yield f"{line}({at}, {', '.join(map(written_value, row))})."
        for at, (earlier, later) in enumerate(pairwise(places), 1):
            if earlier[: self._grouped] == later[: self._grouped]:
                yield f"{follows}({at})."
        keys = self._columns[-self._width :]
        lined = f"{self._row}, {line}(At, {', '.join(self._columns)})"
        yield f"{holds}(At) :- {lined}."
        yield f"{passed}(0..{len(places)}, 0)."
        yield f"{passed}(At + 1, N) :- {passed}(At, N), {follows}(At + 1)."
        step = f"{passed}(At, N), {holds}(At)"
        yield f"{passed}(At + 1, N + 1) :- {step}, {follows}(At + 1), N <= {self._cap}."
        number = call(f"{self._name}#number", ["At", "N"])
        yield f"{number} :- {step}, not {passed}(At, N + 1), N <= {self._cap}."
        yield f"{call(self._name, [*keys, 'N'])} :- {lined}, {number}."
        yield f"{self._overflow} :- {step}, N > {self._cap}."
