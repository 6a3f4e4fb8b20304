"""What the join planner may assume of the input relations. It affects speed and nothing else."""

from collections.abc import Iterable
from math import prod

from spade_logic.datalog.language.syntax import Clause
from spade_logic.datalog.passes.sizes import FEW, GROWTH, MANY, RARE, SOME, Size
from spade_logic.rulebook.definitions import Relation

_TYPES = 1e5
_TEXTS = GROWTH
"""Free text may be different in every block, or the same in all."""
_PER_KEY = 4.0
"""The ports of a type, or the keys of a block."""

_VALUES_BY_KIND = {
    **dict.fromkeys(["block", "id", "position"], MANY),
    "value": _TEXTS,
    "type": _TYPES,
    "index": SOME,
}
_VALUES_BY_COLUMN = {
    **dict.fromkeys(["Order", "Start", "End"], MANY),
    **dict.fromkeys(["Text", "Number", "Rewritten", "Trimmed", "Host", "Folder"], _TEXTS),
    "Digest": _TEXTS,
    "Place": SOME,
}


def input_sizes(relations: Iterable[Relation], clauses: Iterable[Clause]) -> dict[str, Size]:
    """Those of the relations that no clause defines: inputs, and tables that nobody has filled."""
    defined = {clause.head.relation for clause in clauses}
    return {each.name: _size(each) for each in relations if each.name not in defined}


def _size(relation: Relation) -> Size:
    hints, static = set(relation.rows), relation.from_manifests
    if relation.role != "input":
        return Size(1, (1,) * len(relation.columns), RARE, static=True)
    distinct = [
        _VALUES_BY_KIND.get(kind) or _VALUES_BY_COLUMN.get(column, FEW)
        for column, kind in relation.columns.items()
    ]
    about_types = static or (_TYPES in distinct and "Block" not in relation.columns)
    keys = 1 if "one" in hints else _TYPES if about_types else max(distinct, default=1)
    each_key = 1 if hints & {"one", "keyed"} else SOME if SOME in distinct else _PER_KEY
    rows = min(prod(distinct), keys * each_key)
    share = RARE if "rare" in hints else 0.3 if "occasional" in hints else 1
    values = tuple(min(rows, each) for each in distinct)
    return Size(rows, values, share, static, keyed_input=values[:1] == (MANY,))
