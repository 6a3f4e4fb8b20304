"""Finds the ways to satisfy a clause's body, one condition at a time, in a finished model."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from spade_logic.datalog.engines.matching import known_columns, tested, unify
from spade_logic.datalog.language.dependencies import assignment
from spade_logic.datalog.language.lowering import helper_role
from spade_logic.datalog.language.syntax import (
    ANY,
    Arithmetic,
    Atom,
    Bindings,
    Clause,
    Condition,
    Term,
    Test,
    Var,
    evaluate,
    show,
    variables,
)
from spade_logic.datalog.language.values import Row, Value
from spade_logic.datalog.passes.descent import Edge
from spade_logic.datalog.passes.strata import stratify
from spade_logic.datalog.proofs.lookups import Lookups
from spade_logic.support.errors import LimitError

MOST_STEPS = 2_000_000


class Fact(NamedTuple):
    relation: str
    row: Row


class Solution(NamedTuple):
    """One way to satisfy a body."""

    bindings: Bindings
    used: tuple[Fact | None, ...]
    """For each condition as written, the fact that met it; None for tests and negations."""


class Search:
    def __init__(self, clauses: Iterable[Clause], lookups: Lookups) -> None:
        self.lookups = lookups
        self.clauses: dict[str, list[Clause]] = {}
        for clause in clauses:
            self.clauses.setdefault(clause.head.relation, []).append(clause)
        self.recursion: dict[str, frozenset[str]] = {}
        """Each derived relation, with all the relations of its recursion."""
        self.heights: dict[str, int] = {}
        """How many strata lie between each derived relation and the inputs."""
        self.blame_orders: dict[object, list[Condition]] = {}
        """A cache for `why_not`, which orders the same bodies for each of many findings."""
        self._gates: dict[Clause, tuple[Edge, Term]] = {}
        for stratum in stratify(clause for own in self.clauses.values() for clause in own):
            height = max((self.heights.get(name, 0) + 1 for name in stratum.reads), default=0)
            self.heights |= dict.fromkeys(stratum.relations, height)
            self.recursion |= dict.fromkeys(stratum.relations, frozenset(stratum.relations))
            if edge := stratum.descent and stratum.descent.edge:
                self._gates |= {gate.clause: (edge, gate.step) for gate in stratum.gates}

    def cycle_before(self, clause: Clause, bindings: Bindings) -> tuple[str, Value] | None:
        """The edge relation and the step, if a cycle keeps the clause from running at that step."""
        if clause not in self._gates:
            return None
        edge, step = self._gates[clause]
        node = evaluate(step, bindings)
        if node is not None and self.lookups.model.graph(*edge).ranks.get(node, 0) is None:
            return edge.relation, node
        return None

    def ways(self, condition: Condition, known: Bindings) -> Iterator[tuple[Bindings, Fact | None]]:
        """Each way in which the condition holds: the bindings after it, and the fact used."""
        if isinstance(condition, Test):
            yield from ((after, None) for after in tested(_solved(condition, known), known))
            return
        rows = self._rows(condition, known)
        if condition.negated:
            yield from [(known, None)] * (next(rows, None) is None)
            return
        is_fact = helper_role(condition.relation) != "split"
        for row in rows:
            self.lookups.steps += 1
            if (after := unify(condition.terms, row, known)) is not None:
                yield after, Fact(condition.relation, row) if is_fact else None

    def _rows(self, atom: Atom, known: Bindings) -> Iterator[Row]:
        columns = known_columns(atom, known)
        meets_itself = not columns and ANY not in atom.terms and len(set(atom.terms)) == 1
        if atom.relation in self.lookups.closures and meets_itself:
            return ((node, node) for node in self.lookups.on_cycles(atom.relation))
        if atom.negated and len(columns) == len(atom.terms) and self._is_underived(atom.relation):
            (clause,), row = self.clauses[atom.relation], tuple(columns.values())
            given = unify(clause.head.terms, row, {})
            return (row for _ in (self.solutions(clause, given) if given is not None else ()))
        return self.lookups.rows(atom.relation, columns)

    def _is_underived(self, relation: str) -> bool:
        """Whether to test a row by its one clause, since the whole relation may be huge."""
        own = self.clauses.get(relation, ())
        if len(own) != 1 or own[0].aggregate or relation in self.lookups.model:
            return False
        return self.recursion[relation].isdisjoint(atom.relation for atom in own[0].atoms)

    def solutions(
        self, clause: Clause, given: Bindings, widest: int | None = None
    ) -> Iterator[Solution]:
        """Each way to satisfy the body, whatever the order in which it is written.

        With `widest`, only so many rows are tried for each condition, and some ways may be missed.
        """
        numbered = sorted(enumerate(clause.body), key=lambda each: show(each[1]))

        def extend(known: Bindings, used: dict[int, Fact | None]) -> Iterator[Solution]:
            waiting = [each for each in numbered if each[0] not in used]
            if not waiting:
                yield Solution(known, tuple(used[at] for at in range(len(used))))
                return
            at, condition = self._cheapest(waiting, known)
            for after, fact in islice(self.ways(condition, known), widest):
                if self.lookups.steps > MOST_STEPS:
                    raise LimitError(f"stopped at the limit of {MOST_STEPS:,} steps in one proof")
                yield from extend(after, {**used, at: fact})

        return extend(given, {})

    def _cheapest(
        self, waiting: Sequence[tuple[int, Condition]], known: Bindings
    ) -> tuple[int, Condition]:
        """A filter that is ready, or else the atom that matches the fewest rows."""
        sizes = []
        for at, condition in waiting:
            if is_ready(condition, known):
                return at, condition
            if isinstance(condition, Atom) and not condition.negated:
                columns = known_columns(condition, known)
                size = self.lookups.size(condition.relation, columns) if columns else 1e15
                sizes.append((size + (condition.relation in self.lookups.closures), at, condition))
        return min(sizes, key=lambda each: each[0])[1:]


def is_ready(condition: Condition, known: Bindings) -> bool:
    """Whether a condition can hold in at most one way, given these bindings."""
    if isinstance(condition, Test) and assignment(_solved(condition, known), known.keys()):
        return True
    return all(each in known for each in variables(condition))


def _solved(test: Test, known: Bindings) -> Test:
    """`Next == Turn + 1` as `Turn == Next - 1`, so that a proof can step backwards."""
    result, sum_ = test.left, test.right
    if test.operator != "==" or test.negated or not isinstance(sum_, Arithmetic):
        return test
    whole = all(type(evaluate(each, known)) is int for each in (result, sum_.right))
    if whole and sum_.operator in "+-" and isinstance(sum_.left, Var) and sum_.left not in known:
        inverse = Arithmetic("-" if sum_.operator == "+" else "+", result, sum_.right)
        return test._replace(left=sum_.left, right=inverse)
    return test
