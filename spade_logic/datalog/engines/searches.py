"""The relations that a graph algorithm finds, for every engine."""

from collections.abc import Mapping
from typing import NamedTuple

from spade_logic.datalog.engines.model import Model
from spade_logic.datalog.language.values import Rows


class SearchSolver(NamedTuple):
    """A relation's name, and the fields of the `GraphSearch` that finds its rows."""

    relation: str
    finds: str
    edge: str
    pairs: str

    def __call__(self, model: Model) -> Mapping[str, Rows]:
        rows: Rows
        if self.finds == "cycles":
            cycles = model.graph(self.edge, 0, 1).cycles
            rows = [(node, number) for number, cycle in enumerate(cycles) for node in cycle]
        else:
            pairs = model[self.pairs]
            rows = list(model.graph(self.edge, 0, 1).connected(pairs)) if pairs else ()
        return {self.relation: rows}
