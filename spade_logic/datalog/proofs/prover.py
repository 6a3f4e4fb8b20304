"""Finds the clause and the premises that derive a fact. A recursion takes the fewest steps."""

from collections.abc import Iterator
from heapq import heapify, heappop, heappush
from typing import NamedTuple

from spade_logic.datalog.engines.matching import instance, unify
from spade_logic.datalog.language.syntax import TOTAL, Bindings, Clause, Var
from spade_logic.datalog.language.values import Row, fold
from spade_logic.datalog.proofs.lookups import BACKWARD, FORWARD
from spade_logic.datalog.proofs.search import Fact, Search, Solution


class Derivation(NamedTuple):
    clause: Clause
    solutions: tuple[Solution, ...]
    """One, except that a count, a sum or a mean has one for each row that it adds up."""

    @property
    def premises(self) -> list[Fact]:
        return [fact for solution in self.solutions for fact in solution.used if fact]


class Prover:
    def __init__(self, search: Search) -> None:
        self.search = search
        self._steps: dict[Fact, Derivation] = {}
        self._heights: dict[Fact, int] = {}
        """The height of a fact's proof within its recursion, where several proofs were compared."""

    def step(self, fact: Fact) -> Derivation | None:
        """The clause and the premises that derive the fact. None for an input fact."""
        if fact.relation not in self.search.clauses:
            return None
        if fact not in self._steps:
            self.search.lookups.steps = 0
            if fact.relation in self.search.lookups.closures:
                self._steps[fact] = self._along_a_shortest_path(fact)
            else:
                self._choose(fact)
        return self._steps[fact]

    def _along_a_shortest_path(self, fact: Fact) -> Derivation:
        (start, end), lookups = fact.row, self.search.lookups
        base, onward = sorted(self.search.clauses[fact.relation], key=lambda each: len(each.body))
        if direct := next(self._derivations(base, fact.row), None):
            return direct
        first, last = onward.head.terms
        leaving = next(atom for atom in onward.atoms if atom.terms[0] == first)
        # The recursive atom keeps one end, so the walk from that end serves every later step.
        ends = (
            (FORWARD, start, end) if leaving.relation == fact.relation else (BACKWARD, end, start)
        )
        walk = lookups.walk(fact.relation, *ends[:2])
        walk.reaches(ends[2])
        given = unify((first, leaving.terms[1], last), (start, walk.previous[ends[2]], end), {})
        return Derivation(onward, (next(self.search.solutions(onward, given or {})),))

    def _choose(self, fact: Fact) -> None:
        """Picks the fact's derivation. Proofs are compared only if all of several are recursive."""
        ways = []
        for way in self._ways(fact):
            ways.append(way)
            if not self._recursive_premises(way):
                self._steps[fact] = way
                return
        if len(ways) == 1:
            self._steps[fact] = ways[0]
        else:
            self._compare(fact)

    def _compare(self, goal: Fact) -> None:
        """Finds the shallowest proofs, by Knuth's generalisation of Dijkstra's algorithm."""
        ways = self._explore(goal)
        unproved = [self._recursive_premises(way) - self._heights.keys() for _, way in ways]
        waiting: dict[Fact, list[int]] = {}
        for number, premises in enumerate(unproved):
            for premise in premises:
                waiting.setdefault(premise, []).append(number)
        ready = [(self._height(ways[n][1]), n) for n, left in enumerate(unproved) if not left]
        heapify(ready)
        while ready:
            height, number = heappop(ready)
            fact, way = ways[number]
            if fact not in self._heights:
                self._steps[fact], self._heights[fact] = way, height
                for other in waiting.get(fact, ()):
                    unproved[other].discard(fact)
                    if not unproved[other]:
                        heappush(ready, (self._height(ways[other][1]), other))

    def _height(self, way: Derivation) -> int:
        return 1 + max((self._heights[each] for each in self._recursive_premises(way)), default=0)

    def _explore(self, goal: Fact) -> list[tuple[Fact, Derivation]]:
        """Every derivation, within the goal's recursion, that could help to prove it."""
        ways, queue, seen = [], [goal], {goal}
        for fact in queue:
            for way in self._ways(fact):
                ways.append((fact, way))
                premises = self._recursive_premises(way)
                if not premises:
                    break
                fresh = [p for p in way.premises if p in premises and p not in seen]
                seen.update(fresh)
                queue += (each for each in dict.fromkeys(fresh) if each not in self._heights)
        return ways

    def _recursive_premises(self, way: Derivation) -> set[Fact]:
        own = self.search.recursion[way.clause.head.relation]
        return {premise for premise in way.premises if premise.relation in own}

    def _ways(self, fact: Fact) -> Iterator[Derivation]:
        for clause in self.search.clauses[fact.relation]:
            yield from self._derivations(clause, fact.row)

    def _derivations(self, clause: Clause, row: Row) -> Iterator[Derivation]:
        given = unify(clause.head.terms, row, {})
        if given is None or self.search.cycle_before(clause, given):
            return
        aggregate, keys = clause.aggregate, without_total(given)
        if aggregate is None or aggregate.value is None:
            # A rank is proved like a plain row: the rest of its group are no premises.
            yield from (Derivation(clause, (each,)) for each in self.search.solutions(clause, keys))
            return
        width, chosen = len(row) - 1, chosen_variable(clause)
        if chosen and len(self.search.clauses[clause.head.relation]) == 1:
            # No other clause can have made the row, so the group's other values are skipped.
            keys = {**keys, chosen: row[-1]}
        found: dict[Row, Solution] = {}  # The rows to aggregate, each with one of its solutions.
        for solution in self.search.solutions(clause, keys):
            found.setdefault(instance(clause.collected, solution.bindings), solution)
        if row not in fold(aggregate.function, found, width, width):
            return
        if chosen:
            numbered = [(*each, number) for number, each in enumerate(found)]
            ((*_, best),) = fold(aggregate.function, numbered, width, width)
            yield Derivation(clause, (list(found.values())[int(best)],))
        else:
            yield Derivation(clause, tuple(found.values()))


def chosen_variable(clause: Clause) -> Var | None:
    """The variable that the clause takes the `min_` or the `max_` of, if it does."""
    aggregate = clause.aggregate
    return aggregate.value if aggregate and aggregate.function in ("min_", "max_") else None


def without_total(bindings: Bindings) -> Bindings:
    return {name: value for name, value in bindings.items() if name != TOTAL}
