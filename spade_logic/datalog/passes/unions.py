"""Evaluating only those clauses of a relation whose heads match the constants of a use."""

from spade_logic.datalog.language.syntax import Atom, Clause, Var
from spade_logic.datalog.passes.program import Program
from spade_logic.datalog.passes.sizes import GROWTH, MANY
from spade_logic.datalog.passes.strata import Stratum, stratum_of
from spade_logic.datalog.passes.substitution import body_for


def split_unions(clause: Clause, stratum: Stratum, program: Program) -> Clause:
    body = (_part(each, program) if isinstance(each, Atom) else each for each in clause.body)
    return clause._replace(body=tuple(body))


def _part(use: Atom, program: Program) -> Atom:
    """The use, reading a relation that has only the matching clauses, and no constant column."""
    union = program.written.get(use.relation)
    constants = {at: term for at, term in enumerate(use.terms) if not isinstance(term, Var)}
    if not constants or union is None or union.recursive or program.sizes[use.relation].static:
        return use
    name = f"{use.relation}#{constants}"
    if name not in program.sizes:
        clauses = _matching(name, use, union)
        too_large = program.sizes[use.relation].rows > MANY * GROWTH
        if not clauses or not (too_large or len(clauses) < len(union.clauses)):
            return use
        program.add(stratum_of(clauses))
    return use._replace(relation=name, terms=tuple(t for t in use.terms if isinstance(t, Var)))


def _matching(name: str, use: Atom, union: Stratum) -> list[Clause]:
    if any(clause.aggregate for clause in union.clauses):
        return []
    clauses = []
    for clause in union.clauses:
        pairs = list(zip(clause.head.terms, use.terms, strict=True))
        if any(m != g and not isinstance(m, Var) and not isinstance(g, Var) for m, g in pairs):
            continue
        terms = [Var(f"#{at}") if isinstance(g, Var) else g for at, (_, g) in enumerate(pairs)]
        body = body_for(use._replace(terms=tuple(terms)), clause, "own")
        if body is not None:
            head = Atom(name, tuple(t for t in terms if isinstance(t, Var)), clause.place)
            clauses.append(Clause(head, tuple(body), clause.place))
    return clauses
