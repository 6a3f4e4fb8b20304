"""The rows of every relation, each worked out when it is first asked for."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Sized
from itertools import islice
from operator import itemgetter
from typing import Any, NamedTuple

from spade_logic.datalog.graphs import Digraph, node_in
from spade_logic.datalog.language.values import FILES, PARTITION, Row, Rows, Value
from spade_logic.support.errors import LimitError


class Limits(NamedTuple):
    rows: int = 2_000_000
    """In one derived relation."""
    steps: int = 30_000_000
    """Rows visited by joins that match more than one."""

    def check(self, rows: int, steps: int) -> None:
        if rows > self.rows:
            raise LimitError(f"stopped at the limit of {self.rows:,} rows in one relation")
        if steps > self.steps:
            raise LimitError(f"stopped at the limit of {self.steps:,} join steps")


Solver = Callable[["Model"], Mapping[str, Rows]]
"""Evaluates one stratum. An engine is a function from a stratum to its solver."""
Reader = Callable[[str], Rows | None]
DEFAULT_LIMITS = Limits()
# Most inputs and indexes are read once. To save memory, one with this many rows is dropped when a
# few newer ones have been made. If it has to be made again, it stays.
_LARGE = 50_000
_LARGE_ONES_KEPT = 8
# After this many partitions of one stratum, the whole of it is solved.
_MOST_PARTITIONS = 30
_SAMPLE_ROWS = 100


class Partitioned:
    """A solver that can also solve one partition: the rows with one value in `columns`."""

    def __init__(self, whole: Solver, one: Solver, columns: Mapping[str, int]) -> None:
        self.whole, self.one, self.columns = whole, one, columns

    def __call__(self, model: "Model") -> Mapping[str, Rows]:
        return self.whole(model)


class Model(dict[Any, Any]):
    """The rows of each relation: from its solver, else from `read`, else from `parent`, else none.

    Generated code subscripts a model directly: `model[name]` is a relation's rows,
    `model[name, columns, True]` groups them by those columns, and `model[name, columns, False]`
    holds only the keys. A key of one column is a bare value. With one of those columns and a value
    added to the subscript, the index need only have the rows with that value.
    """

    by_file = False
    """Whether rows start with a file column."""
    small = False
    """Whether it has so few rows that partitions and memoising would only cost time."""

    def __init__(
        self,
        solvers: Mapping[str, Solver],
        read: Reader | None = None,
        parent: "Model | None" = None,
        limits: Limits = DEFAULT_LIMITS,
    ) -> None:
        self.solvers = solvers
        self.read = read
        self.parent = parent
        self.limits = limits
        self.steps = 0
        self.upper_bound: Callable[[str], Rows | None] = _unknown
        """A relation's rows in the `Quotient`, or None. They can show that it has no row."""
        self.notes: dict[object, Any] = {}
        """Where solvers keep partial results, such as partitions, from one call to the next."""
        self._large: list[object] = []
        """The keys of the large inputs and indexes, in the order in which they were first made."""
        self._graphs: dict[object, Digraph[Any]] = {}

    def rows(self, relation: str) -> Rows:
        rows: Rows = self[relation]
        return rows

    def matching(self, relation: str, known: Mapping[int, Value]) -> Rows:
        """The rows that have these values in these columns."""
        if not known:
            return self.rows(relation)
        values = tuple(known.values())
        index: Mapping[object, Rows] = self[relation, tuple(known), True]
        return index.get(values[0] if len(values) == 1 else values, ())

    def graph(self, relation: str, tail: int, head: int, by_file: bool = False) -> Digraph[Any]:
        """The relation's rows as arrows from one column to another."""
        key = relation, tail, head
        if key not in self._graphs:
            rows = self[relation]
            ends = ([*map(node_in(at, by_file), rows)] for at in (tail, head))
            self._graphs[key] = Digraph(*ends)
        return self._graphs[key]

    def spend(self, steps: int, growing: Sized) -> None:
        """Count join steps, and check them and a relation in the making against the limits."""
        self.steps += steps
        self.limits.check(len(growing), self.steps)

    def _store(self, key: object, value: Sized) -> None:
        self[key] = value
        if len(value) >= _LARGE and key not in self._large:
            self._large.append(key)
            if len(self._large) > _LARGE_ONES_KEPT:
                self.pop(self._large[-1 - _LARGE_ONES_KEPT], None)

    def __missing__(self, key: Any) -> Any:
        solver = self.solvers.get(key)
        if solver is not None:
            self.update(self._solve(key, solver))
        elif type(key) is tuple and len(key) == 3:
            self._store(key, self._index(*key))
        elif type(key) is tuple:
            self[key] = self._partition_index(*key)
        elif self.read and (rows := self.read(key)) is not None:
            self._store(key, rows)
        elif self.parent is not None:
            self[key] = self.parent[key]
        else:
            # Not kept: a model that starts from a copy of this one may have rows for it.
            return ()
        return self[key]

    def _solve(self, relation: str, solver: Solver) -> Mapping[str, Rows]:
        if not isinstance(solver, Partitioned):
            bound = self.upper_bound(relation)
            return solver(self) if bound is None or bound else {relation: ()}
        values = self._possible_values(relation, solver)
        if values is None or len(values) > _MOST_PARTITIONS:
            return solver(self)
        return {relation: [row for each in values for row in self._part(solver, each)[relation]]}

    def _possible_values(self, relation: str, solver: Partitioned) -> Collection[Value] | None:
        """The values whose partitions may have a row, if that is known."""
        bound, column = self.upper_bound(relation), solver.columns[relation] - self.by_file
        return None if bound is None else dict.fromkeys(map(itemgetter(column), bound))

    def _part(self, solver: Partitioned, value: Value) -> Mapping[str, Rows]:
        solved: dict[Value, Mapping[str, Rows]] = self.notes.setdefault(solver, {})
        if value not in solved:
            model = Model({}, parent=self, limits=self.limits)
            model[PARTITION] = [(value,)]
            solved[value] = solver.one(model)
            self.spend(model.steps, ())
        return solved[value]

    def _index(self, relation: str, columns: tuple[int, ...], grouped: bool) -> Any:
        rows = self[relation]
        if self.parent is not None and self.parent.get(relation) is rows:
            return self.parent[relation, columns, grouped]
        return _index(rows, columns, grouped)

    def _partition_index(
        self, relation: str, columns: tuple[int, ...], grouped: bool, column: int, value: Value
    ) -> Any:
        solver = self.solvers.get(relation)
        if relation in self or self.small:
            return self[relation, columns, grouped]
        if (
            solver is None
            and self.parent is not None
            and not (self.read and self.read(relation) is not None)
        ):
            return self.parent[relation, columns, grouped, column, value]
        if not isinstance(solver, Partitioned) or solver.columns[relation] != column:
            return self[relation, columns, grouped]
        possible = self._possible_values(relation, solver)
        if possible is not None and value not in possible:
            return {}
        if len(self.notes.get(solver, ())) >= _MOST_PARTITIONS:
            return self[relation, columns, grouped]
        rows = self._part(solver, value)[relation]
        return {value: rows} if rows and len(columns) == 1 else _index(rows, columns, grouped)


