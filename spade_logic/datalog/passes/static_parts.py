"""Doing once, for all inputs, what a clause asks of the static relations alone."""

from spade_logic.datalog.language.syntax import ANY, Atom, Clause, Var
from spade_logic.datalog.passes.program import Program
from spade_logic.datalog.passes.sizes import RARE, size_of
from spade_logic.datalog.passes.strata import Stratum, stratum_of


def prepare_static_parts(clause: Clause, stratum: Stratum, program: Program) -> Clause:
    """The body is in order. Static relations lose their constant columns, which makes keys simpler,
    and the clause gives up at once if one of them is empty.
    """
    sizes = {a: size_of(a.relation, len(a.terms), program.sizes) for a in clause.atoms}
    first = next((atom for atom in clause.atoms if not atom.negated), None)
    static = [atom for atom, size in sizes.items() if size.static]
    if stratum.recursive or not first or sizes[first].share <= RARE or len(static) == len(sizes):
        return clause
    sliced = {atom: _sliced(atom, program) for atom in static}
    checks = dict.fromkeys(
        part._replace(terms=(ANY,) * len(part.terms))
        for atom, part in sliced.items()
        if atom != first and not atom.negated and not _is_table(atom.relation, program)
    )
    body = (sliced.get(each, each) if isinstance(each, Atom) else each for each in clause.body)
    return clause._replace(body=(*checks, *body))


def _sliced(atom: Atom, program: Program) -> Atom:
    constants = {at: term for at, term in enumerate(atom.terms) if not isinstance(term, Var)}
    if not constants:
        return atom
    name = f"{atom.relation}#{constants}"
    if name not in program.sizes:
        terms = tuple(constants.get(at, Var(f"#{at}")) for at in range(len(atom.terms)))
        head = Atom(name, tuple(term for term in terms if isinstance(term, Var)), atom.place)
        rows = Atom(atom.relation, terms, atom.place)
        program.add(stratum_of([Clause(head, (rows,), atom.place)]))
    return atom._replace(relation=name, terms=tuple(t for t in atom.terms if isinstance(t, Var)))


def _is_table(relation: str, program: Program) -> bool:
    """Whether the program states a row of it as a fact."""
    stratum = program.written.get(relation)
    return stratum is not None and not all(clause.body for clause in stratum.clauses)
