"""Splitting a program into groups of relations that must be evaluated together."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from spade_logic.datalog.language.syntax import Clause
from spade_logic.support.errors import RuleError

# Evaluation on demand follows a chain of strata on Python's stack.
DEEPEST_CHAIN = 100


class Stratum(NamedTuple):
    relations: tuple[str, ...]
    clauses: tuple[Clause, ...]
    reads: frozenset[str]
    """The relations outside this stratum that its clauses use."""
    recursive: bool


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
    depths: dict[str, int] = {}
    for members in _components(uses):
        own = tuple(clause for relation in members for clause in defining[relation])
        used = {name for relation in members for name in uses[relation]}
        stratum = Stratum(members, own, frozenset(used - set(members)), bool(used & set(members)))
        _refuse_nonmonotonic_recursion(stratum)
        depth = 1 + max((depths.get(name, 0) for name in stratum.reads), default=0)
        if depth > DEEPEST_CHAIN:
            reason = f"relations rest on each other past the limit of {DEEPEST_CHAIN} deep"
            raise RuleError(reason, own[0].place)
        depths.update(dict.fromkeys(members, depth))
        strata.append(stratum)
    return strata


def beneath(relations: Iterable[str], strata: Sequence[Stratum]) -> set[str]:
    """These relations and all that they rest on."""
    needed = set(relations)
    for stratum in reversed(strata):
        if not needed.isdisjoint(stratum.relations):
            needed.update(stratum.relations, stratum.reads)
    return needed


def _refuse_nonmonotonic_recursion(stratum: Stratum) -> None:
    for clause in stratum.clauses:
        for atom in clause.atoms:
            if atom.relation in stratum.relations and (atom.negated or clause.aggregate):
                kind = "negation" if atom.negated else "aggregation"
                loop = f"{atom.relation} depends on {clause.head.relation}, which it helps define"
                raise RuleError(f"{kind} through recursion: {loop}", atom.place)


def _components(uses: Mapping[str, list[str]]) -> Iterator[tuple[str, ...]]:
    """Tarjan's algorithm, on a stack of its own."""
    reached: dict[str, int] = {}
    lowest: dict[str, int] = {}
    open_relations: list[str] = []
    for root in uses:
        trail = [] if root in reached else [(root, iter(uses[root]))]
        while trail:
            relation, remaining = trail[-1]
            if relation not in reached:
                reached[relation] = lowest[relation] = len(reached)
                open_relations.append(relation)
            unseen = next((name for name in remaining if name in uses and name not in reached), "")
            if unseen:
                trail.append((unseen, iter(uses[unseen])))
                continue
            trail.pop()
            still_open = [lowest[name] for name in uses[relation] if name in lowest]
            lowest[relation] = min([lowest[relation], *still_open])
            if lowest[relation] == reached[relation]:
                members = tuple(open_relations[open_relations.index(relation) :])
                del open_relations[-len(members) :]
                for member in members:
                    del lowest[member]
                yield members
