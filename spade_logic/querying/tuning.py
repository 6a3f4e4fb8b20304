"""Rewriting a query's clause so that the order in which it was typed does not cost time."""

from collections.abc import Iterator, Mapping

from spade_logic.datalog.language.syntax import ANY, Atom, Clause, Var, variables, variables_in
from spade_logic.rulebook.definitions import Relation

_IDENTIFYING = ("block", "id", "position")


def tuned(
    clause: Clause, relations: Mapping[str, Relation], closures: Mapping[str, str]
) -> Iterator[Clause]:
    joins = [atom for atom in clause.atoms if not atom.negated]
    if len(joins) < 2 or clause.head.relation in closures:
        yield clause
        return
    occurrences = [*variables(*clause.body), *variables_in(clause.collected)]
    ordered: list[Atom] = []
    others = [condition for condition in clause.body if condition not in joins]
    while joins:
        bound = set(variables(*ordered))
        atom = max(joins, key=lambda each: _promise(each, bound, relations.get(each.relation)))
        joins.remove(atom)
        needed = tuple(each for each in variables(atom) if occurrences.count(each) > 1)
        spare = ANY in atom.terms or len(needed) < len(variables(atom))
        if spare and needed and atom.relation not in closures:
            # Rows that differ only in unused columns would each repeat the rest of the join.
            name = f"distinct#{atom.place.path}#{atom.place[1:]}#{clause.head.relation}"
            projected = Atom(name, tuple(dict.fromkeys(needed)), atom.place)
            yield Clause(projected, (atom,), atom.place)
            atom = projected
        ordered.append(atom)
    yield clause._replace(body=(*ordered, *others))


def _promise(atom: Atom, bound: set[Var], relation: Relation | None) -> int:
    """Few rows share a block, so a join on one goes before a join on anything else."""
    kinds = relation.columns.values() if relation else ["block"] * len(atom.terms)
    columns = zip(atom.terms, kinds, strict=False)
    known = [kind for term, kind in columns if term in bound or not isinstance(term, Var)]
    return 2 * any(kind in _IDENTIFYING for kind in known) + bool(known)
