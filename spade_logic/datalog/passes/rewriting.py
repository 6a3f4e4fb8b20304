"""What the passes that rewrite clauses have in common."""

from collections.abc import Callable, Iterable, Sequence, Set

from spade_logic.datalog.language.syntax import Atom, Clause, Condition, Term, Var, variables
from spade_logic.datalog.passes.strata import GraphSearch, Stratum, stratum_of


class Rewriting:
    """A program in the making. A helper relation goes before the stratum that needs it."""

    def __init__(self, label: str) -> None:
        self.strata: list[Stratum] = []
        self._label = label
        self._named = 0

    def each_clause(
        self, strata: Iterable[Stratum], rewrite: Callable[[Clause, Stratum], Clause]
    ) -> list[Stratum]:
        for stratum in strata:
            clauses = tuple(rewrite(clause, stratum) for clause in stratum.clauses)
            same = clauses == stratum.clauses
            self.add(stratum if same else stratum_of(clauses, stratum.descent))
        return self.strata

    def add(self, stratum: Stratum) -> None:
        self.strata.append(stratum)

    def head(self, serving: Clause, terms: Iterable[Term]) -> Atom:
        """An atom of a new relation. No user can write a name with "#"."""
        self._named += 1
        name = f"{serving.head.relation}#{self._label}{self._named}"
        return Atom(name, tuple(terms), serving.place)

    def define(self, serving: Clause, terms: Iterable[Term], body: Iterable[Condition]) -> Atom:
        head = self.head(serving, terms)
        self.add(stratum_of([Clause(head, tuple(body), serving.place)]))
        return head

    def search(self, name: str, search: GraphSearch) -> None:
        reads = frozenset(filter(None, [search.edge, search.pairs]))
        self.add(Stratum((name,), (), reads, recursive=False, search=search))


def linked(
    start: Iterable[Var], conditions: Sequence[Condition], apart: Set[Var] = frozenset()
) -> list[Condition]:
    """The conditions that shared variables tie to `start`. Those in `apart` tie nothing."""
    reached, sizes = set(start), -1
    named = [(condition, set(variables(condition)) - apart) for condition in conditions]
    while sizes < len(reached):
        sizes = len(reached)
        reached.update(*(each for _, each in named if each & reached))
    return [condition for condition, each in named if each & reached]


def without(conditions: Iterable[Condition], removed: Sequence[Condition]) -> list[Condition]:
    return [condition for condition in conditions if condition not in removed]
