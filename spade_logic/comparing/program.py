"""The clauses of rules/comparison, evaluated on two sides."""

from collections.abc import Mapping
from functools import cache

from spade_logic.comparing.digests import digest
from spade_logic.comparing.sides import SIDE_FACTS, Side
from spade_logic.datalog.engines.model import Model, Solver
from spade_logic.datalog.language.values import Row, Rows
from spade_logic.rulebook import interface
from spade_logic.rulebook.programs import open_program

_FROM_THE_CHECK = (
    interface.PIN,
    interface.REFERENCE,
    interface.EXPLICIT,
    interface.WIRE,
    interface.MAP_DEPTH,
)
_DIGESTED = {"call": "call_part", "key": "key_part", "meaning": "meaning_part"}


def comparison_model(sides: Mapping[str, Side], engine: str) -> Model:
    """`sides` has "old" and "new", or just one of them for a file that was added or deleted."""

    def rows_of(side: Side, relation: str) -> Rows:
        if relation == "signature":
            used = dict.fromkeys(name for each in sides.values() for name in each.types.values())
            return list(side.signatures(used))
        if relation in _FROM_THE_CHECK:
            return side.rows(relation)
        return SIDE_FACTS.relations[relation](side)

    def read(relation: str) -> Rows:
        if relation in _DIGESTED:
            return _digests(model, _DIGESTED[relation])
        return [(name, *row) for name, side in sides.items() for row in rows_of(side, relation)]

    model = Model(_solvers(engine), read)
    return model


@cache
def _solvers(engine: str) -> Mapping[str, Solver]:
    return open_program("comparison", engine)


def _digests(model: Model, relation: str) -> Rows:
    """One for each block, of all its rows in the relation."""
    parts: dict[Row, list[Row]] = {row[:2]: [] for row in model.rows("block")}
    for row in model.rows(relation):
        parts.get(row[:2], []).append(row[2:])
    return [(*block, digest(rows)) for block, rows in parts.items()]
