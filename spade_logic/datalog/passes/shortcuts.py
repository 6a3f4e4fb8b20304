"""Giving up on a clause at once if a static relation has nothing for it."""

from spade_logic.datalog.language.syntax import ANY, Atom, Clause, Var
from spade_logic.datalog.passes.program import Program
from spade_logic.datalog.passes.sizes import RARE, size_of
from spade_logic.datalog.passes.strata import Stratum


def check_static_first(clause: Clause, stratum: Stratum, program: Program) -> Clause:
    """The body is in order. Static rows are cheap to look at, and the others may be many."""
    joins = [atom for atom in clause.atoms if not atom.negated]
    sizes = [size_of(atom.relation, len(atom.terms), program.sizes) for atom in joins]
    if stratum.recursive or all(size.static for size in sizes) or sizes[0].share <= RARE:
        return clause
    static = [atom for atom, size in zip(joins, sizes, strict=True) if size.static]
    checks = [_any_row(atom) for atom in static if atom != joins[0] and _may_fail(atom, program)]
    return clause._replace(body=(*dict.fromkeys(checks), *clause.body))


def _any_row(atom: Atom) -> Atom:
    return atom._replace(terms=tuple(ANY if isinstance(t, Var) else t for t in atom.terms))


def _may_fail(atom: Atom, program: Program) -> bool:
    stratum = program.written.get(atom.relation)
    return stratum is None or all(clause.body for clause in stratum.clauses)
