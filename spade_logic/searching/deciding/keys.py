"""Functional dependencies: which columns of a relation determine others, in every pipeline."""

from collections.abc import Set
from itertools import combinations

from spade_logic.datalog.language.syntax import ANY, Clause, Term, Var
from spade_logic.rulebook import interface
from spade_logic.searching.deciding.slicing import KEPT, Slice

# The first columns of these input relations determine the rest.
_KEY_WIDTHS = {
    interface.HAS_TYPE: 1,
    interface.HAS_ID: 1,
    interface.POSITION: 1,
    interface.REFERENCE: 2,
    interface.EXPLICIT: 2,
    interface.AIMED: 2,
}


def determined(
    part: Slice, relation: str, known: Set[int], above: Set[str] = frozenset()
) -> Set[int]:
    """Columns in which any two rows agree if they agree in those `known`. It may miss some."""
    if relation in part.tables:
        rows = part.tables[relation]
        keyed = [([row[at] for at in known], row) for row in rows]
        groups = len({tuple(key) for key, _ in keyed})
        columns = range(len(next(iter(rows))))
        return {at for at in columns if len({(*key, row[at]) for key, row in keyed}) == groups}
    if relation in part.inputs:
        name, pattern = part.inputs[relation]
        key = pattern[: _KEY_WIDTHS.get(name, len(pattern))]
        is_keyed = ANY not in key and known >= set(range(key.count(KEPT)))
        return set(range(pattern.count(KEPT))) if is_keyed else known
    clauses = part.clauses[relation]
    if relation in above or not all(_are_apart(*pair, known) for pair in combinations(clauses, 2)):
        return known
    return set.intersection(*(_by_clause(part, c, known, {*above, relation}) for c in clauses))


def _are_apart(one: Clause, other: Clause, known: Set[int]) -> bool:
    pairs = ((one.head.terms[at], other.head.terms[at]) for at in known)
    return any(a != b and not isinstance(a, Var) and not isinstance(b, Var) for a, b in pairs)


def _by_clause(part: Slice, clause: Clause, known: Set[int], above: Set[str]) -> set[int]:
    terms: list[Term] = list(clause.head.terms)
    if clause.aggregate and clause.aggregate.function in ("min_", "max_"):
        terms[-1] = clause.collected[-1]  # The result is one of the rows.
    fixed = {terms[at] for at in known}
    for _ in clause.atoms:
        for atom in (each for each in clause.atoms if not each.negated):
            given = {at for at, term in enumerate(atom.terms) if term in fixed}
            if len(given) < len(atom.terms):
                fixed.update(atom.terms[at] for at in determined(part, atom.relation, given, above))
    return {at for at, term in enumerate(terms) if term in fixed or not isinstance(term, Var)}
