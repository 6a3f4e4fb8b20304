"""Grouping keys that have equal sets of rows, without comparing every pair.

Datalog states set equality as "neither has a row that the other lacks":

    differs(A, B) <= part(A, X) & member(B) & ~part(B, X)
    (first[A] == min_(B)) <= member(A) & member(B) & ~differs(A, B) & ~differs(B, A)

This pass gives each member its set as one value, and takes the least or greatest once for each set.
"""

from collections.abc import Iterator, Mapping, Sequence

from spade_logic.datalog.language.syntax import ANY, TOTAL, Aggregate, Atom, Clause, Var, variables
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
    aggregate, keys, place = clause.aggregate, clause.head.terms[:-1], clause.place
    if not aggregate or aggregate.function not in ("min_", "max_") or len(keys) != 1:
        return []
    key, other = keys[0], aggregate.value
    about_key = [each for each in clause.body if key in variables(each)]
    definition = only_clause.get(next((a.relation for a in clause.atoms if a.negated), ""))
    found = definition and _set_difference(definition)
    if not definition or not found or not isinstance(key, Var) or other in (None, key):
        return []
    assert other is not None
    part, member = found

    def atom(relation: str, *terms: Var) -> Atom:
        return Atom(relation, terms, place)

    differs = definition.head.relation
    expected = {
        (member, (key,), False),
        (differs, (key, other), True),
        (differs, (other, key), True),
    }
    rest = [each for each in clause.body if each not in about_key]
    if (
        {(*each[:2], each.negated) for each in about_key} != expected
        or (member, (other,), False) not in [(*each[:2], each.negated) for each in rest]
        or key in aggregate.by
    ):
        return []
    filled, sets, best = (f"{clause.head.relation}#{role}" for role in ("filled", "sets", "best"))
    owner, *columns, last = variables(part)
    collect = Aggregate("set_", last, tuple(columns))
    is_empty = atom(member, key), atom(filled, key, ANY)._replace(negated=True)
    return [
        [Clause(atom(filled, owner, TOTAL), (part, atom(member, owner)), place, collect)],
        [
            Clause(atom(sets, key, _SET), (atom(filled, key, _SET),), place),
            Clause(Atom(sets, (key, ""), place), is_empty, place),
        ],
        [Clause(atom(best, _SET, TOTAL), (*rest, atom(sets, other, _SET)), place, aggregate)],
        [
            Clause(
                atom(clause.head.relation, key, other),
                (atom(sets, key, _SET), atom(best, _SET, other)),
                place,
            )
        ],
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
