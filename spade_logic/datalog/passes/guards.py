"""Adds clauses that stop a descending recursion at the steps on or behind a cycle.

Our engines need none of this. It gives an engine with no gates, such as clingo, the same rows.
"""

from collections.abc import Iterator, Sequence

from spade_logic.datalog.language.syntax import ANY, Atom, Clause, Term, Var
from spade_logic.datalog.passes.descent import Edge
from spade_logic.datalog.passes.strata import stratify

_LATER, _MIDDLE, _EARLIER = Var("Later"), Var("Middle"), Var("Earlier")


def with_guards(clauses: Sequence[Clause]) -> list[Clause]:
    """The same program. The relations that it adds have names that start with "_"."""
    guarded: dict[Clause, Clause] = {}
    edges: dict[Edge, Atom] = {}
    for stratum in stratify(clauses):
        edge = stratum.descent and stratum.descent.edge
        if not edge:
            continue
        atoms = (atom for clause in stratum.clauses for atom in clause.atoms)
        edges[edge] = next(atom for atom in atoms if atom.relation == edge.relation)
        for clause, step, _ in stratum.gates:
            guard = Atom(_name("stuck", edge), (step,), clause.place, negated=True)
            guarded[clause] = clause._replace(body=(*clause.body, guard))
    added = [clause for edge, use in edges.items() for clause in _stuck(edge, use)]
    return [*(guarded.get(clause, clause) for clause in clauses), *added]


def _name(what: str, edge: Edge) -> str:
    return f"_{what}_{edge.relation}_{edge.later}_{edge.earlier}"


def _stuck(edge: Edge, use: Atom) -> Iterator[Clause]:
    def own(what: str, *terms: Term) -> Atom:
        return Atom(_name(what, edge), terms, use.place)

    def arrow(later: Var, earlier: Var) -> Atom:
        ends = {edge.later: later, edge.earlier: earlier}
        terms = tuple(ends.get(at, ANY) for at in range(len(use.terms)))
        return Atom(edge.relation, terms, use.place)

    path, stuck = own("path", _LATER, _EARLIER), own("stuck", _LATER)
    yield Clause(path, (arrow(_LATER, _EARLIER),), use.place)
    yield Clause(path, (arrow(_LATER, _MIDDLE), own("path", _MIDDLE, _EARLIER)), use.place)
    yield Clause(stuck, (own("path", _LATER, _LATER),), use.place)
    yield Clause(stuck, (arrow(_LATER, _EARLIER), own("stuck", _EARLIER)), use.place)
