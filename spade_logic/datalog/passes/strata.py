"""Stratification: splits a program into groups of relations that are evaluated together."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from spade_logic.datalog.graphs import Relationship, components
from spade_logic.datalog.language.syntax import Atom, Clause, Term, variables
from spade_logic.datalog.passes.descent import Descent, find_descent
from spade_logic.datalog.passes.sizes import Sizes
from spade_logic.datalog.signatures import Sharing
from spade_logic.support.errors import RuleError

# Evaluation on demand follows a chain of strata on Python's stack.
DEEPEST_CHAIN = 100


class GraphSearch(NamedTuple):
    """Rows that a graph algorithm finds in a relation of two columns.

    `cycles` pairs each node on a cycle with a number for its strongly connected component.
    `paths` keeps those rows of `pairs` whose first node leads to the second.
    `least` adds to each row of `pairs`, a node and a key, the least node that has the same key in
    `targets` and is related to it as `wanted` says.
    """

    finds: Literal["cycles", "paths", "least"]
    edge: str
    pairs: str = ""
    by_file: bool = False
    """Whether all these relations start with a file column, and each file is searched apart."""
    targets: str = ""
    wanted: Relationship = (None, None, None)


class Gate(NamedTuple):
    """A clause that negates or aggregates rows of its own recursion.

    Its other conditions yield candidate rows. Those wait until all earlier steps are complete.
    """

    clause: Clause
    step: Term
    negations: tuple[Atom, ...]

    @property
    def candidates(self) -> Clause:
        """The clause without those negations. Its head has all that a candidate must keep."""
        kept = dict.fromkeys([self.step, *self.clause.collected, *variables(*self.negations)])
        body = tuple(each for each in self.clause.body if each not in self.negations)
        return Clause(self.clause.head._replace(terms=tuple(kept)), body, self.clause.place)


class Stratum(NamedTuple):
    relations: tuple[str, ...]
    clauses: tuple[Clause, ...]
    reads: frozenset[str]
    """The relations outside this stratum that it uses."""
    recursive: bool
    descent: Descent | None = None
    """Set where the recursion negates or aggregates its own rows."""
    search: GraphSearch | None = None
    """Set where a graph algorithm stands in for clauses."""
    sizes: Sizes | None = None
    """The sizes of its relations and of those that it reads. Set once its joins are ordered."""
    sharing: Sharing | None = None
    """Set where it is solved once for all the keys with equal inputs."""

    @property
    def gates(self) -> list[Gate]:
        """The stratum's gates, in the order in which they open within one step."""
        if self.descent is None:
            return []
        _, steps, layers = self.descent
        gates = [
            Gate(clause, clause.head.terms[steps[clause.head.relation]], negations)
            for clause in self.clauses
            if (awaited := _awaited(clause, self.relations))
            for negations in [tuple(atom for atom in awaited if atom.negated)]
        ]
        return sorted(gates, key=lambda gate: layers[gate.clause.head.relation])


def stratify(clauses: Iterable[Clause]) -> list[Stratum]:
    """The strata, each after those that it reads."""
    defining: dict[str, list[Clause]] = {}
    for clause in clauses:
        defining.setdefault(clause.head.relation, []).append(clause)
    uses = {
        relation: [atom.relation for clause in own for atom in clause.atoms]
        for relation, own in defining.items()
    }
    strata = []
    for members in components(uses):
        own = [clause for relation in members for clause in defining[relation]]
        strata.append(stratum_of(own, _descent(own, members)))
    refuse_deep_chains(strata)
    return strata


def stratum_of(clauses: Sequence[Clause], descent: Descent | None = None) -> Stratum:
    """The stratum of clauses that are already known to form one."""
    relations = tuple(dict.fromkeys(clause.head.relation for clause in clauses))
    used = {atom.relation for clause in clauses for atom in clause.atoms}
    if descent and descent.edge:
        used.add(descent.edge.relation)
    reads = frozenset(used.difference(relations))
    return Stratum(relations, tuple(clauses), reads, len(reads) < len(used), descent)


def beneath(relations: Iterable[str], strata: Sequence[Stratum]) -> set[str]:
    """These relations and all that they rest on."""
    needed = set(relations)
    for stratum in reversed(strata):
        if not needed.isdisjoint(stratum.relations):
            needed.update(stratum.relations, stratum.reads)
    return needed


def above(relations: Iterable[str], strata: Iterable[Stratum]) -> frozenset[str]:
    """These relations and all that rest on them."""
    found = set(relations)
    for stratum in strata:
        if not found.isdisjoint([*stratum.relations, *stratum.reads]):
            found.update(stratum.relations)
    return frozenset(found)


def refuse_deep_chains(strata: Iterable[Stratum]) -> None:
    depths: dict[str, int] = {}
    for stratum in strata:
        depth = 1 + max((depths.get(name, 0) for name in stratum.reads), default=0)
        if depth > DEEPEST_CHAIN and stratum.clauses:
            reason = f"relations rest on each other past the limit of {DEEPEST_CHAIN} deep"
            raise RuleError(reason, stratum.clauses[0].place)
        depths.update(dict.fromkeys(stratum.relations, depth))


def _awaited(clause: Clause, own: Sequence[str]) -> list[Atom]:
    """The recursive atoms that the clause negates or aggregates, and so needs to be complete."""
    return [a for a in clause.atoms if a.relation in own and (a.negated or clause.aggregate)]


def _descent(clauses: Sequence[Clause], own: Sequence[str]) -> Descent | None:
    awaited = [(clause, atom) for clause in clauses for atom in _awaited(clause, own)]
    descent = find_descent(clauses) if awaited else None
    if awaited and descent is None:
        clause, atom = awaited[0]
        raise RuleError(
            f"{'negation' if atom.negated else 'aggregation'} through recursion: "
            f"{atom.relation} depends on {clause.head.relation}, which it helps define; "
            "that is allowed only where every round trip goes to an earlier step, "
            "such as a smaller number or the next node along one relation",
            atom.place,
        )
    return descent
