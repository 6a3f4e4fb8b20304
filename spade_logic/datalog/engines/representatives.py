"""Memoises local relations: solves them for one representative key of each signature.

The answers are kept with the model that holds the static relations. So they also serve later
inputs that are checked against it in the same process.
"""

from collections import defaultdict
from collections.abc import Mapping
from itertools import compress

from spade_logic.datalog.engines.model import Model, Solver
from spade_logic.datalog.graphs import node_in
from spade_logic.datalog.language.values import Row, Rows
from spade_logic.datalog.signatures import Numbering, Sharing, Signer

# Past this many numbered signatures, the next model starts afresh.
_MOST_REMEMBERED = 50_000

_Tails = dict[int, list[Row]]
"""For each signature, the rows of a relation without their key columns."""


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
        name, classes = self._relation, self._classes(model)
        tails = classes.tails(model, name)
        if not any(map(tails.get, classes.representatives)):
            return {name: ()}
        if name not in self.group.sharing.copied:
            return self.group.solvers[name](model)
        keys = classes.signatures.items()
        if classes.by_file:
            rows = [key + tail for key, number in keys for tail in tails[number]]
        else:
            rows = [(key,) + tail for key, number in keys for tail in tails[number]]  # noqa: RUF005
        model.spend(0, rows)
        return {name: rows}

    def _classes(self, model: Model) -> "_Classes":
        group = self.group
        if group not in model.notes:
            model.notes[group] = _Classes(group, model)
        classes: _Classes = model.notes[group]
        return classes


class _Memory:
    """What has been solved so far, for any model with the same static relations."""

    def __init__(self) -> None:
        self.numbering = Numbering()
        self.tails: dict[tuple[Group, str], _Tails] = defaultdict(dict)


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
        first = group.sharing.readings[0]
        self.by_file, self._key_of = first.by_file, first.key_of
        signer, self._memory = _signer(model)
        self.signatures = signer.signatures(model, group.sharing.readings)
        self.representatives = dict(zip(self.signatures.values(), self.signatures, strict=True))

    def tails(self, model: Model, relation: str) -> _Tails:
        known = self._memory.tails[self._group, relation]
        if not known.keys() >= self.representatives.keys():
            by_key: dict[object, list[Row]] = {key: [] for key in self.representatives.values()}
            for row in self._sampled_rows(model, relation):
                if (key := self._key_of(row)) in by_key:
                    by_key[key].append(row[1 + self.by_file :])
            for number, tails in zip(self.representatives, by_key.values(), strict=True):
                known[number] = tails
        return known

    def _sampled_rows(self, model: Model, relation: str) -> Rows:
        if self._sample is None:
            self._sample = Model(self._group.solvers, self._inputs(model).get, limits=model.limits)
        # The model holds the sample. A lasting link back would keep both from being freed.
        self._sample.parent = model
        rows, self._sample.parent = self._sample.rows(relation), None
        return rows

    def _inputs(self, model: Model) -> dict[str, Rows]:
        """The input rows of the representatives and of their neighbours.

        The neighbours' own neighbours are left out, so only the representatives' results are right.
        """
        keys = set(self.representatives.values())
        inputs: dict[str, Rows] = {}
        for of_neighbour, relation, _, link, by_file in sorted(self._group.sharing.readings):
            wanted = keys
            if of_neighbour and link:
                wanted = keys | set(map(node_in(link[1], by_file), inputs[link[0]]))
            rows = model[relation]
            inputs[relation] = [*compress(rows, map(wanted.__contains__, map(self._key_of, rows)))]
        return inputs
