"""What the join planner may assume of the input relations. It affects speed and nothing else."""

from collections.abc import Iterable
from math import prod

from spade_logic.datalog.language.syntax import Clause
from spade_logic.datalog.passes.sizes import FEW, MANY, RARE, SOME, Size
from spade_logic.rulebook.definitions import Relation

_TYPES = 1e5
_PER_KEY = 4.0
"""The ports of a type, or the keys of a block."""
_VALUES = {"block": MANY, "id": MANY, "position": MANY, "type": _TYPES, "index": SOME}
_ONE_ROW = {"pipeline", "pipeline_id", "lockfile", "blocks_folder", "manifests_given"}
_ONE_PER_KEY = {"has_type", "has_id", "position", "written", "uuid", "binding", "pin", "kind"}
_ONE_PER_BLOCK_AT_MOST = {"lock_entry", "unparsed_lock_entry", "notation", "aliasing"}
"""These have no key column, and yet grow with the pipeline."""
_ENDS_IN_FREE_TEXT = {"written", "argument", "argument_value"}
_SHARES = {
    **dict.fromkeys(["explicit", "aimed", "reference_key"], 0.3),
    **dict.fromkeys(["pin", "secret_trait", "unparsed_code", "unparsed_lock_entry"], RARE),
    **dict.fromkeys(["notation", "aliasing", "manifest_notation", "manifest_aliasing"], RARE),
    "ignored": RARE,
}


def input_sizes(relations: Iterable[Relation], clauses: Iterable[Clause]) -> dict[str, Size]:
    """Those of the relations that no clause defines: inputs, and tables that nobody has filled."""
    defined = {clause.head.relation for clause in clauses}
    return {each.name: _size(each) for each in relations if each.name not in defined}


def _size(relation: Relation) -> Size:
    name, kinds = relation.name, relation.columns.values()
    if relation.role != "input":
        return Size(1, (1,) * len(kinds), RARE, static=True)
    distinct = [_VALUES.get(kind, FEW) for kind in kinds]
    if name in _ONE_PER_BLOCK_AT_MOST:
        distinct = [MANY if kind == "number" else FEW for kind in kinds]
    if name in _ENDS_IN_FREE_TEXT:
        distinct[-1] = MANY
    keys = 1 if name in _ONE_ROW else max(distinct, default=1)
    each_key = 1 if name in _ONE_PER_KEY | _ONE_ROW else SOME if "index" in kinds else _PER_KEY
    rows = min(prod(distinct), keys * each_key)
    values = tuple(min(rows, each) for each in distinct)
    return Size(rows, values, _SHARES.get(name, 1), relation.from_manifests)
