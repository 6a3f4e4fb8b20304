"""Doing once, for all inputs, what a clause asks of the static relations alone."""

from spade_logic.datalog.language.binding_order import plan
from spade_logic.datalog.language.syntax import ANY, Atom, Clause, Condition, Var, variables
from spade_logic.datalog.passes.program import Program, linked, shared_variables, without
from spade_logic.datalog.passes.sizes import FEW
from spade_logic.datalog.passes.strata import Stratum, stratum_of


def join_static_parts(clause: Clause, stratum: Stratum, program: Program) -> Clause:
    """Static conditions that share variables become one relation, without constant columns."""
    if not _is_worth_it(clause, stratum, program):
        return clause
    static = plan(c for c in clause.body if not isinstance(c, Atom) or program.is_static(c))
    for start in clause.atoms:
        part = linked(variables(start), static) if start in static else []
        if sum(isinstance(each, Atom) for each in part) > 1:
            clause, static = _joined(part, clause, program), without(static, part)
    body = (_sliced(c, program) if isinstance(c, Atom) else c for c in clause.body)
    return clause._replace(body=tuple(body))


def check_static_parts_first(clause: Clause, stratum: Stratum, program: Program) -> Clause:
    """The body is in order. It gives up at once if a static relation that it joins is empty."""
    if not _is_worth_it(clause, stratum, program):
        return clause
    checks = [
        atom._replace(terms=(ANY,) * len(atom.terms))
        for atom in [atom for atom in clause.atoms if not atom.negated][1:]
        if program.is_static(atom) and not _is_table(atom.relation, program)
    ]
    return clause._replace(body=(*checks, *clause.body))


def _is_worth_it(clause: Clause, stratum: Stratum, program: Program) -> bool:
    all_static = all(map(program.is_static, clause.atoms))
    return not (stratum.recursive or all_static or program.usage.rare_atoms(clause))


def _joined(part: list[Condition], clause: Clause, program: Program) -> Clause:
    rest = without(clause.body, part)
    columns = shared_variables(part, rest, clause)
    largest = max(program.sizes[each.relation].rows for each in part if isinstance(each, Atom))
    if program.size(variables(*part), part).rows > largest * FEW:
        return clause
    return clause._replace(body=(program.define(clause, columns, part), *rest))


def _sliced(atom: Atom, program: Program) -> Atom:
    constants = {at: term for at, term in enumerate(atom.terms) if not isinstance(term, Var)}
    if not constants or not program.is_static(atom):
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
