"""Asking a transitive closure about a few nodes without computing all its pairs."""

from collections.abc import Iterable, Mapping
from itertools import count

from spade_logic.datalog.language.syntax import ANY, Atom, Clause, Condition, Term, Var, variables
from spade_logic.datalog.passes.planning import plan
from spade_logic.datalog.passes.strata import Stratum

_START, _MIDDLE, _END = Var("Start"), Var("Middle"), Var("End")


def find_closures(strata: Iterable[Stratum]) -> dict[str, str]:
    """Each relation that is exactly the transitive closure of another, with that other."""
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


def narrow_closures(strata: Iterable[Stratum], closures: Mapping[str, str]) -> list[Clause]:
    """The same program, with each use of a closure walking only from the nodes that it names."""
    clauses: list[Clause] = []
    numbers = count(1)
    for stratum in strata:
        for clause in stratum.clauses:
            uses = [atom for atom in clause.atoms if atom.relation in closures]
            if stratum.recursive or not uses:
                clauses.append(clause)
                continue
            body = [condition for condition in clause.body if condition not in uses]
            for use in sorted(uses, key=lambda atom: (atom.negated, len(variables(atom)))):
                name = f"{clause.head.relation}#{use.relation}{next(numbers)}"
                narrowed = _narrow(use, closures[use.relation], name, plan(body), clauses)
                body.insert(len(body) if len(variables(use)) == 2 else 0, narrowed)
            clauses.append(clause._replace(body=tuple(body)))
    return clauses


def _narrow(use: Atom, edge: str, name: str, known: list[Condition], clauses: list[Clause]) -> Atom:
    if ANY in use.terms:
        return use._replace(relation=edge)
    bound = set(variables(*known))
    filtered = {
        each
        for condition in known
        if not condition.negated and len(variables(condition)) == 1
        for each in variables(condition)
        if not isinstance(condition, Atom) or ANY not in condition.terms
    }
    promise = [
        3 if not isinstance(term, Var) else (term in bound) + (term in filtered)
        for term in use.terms
    ]
    if not any(promise):
        return use
    forward = promise[0] >= promise[1]
    origin = use.terms[0 if forward else 1]

    def pair(relation: str, near: Term, far: Term) -> Atom:
        return Atom(relation, (near, far) if forward else (far, near), use.place)

    wanted = Atom(name + "#from", (origin,), use.place)
    seed = (wanted._replace(terms=(_START,)), pair(edge, _START, _END))
    step = (pair(name, _START, _MIDDLE), pair(edge, _MIDDLE, _END))
    clauses.append(Clause(wanted, tuple(known) if isinstance(origin, Var) else (), use.place))
    clauses += [Clause(pair(name, _START, _END), body, use.place) for body in (seed, step)]
    return use._replace(relation=name)
