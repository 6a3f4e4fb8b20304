"""Memoises local relations: solves them for one representative of each class of keys.

Keys, such as blocks, are in one class if they have the same signature.
"""

from collections.abc import Mapping
from itertools import compress

from spade_logic.datalog.engines.model import Model, Solver
from spade_logic.datalog.graphs import node_in
from spade_logic.datalog.language.values import Row, Rows
from spade_logic.datalog.signatures import Sharing, Signer


class Group:
    """A sharing, with the solvers of its relations."""

    def __init__(self, sharing: Sharing, solvers: Mapping[str, Solver]) -> None:
        self.sharing = sharing
        self.solvers = {name: solvers[name] for name in sharing.relations if name in solvers}


class SharedSolver:
    """Copies the representatives' rows to all keys. Rows that name neighbours are solved anew."""

    def __init__(self, relation: str, group: Group) -> None:
        self._relation = relation
        self.group = group

    def __call__(self, model: Model) -> Mapping[str, Rows]:
        name, group = self._relation, self.group
        if model.small:
            return group.solvers[name](model)
        if group not in model.notes:
            model.notes[group] = _Classes(group, model)
        classes: _Classes = model.notes[group]
        tails = classes.tails(model, name)
        if not any(tails.values()):
            return {name: ()}
        if name not in group.sharing.copied:
            return group.solvers[name](model)
        keys = classes.signatures if model.by_file else zip(classes.signatures)
        own_tails = map(tails.__getitem__, classes.signatures.values())
        rows = [key + tail for key, own in zip(keys, own_tails, strict=True) for tail in own]
        model.spend(0, rows)
        return {name: rows}


class _Classes:
    """The keys of one model by their signatures, and a small model of one key for each."""

    def __init__(self, group: Group, model: Model) -> None:
        readings = group.sharing.readings
        self._key_of = node_in(model.by_file, model.by_file)
        self.signatures = model.notes.setdefault(Signer, Signer()).signatures(model, readings)
        self._representatives = dict(zip(self.signatures.values(), self.signatures, strict=True))
        # The neighbours' own neighbours are left out, so only the representatives' rows are right.
        keys, inputs = set(self._representatives.values()), dict[str, Rows]()
        for of_neighbour, relation, _, link, by_file in sorted(readings):
            wanted = keys
            if of_neighbour and link:
                wanted = keys | set(map(node_in(link[1], by_file), inputs[link[0]]))
            rows = model[relation]
            inputs[relation] = [*compress(rows, map(wanted.__contains__, map(self._key_of, rows)))]
        self._sample = Model(group.solvers, inputs.get, limits=model.limits)

    def tails(self, model: Model, relation: str) -> dict[int, list[Row]]:
        """For each signature, its representative's rows without their key columns."""
        # The model holds the sample. A lasting link back would keep both from being freed.
        self._sample.parent = model
        rows, self._sample.parent = self._sample.rows(relation), None
        by_key: dict[object, list[Row]] = {key: [] for key in self._representatives.values()}
        for row in rows:
            if (key := self._key_of(row)) in by_key:
                by_key[key].append(row[1 + model.by_file :])
        return dict(zip(self._representatives, by_key.values(), strict=True))
