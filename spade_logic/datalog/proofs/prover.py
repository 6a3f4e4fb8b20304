"""A shortest proof of a fact that holds, found by searching back from it through a model."""

from collections.abc import Iterable, Iterator, Sequence
from heapq import heapify, heappop, heappush
from typing import NamedTuple

from spade_logic.datalog.engines.matching import Lookup, known_columns, matches, unify
from spade_logic.datalog.language.syntax import (
    TOTAL,
    Atom,
    Bindings,
    Clause,
    Test,
    evaluate,
    variables,
)
from spade_logic.datalog.language.values import Row, Value, fold
from spade_logic.datalog.passes.planning import plan
from spade_logic.support.errors import LimitError

MOST_DERIVATIONS = 1_000_000


class Fact(NamedTuple):
    relation: str
    row: Row


class Solution(NamedTuple):
    """One way to satisfy a body."""

    bindings: Bindings
    used: tuple[Fact | None, ...]
    """For each condition as written, the fact that met it; None for tests and negations."""


class Derivation(NamedTuple):
    clause: Clause
    solutions: tuple[Solution, ...]
    """One, except that a count or a sum has one for each row that it adds up."""

    @property
    def premises(self) -> list[Fact]:
        return [fact for solution in self.solutions for fact in solution.used if fact]


class Prover:
    """`proof[fact]` is the last step of a shortest proof, or None for an input fact."""

    def __init__(self, clauses: Iterable[Clause], lookup: Lookup) -> None:
        self.lookup = lookup
        self.clauses: dict[str, list[Clause]] = {}
        for clause in clauses:
            self.clauses.setdefault(clause.head.relation, []).append(clause)
        self.proof: dict[Fact, Derivation | None] = {}
        self._cost: dict[Fact, tuple[int, int]] = {}
        self._searched = 0

    def prove(self, goal: Fact) -> None:
        """Knuth's form of Dijkstra's algorithm: the lowest tree, and of those the smallest."""
        self._searched = 0
        ways = self._explore(goal)
        unproved = [{p for p in way.premises if p not in self.proof} for _, way in ways]
        waiting: dict[Fact, list[int]] = {}
        for number, premises in enumerate(unproved):
            for premise in premises:
                waiting.setdefault(premise, []).append(number)
        ready = [(self._measure(ways[n][1]), n) for n, left in enumerate(unproved) if not left]
        heapify(ready)
        while ready:
            cost, number = heappop(ready)
            fact, way = ways[number]
            if fact not in self.proof:
                self.proof[fact], self._cost[fact] = way, cost
                for other in waiting.get(fact, ()):
                    unproved[other].discard(fact)
                    if not unproved[other]:
                        heappush(ready, (self._measure(ways[other][1]), other))

    def _measure(self, way: Derivation) -> tuple[int, int]:
        costs = [self._cost[premise] for premise in way.premises]
        size = min(1 + sum(size for _, size in costs), 2**62)
        return 1 + max((height for height, _ in costs), default=0), size

    def _explore(self, goal: Fact) -> list[tuple[Fact, Derivation]]:
        """Every derivation of every fact not yet proved that could help prove the goal."""
        ways, queue, seen = [], [goal], {goal}
        for fact in queue:
            if fact.relation not in self.clauses:
                self.proof[fact], self._cost[fact] = None, (0, 1)
            if fact in self.proof:
                continue
            for clause in self.clauses[fact.relation]:
                for way in self._derivations(clause, fact.row):
                    ways.append((fact, way))
                    fresh = [premise for premise in way.premises if premise not in seen]
                    seen.update(fresh)
                    queue += dict.fromkeys(fresh)
        return ways

    def _derivations(self, clause: Clause, row: Row) -> Iterator[Derivation]:
        bindings = unify(clause.head.terms, row, {})
        if bindings is None:
            return
        if clause.aggregate is None:
            yield from (Derivation(clause, (each,)) for each in self.solutions(clause, bindings))
            return
        keys = {name: value for name, value in bindings.items() if name != TOTAL}
        collected = {_collected(clause, each): each for each in self.solutions(clause, keys)}
        function = clause.aggregate.function
        if function == "rank_":
            # The other rows of its group give the rank, and are not premises of this row.
            yield from (Derivation(clause, (each,)) for each in collected.values())
            return
        width = len(row) - 1
        if row in fold(function, collected, width, width):
            if function in ("min_", "max_"):
                ((*_, best),) = fold(
                    function, [(*each, n) for n, each in enumerate(collected)], width, width
                )
                yield Derivation(clause, (list(collected.values())[int(best)],))
            else:
                yield Derivation(clause, tuple(collected.values()))

    def solutions(self, clause: Clause, bindings: Bindings) -> Iterator[Solution]:
        body = clause.body
        stack: list[tuple[Bindings, dict[int, Fact | None]]] = [(bindings, {})]
        while stack:
            known, used = stack.pop()
            if len(used) == len(body):
                yield Solution(known, tuple(used[at] for at in range(len(body))))
                continue
            at = self._cheapest(clause, [at for at in range(len(body)) if at not in used], known)
            condition = body[at]
            ways = list(matches(condition, known, self.lookup))
            self.spend(len(ways))
            for after, row in reversed(ways):
                fact = (
                    Fact(condition.relation, row)
                    if isinstance(condition, Atom) and row is not None
                    else None
                )
                stack.append((after, {**used, at: fact}))

    def spend(self, steps: int) -> None:
        self._searched += steps
        if self._searched > MOST_DERIVATIONS:
            raise LimitError(f"stopped at the limit of {MOST_DERIVATIONS:,} steps in one proof")

    def _cheapest(self, clause: Clause, remaining: Sequence[int], known: Bindings) -> int:
        """A filter that is ready, or else the atom that matches the fewest rows."""
        sizes = []
        for at in remaining:
            condition = clause.body[at]
            if isinstance(condition, Test):
                if plan([condition], known):
                    return at
            elif all(each in known for each in variables(condition)):
                return at
            elif not condition.negated:
                sizes.append((at, condition.relation, known_columns(condition, known)))
        keyed = [(len(self.lookup(name, columns)), at) for at, name, columns in sizes if columns]
        return min(keyed)[1] if keyed else sizes[0][0]


def _collected(clause: Clause, solution: Solution) -> Row:
    values: list[Value | None] = [evaluate(term, solution.bindings) for term in clause.collected]
    return tuple(value for value in values if value is not None)
