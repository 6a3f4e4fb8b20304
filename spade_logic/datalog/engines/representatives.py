"""Solving local relations on one key of each signature, for every engine.

The answers are kept with the model that holds the static relations. So they also serve later
inputs that are checked against it in the same process.
"""

from collections import defaultdict
from collections.abc import Mapping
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


class SharedSolver:
    def __init__(self, relation: str, group: Group) -> None:
        self._relation = relation
        self.group = group

    def __call__(self, model: Model) -> Mapping[str, Rows]:
        name, classes = self._relation, self._classes(model)
        if name in model:
            return {}
        tails = classes.tails(model, name)
        if not any(map(tails.get, classes.representatives)):
            return {name: ()}
        if name not in self.group.sharing.copied:
            return self.group.solvers[name](model)
        keys = classes.signatures.items()
        rows = [(key,) + tail for key, number in keys for tail in tails[number]]  # noqa: RUF005
        model.spend(0, rows)
        return {name: rows}

    def lazy_index(self, model: Model, columns: tuple[int, ...]) -> "_Index | None":
        """A way to look up the rows of a few keys without writing out those of all."""
        if columns[0] or self._relation not in self.group.sharing.copied:
            return None
        classes = self._classes(model)
        tails = classes.tails(model, self._relation)
        rows = sum(map(len, map(tails.__getitem__, classes.signatures.values())))
        few = rows < _FEW_ROWS + len(classes.signatures) // 2
        return None if few else _Index(classes, tails, columns[1:])

    def _classes(self, model: Model) -> "_Classes":
        """On first use, this also gives the model every relation that is known to be empty."""
        group = self.group
        if group not in model.notes:
            model.notes[group] = _Classes(group, model)
            for name in model.notes[group].known_empty():
                if getattr(model.solvers.get(name), "group", None) is group:
                    model.note_empty(name)
        classes: _Classes = model.notes[group]
        return classes


class _Memory:
    """What has been solved so far, for any model with the same static relations."""

    def __init__(self) -> None:
        self.numbering = Numbering()
        self.tails: dict[tuple[Group, str], _Tails] = defaultdict(dict)
        self.empty: dict[Group, dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))


def _signer(model: Model) -> tuple[Signer, _Memory]:
    if Signer not in model.notes:
        kept = (model if model.parent is None else model.parent).notes
        if _Memory not in kept or len(kept[_Memory].numbering) > _MOST_REMEMBERED:
            kept[_Memory] = _Memory()
        model.notes[Signer] = Signer(kept[_Memory].numbering), kept[_Memory]
    pair: tuple[Signer, _Memory] = model.notes[Signer]
    return pair


class _Classes:
    """The keys of one model, by their signatures under one sharing."""

    def __init__(self, group: Group, model: Model) -> None:
        self._group = group
        self._sample: Model | None = None
        signer, self._memory = _signer(model)
        self._empty = self._memory.empty[group]
        self.signatures = signer.signatures(model, group.sharing.readings)
        self.representatives = dict(zip(self.signatures.values(), self.signatures, strict=True))

    def known_empty(self) -> set[str]:
        each = [self._empty[number] for number in self.representatives]
        return set.intersection(*each) if each else set(self._group.solvers)

    def tails(self, model: Model, relation: str) -> _Tails:
        known = self._memory.tails[self._group, relation]
        if not known.keys() >= self.representatives.keys():
            by_key: dict[Value, list[Row]] = {key: [] for key in self.representatives.values()}
            for row in self._sampled_rows(model, relation):
                if row[0] in by_key:
                    by_key[row[0]].append(row[1:])
            for number, tails in zip(self.representatives, by_key.values(), strict=True):
                known[number] = tails
                if not tails:
                    self._empty[number].add(relation)
        return known

    def _sampled_rows(self, model: Model, relation: str) -> Rows:
        if self._sample is None:
            self._sample = Model(self._group.solvers, self._inputs(model).get, limits=model.limits)
        # The model holds the sample. A lasting link back would keep both from being freed.
        self._sample.parent = model
        rows, self._sample.parent = self._sample.rows(relation), None
        return rows

    def _inputs(self, model: Model) -> dict[str, Rows]:
        """Those of the representatives and their neighbours. Only the former's rows come right."""
        keys = set(self.representatives.values())
        inputs: dict[str, Rows] = {}
        for of_neighbour, relation, _, link in sorted(self._group.sharing.readings):
            wanted = keys
            if of_neighbour and link:
                wanted = keys | {row[link[1]] for row in inputs[link[0]]}
            inputs[relation] = [row for row in model[relation] if row[0] in wanted]
        return inputs


class _Index:
    """Stands in for either of a model's indexes, on the key's column and maybe others."""

    def __init__(self, classes: _Classes, tails: _Tails, others: tuple[int, ...]) -> None:
        self._signature = classes.signatures.get
        self._grouped: dict[object, list[Row]] = {}
        self._bare_key = not others
        for number in classes.representatives:
            for tail in tails[number]:
                values = tuple(tail[at - 1] for at in others)
                self._grouped.setdefault((number, values), []).append(tail)

    def get(self, values: Any, default: Rows = ()) -> Rows:
        key, others = (values, ()) if self._bare_key else (values[0], values[1:])
        tails = self._grouped.get((self._signature(key), others))
        return [(key, *tail) for tail in tails] if tails else default

    def __contains__(self, values: Any) -> bool:
        key, others = (values, ()) if self._bare_key else (values[0], values[1:])
        return (self._signature(key), others) in self._grouped

    def __len__(self) -> int:
        return len(self._grouped)
