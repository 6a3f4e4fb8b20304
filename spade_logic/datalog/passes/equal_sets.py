"""Grouping keys that have equal sets of rows, without comparing every pair.

Datalog states set equality as "neither has a row that the other lacks":

    differs(A, B) <= part(A, X) & member(B) & ~part(B, X)
    (first[A] == min_(B)) <= member(A) & member(B) & ~differs(A, B) & ~differs(B, A)

This pass numbers the distinct sets, and takes the least or greatest once for each set.
"""

from collections.abc import Iterator, Mapping, Sequence

from spade_logic.datalog.language.syntax import (
    ANY,
    TOTAL,
    Aggregate,
    Atom,
    Clause,
    Term,
    Var,
    variables,
)
from spade_logic.datalog.passes.strata import Stratum, stratum_of

_SET = Var("#set")


def with_sets_grouped(strata: Sequence[Stratum]) -> Iterator[Stratum]:
    plain = [each for each in strata if len(each.clauses) == 1 and not each.recursive]
    only_clause = {each.relations[0]: each.clauses[0] for each in plain}
    for stratum in strata:
        clause = only_clause.get(stratum.relations[0])
        grouped = _grouped(clause, only_clause) if clause else []
        yield from map(stratum_of, grouped) if grouped else [stratum]


def _grouped(clause: Clause, only_clause: Mapping[str, Clause]) -> list[list[Clause]]:
    """The strata that replace a clause like `first` above; none for any other clause."""
    aggregate, (key, *_), place = clause.aggregate, clause.head.terms or (ANY,), clause.place
    differs = next((atom.relation for atom in clause.atoms if atom.negated), "")
    found = _set_difference(only_clause[differs]) if differs in only_clause else None
    if not (found and aggregate and aggregate.value and aggregate.function in ("min_", "max_")):
        return []
    (part, member), other = found, aggregate.value

    def atom(relation: str, *terms: Term, negated: bool = False) -> Atom:
        return Atom(relation, terms, place, negated)

    body = {each._replace(place=place) for each in clause.body}
    about_key = {atom(differs, *pair, negated=True) for pair in ((key, other), (other, key))}
    about_key |= {atom(member, key), atom(member, other)}
    rest = [each for each in clause.body if each._replace(place=place) not in about_key]
    if (
        clause.head.terms != (key, TOTAL)
        or not body >= about_key
        or not isinstance(key, Var)
        or key in (other, *aggregate.by, *variables(*rest))
    ):
        return []
    filled, sets, best = (f"{clause.head.relation}#{role}" for role in ("filled", "sets", "best"))
    owner, *columns, last = variables(part)
    is_empty = atom(member, key), atom(filled, key, ANY, negated=True)
    result = atom(clause.head.relation, key, other)
    return [
        [Clause(atom(filled, owner, TOTAL), (part,), place, Aggregate("set_", last, (*columns,)))],
        [
            Clause(atom(sets, key, _SET), (atom(filled, key, _SET), atom(member, key)), place),
            Clause(atom(sets, key, "empty"), is_empty, place),
        ],
        [Clause(atom(best, _SET, TOTAL), (*rest, atom(sets, other, _SET)), place, aggregate)],
        [Clause(result, (atom(sets, key, _SET), atom(best, _SET, other)), place)],
    ]


def _set_difference(clause: Clause) -> tuple[Atom, str] | None:
    """For a clause like `differs` above, its atom `part(A, X)` and the relation `member`."""
    if clause.aggregate or len(clause.head.terms) != 2 or len(clause.body) != 3:
        return None
    one, other = clause.head.terms
    found = {(each.terms[:1], each.negated): each for each in clause.atoms}
    part, member = found.get(((one,), False)), found.get(((other,), False))
    lacking = found.get(((other,), True))
    if not (part and member and lacking) or len(member.terms) > 1 or len(part.terms) < 2:
        return None
    distinct = len({other, *variables(part)} - {ANY}) == len(part.terms) + 1 and other != ANY
    mirrored = (lacking.relation, lacking.terms[1:]) == (part.relation, part.terms[1:])
    return (part, member.relation) if distinct and mirrored else None
