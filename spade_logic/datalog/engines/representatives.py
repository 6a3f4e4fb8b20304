"""Solving local relations on one key of each signature, for every engine.

The answers are kept with the model that holds the static relations. So they also serve later
inputs that are checked against it in the same process.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from spade_logic.datalog.engines.model import Model, Solver
from spade_logic.datalog.language.values import Row, Rows, Value
from spade_logic.datalog.signatures import Numbering, Sharing, Signer

# Past this many numbered signatures, the next model starts afresh.
_MOST_REMEMBERED = 50_000
# Writing out so few rows is quicker than looking them up one by one.
_FEW_ROWS = 100

_Tails = dict[int, list[Row]]
"""For each signature, a relation's rows less their key."""


class Group:
    """A sharing, with the solvers of its relations."""

    def __init__(self, sharing: Sharing, solvers: Mapping[str, Solver]) -> None:
        self.sharing = sharing
        self.solvers = {name: solvers[name] for name in sharing.relations if name in solvers}

    def of(self, model: Model) -> "_Classes":
        if self not in model.notes:
            model.notes[self] = _Classes(self, model)
        classes: _Classes = model.notes[self]
        return classes


class SharedSolver:
    def __init__(self, relation: str, group: Group) -> None:
        self._relation = relation
        self._group = group

    def __call__(self, model: Model) -> Mapping[str, Rows]:
        name, classes = self._relation, self._group.of(model)
        tails = classes.tails(name)
        if not any(map(tails.get, classes.representatives)):
            return {name: ()}
        if name not in self._group.sharing.copied:
            return self._group.solvers[name](model)
        keys = classes.signatures.items()
        rows = [(key,) + tail for key, number in keys for tail in tails[number]]  # noqa: RUF005
        model.spend(0, rows)
        return {name: rows}

    def lazy_index(self, model: Model, columns: tuple[int, ...]) -> "_Index | None":
        """A way to look up the rows of a few keys without writing out those of all."""
        if columns[0] or self._relation not in self._group.sharing.copied:
            return None
        classes = self._group.of(model)
        tails = classes.tails(self._relation)
        rows = sum(map(len, map(tails.__getitem__, classes.signatures.values())))
        few = rows < _FEW_ROWS + len(classes.signatures) // 2
        return None if few else _Index(classes.signatures, tails, columns[1:])


class _Memory:
    def __init__(self) -> None:
        self.numbering = Numbering()
        self.tails: dict[Group, dict[str, _Tails]] = {}


def _signer(model: Model) -> tuple[Signer, _Memory]:
    if Signer not in model.notes:
        kept = (model if model.parent is None else model.parent).notes
        if _Memory not in kept or len(kept[_Memory].numbering) > _MOST_REMEMBERED:
            kept[_Memory] = _Memory()
        model.notes[Signer] = Signer(model.rows, kept[_Memory].numbering), kept[_Memory]
    pair: tuple[Signer, _Memory] = model.notes[Signer]
    return pair


class _Classes:
    """The keys of one model, by their signatures under one sharing."""

    def __init__(self, group: Group, model: Model) -> None:
        self._group = group
        self._model = model
        signer, memory = _signer(model)
        self._solved = memory.tails.setdefault(group, {})
        self.signatures = signer.signatures(group.sharing.readings)
        self.representatives = dict(zip(self.signatures.values(), self.signatures, strict=True))

    def tails(self, relation: str) -> _Tails:
        known = self._solved.setdefault(relation, {})
        if not known.keys() >= self.representatives.keys():
            by_key: dict[Value, list[Row]] = {key: [] for key in self.representatives.values()}
            for row in self._sample.rows(relation):
                if row[0] in by_key:
                    by_key[row[0]].append(row[1:])
            known.update(zip(self.representatives, by_key.values(), strict=True))
        return known

    @cached_property
    def _sample(self) -> Model:
        """The representatives and their neighbours alone. Only the former's rows come out right."""
        model, keys = self._model, set(self.representatives.values())
        inputs: dict[str, Rows] = {}
        for of_neighbour, relation, _, link in sorted(self._group.sharing.readings):
            wanted = keys
            if of_neighbour and link:
                wanted = keys | {row[link[1]] for row in inputs[link[0]]}
            inputs[relation] = [row for row in model.rows(relation) if row[0] in wanted]
        return Model(self._group.solvers, inputs.get, model, model.limits)


class _Index:
    """Stands in for either of a model's indexes, on the key's column and maybe others."""

    def __init__(
        self, signatures: Mapping[Value, int], tails: _Tails, others: tuple[int, ...]
    ) -> None:
        self._signatures = signatures
        self._tails = tails
        self._others = others
        self._grouped: dict[int, dict[Row, list[Row]]] = {}

    def get(self, values: Any, default: Rows = ()) -> Rows:
        key, wanted = (values[0], values[1:]) if self._others else (values, ())
        number = self._signatures.get(key)
        if number is None:
            return default
        if number not in self._grouped:
            grouped = self._grouped[number] = {}
            for tail in self._tails[number]:
                grouped.setdefault(tuple(tail[at - 1] for at in self._others), []).append(tail)
        return [(key, *tail) for tail in self._grouped[number].get(wanted, ())] or default

    def __contains__(self, values: object) -> bool:
        return bool(self.get(values))