def _unknown(_relation: str) -> None:
    return None


class JointModel(Model):
    """One model of the inputs of many models, in which each row starts with its model's number.

    `solvers` are compiled with that file column. `static` has what all the models share.
    """

    by_file = True

    def __init__(
        self, models: Sequence[Model], solvers: Mapping[str, Solver], static: Model, limits: Limits
    ) -> None:
        files = [(number,) for number in range(len(models))]

        def read(relation: str) -> Rows | None:
            if relation in static.solvers:
                return None
            rows: list[Row] = []
            supplied = False
            for file, model in zip(files, models, strict=True):
                own = model.read and model.read(relation)
                supplied |= own is not None
                if own:
                    rows += map(file.__add__, own)
                    limits.check(len(rows), 0)
            return rows if supplied else None

        super().__init__(solvers, read, static, limits)
        self[FILES] = files
        self._models = models

    def hand_out(self, relations: Iterable[str]) -> None:
        """Give each model its own rows of these relations."""
        solved = {name: self[name] for name in relations}
        found: list[dict[str, list[Row]]] = [{} for _ in self._models]
        for name, rows in solved.items():
            for row in rows:
                found[row[0]].setdefault(name, []).append(row[1:])
        none = dict.fromkeys(solved, ())
        for model, own in zip(self._models, found, strict=True):
            model.update(none)
            model.update(own)


def _index(rows: Rows, columns: tuple[int, ...], grouped: bool) -> Sized:
    key = itemgetter(*columns)
    if not grouped:
        return set(map(key, rows))
    # Many indexes have one row for each key. Those are built without a loop, and are smaller.
    sample = list(islice(map(key, rows), _SAMPLE_ROWS))
    if len(set(sample)) == len(sample):
        unique = dict(zip(map(key, rows), zip(rows), strict=True))
        if len(unique) == len(rows):
            return unique
    index: dict[object, list[Row]] = {}
    for row in rows:
        value = key(row)
        if value in index:
            index[value].append(row)
        else:
            index[value] = [row]
    return index
