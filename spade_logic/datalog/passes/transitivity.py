"""Recognising a transitive closure by its two clauses."""

from collections.abc import Iterable, Iterator

from spade_logic.datalog.language.syntax import ANY, Atom, Clause, Var, variables
from spade_logic.datalog.passes.strata import Stratum, stratum_of


def find_closures(strata: Iterable[Stratum]) -> dict[str, str]:
    """Maps each relation that is exactly a transitive closure to the relation of its edges."""
    closures = {}
    for stratum in strata:
        if len(stratum.relations) == 1 and len(stratum.reads) == 1 and len(stratum.clauses) == 2:
            (closure,), (edge,) = stratum.relations, stratum.reads
            base, step = sorted(map(_chain, stratum.clauses), key=len)
            if base == [edge] and len(step) == 2 and closure in step:
                closures[closure] = edge
    return closures


def _chain(clause: Clause) -> list[str]:
    """The body's relations, if they lead from the head's first variable to its second."""
    pairs = [clause.head, *clause.atoms]
    names = variables(*pairs)
    plain = all(len(atom.terms) == 2 and not atom.negated for atom in pairs)
    if clause.aggregate or not plain or len(names) != 2 * (len(clause.body) + 1):
        return []
    onward = {atom.terms[0]: atom for atom in clause.atoms}
    at, relations = clause.head.terms[0], []
    while at in onward:
        atom = onward.pop(at)
        relations.append(atom.relation)
        at = atom.terms[1]
    whole = len(relations) == len(clause.body) == len(set(names)) - 1
    return relations if whole and at == clause.head.terms[1] else []


def with_plain_edges(strata: Iterable[Stratum]) -> Iterator[Stratum]:
    """A closure whose edge is some of an atom's columns, as in `wire(A, _, B, _)`, gets a relation
    of two columns for it. `find_closures` then knows it for a closure.
    """
    for stratum in strata:
        yield from _with_plain_edge(stratum) or [stratum]


def _with_plain_edge(stratum: Stratum) -> list[Stratum]:
    edges = [a for each in stratum.clauses for a in each.atoms if a.relation in stratum.reads]
    patterns = {(edge.relation, _pattern(edge)) for edge in edges}
    if not stratum.recursive or len(patterns) != 1 or len(edges[0].terms) <= 2:
        return []
    name = f"{stratum.relations[0]}#edge"
    for direction in 1, -1:
        pairs = {a: a._replace(relation=name, terms=(*variables(a),)[::direction]) for a in edges}
        plain = stratum_of([_replaced(clause, pairs) for clause in stratum.clauses])
        if find_closures([plain]):
            return [stratum_of([Clause(pairs[edges[0]], (edges[0],), edges[0].place)]), plain]
    return []


def _replaced(clause: Clause, atoms: dict[Atom, Atom]) -> Clause:
    return clause.with_atoms(lambda atom: atoms.get(atom, atom))


def _pattern(atom: Atom) -> tuple[object, ...]:
    return tuple(None if isinstance(term, Var) and term != ANY else term for term in atom.terms)
