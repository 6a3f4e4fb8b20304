"""The quotient of a large model. What it proves empty need not be evaluated.

`passes/quotient.py` says what the quotient is, and why that is sound.
"""

import weakref
from collections.abc import Mapping, Set
from functools import cached_property
from itertools import repeat
from operator import itemgetter
from typing import Any, NamedTuple

from spade_logic.datalog.engines.model import Limits, Model, Solver
from spade_logic.datalog.graphs import node_in
from spade_logic.datalog.language.values import Rows, Value
from spade_logic.support.errors import LimitError

# Past this much work on one relation, or one step for each key, the quotient no longer saves any.
_MOST_STEPS = 5000


class QuotientProgram(NamedTuple):
    solvers: Mapping[str, Solver]
    merged: Mapping[str, Set[int]]
    """For each relation that is not static, the columns whose values are merged."""
    classes: str
    """The relation that pairs each key, such as a block, with its class, such as a type."""
    worth_trying: Set[str]
    """The relations that the quotient has a fair chance to prove empty."""


class Quotient(Model):
    """The rows of `whole`, with each key replaced by its class, and with no file column."""

    def __init__(self, program: QuotientProgram, whole: Model) -> None:
        most = max(_MOST_STEPS, len(whole[program.classes]))
        super().__init__(program.solvers, None, whole.parent, Limits(most, most))
        self._program = program
        self._whole = weakref.proxy(whole)  # It holds this model, and a cycle would not be freed.
        self._given_up: set[str] = set()

    def rows_if_quick(self, relation: str) -> Rows | None:
        quick = relation in self._program.worth_trying and relation not in self._given_up
        return self.rows(relation) if quick else None

    def __missing__(self, key: Any) -> Any:
        if key in self.solvers and key not in self._given_up:
            steps, self.steps = self.steps, 0
            try:
                return super().__missing__(key)
            except LimitError:
                self._given_up.add(key)
            finally:
                self.steps = steps
        if key not in self._program.merged:
            return super().__missing__(key)
        self[key] = self._merged_rows(key)
        return self[key]

    @cached_property
    def _class_of(self) -> dict[object, Value]:
        rows, by_file = self._whole[self._program.classes], self._whole.by_file
        keys, classes = map(node_in(by_file, by_file), rows), map(itemgetter(-1), rows)
        return dict(zip(keys, classes, strict=True))

    def _merged_rows(self, relation: str) -> Rows:
        """Values that are no key, such as a missing block's name, all fall into one class."""
        rows, by_file = self._whole[relation], self._whole.by_file
        columns = [
            map(self._class_of.get, map(node_in(at, by_file), rows), repeat(""))
            if at - by_file in self._program.merged[relation]
            else map(itemgetter(at), rows)
            for at in range(by_file, len(next(iter(rows), ())))
        ]
        return dict.fromkeys(zip(*columns, strict=True)) if columns else [()] * bool(rows)
