"""The relations that a graph algorithm finds, for every engine."""

from collections.abc import Mapping

from spade_logic.datalog.engines.model import Model
from spade_logic.datalog.language.values import Rows


def search(relation: str, finds: str, edge: str, pairs: str, model: Model) -> Mapping[str, Rows]:
    """Given the relation's name and the fields of its `GraphSearch`, this is a solver."""
    if finds == "paths":
        asked = model[pairs]
        return {relation: list(model.graph(edge, 0, 1).connected(asked)) if asked else ()}
    cycles = model.graph(edge, 0, 1).cycles
    return {relation: [(node, number) for number, cycle in enumerate(cycles) for node in cycle]}
