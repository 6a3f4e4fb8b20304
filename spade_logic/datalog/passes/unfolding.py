"""Unfolding: two passes that put a relation's clauses in the place of a use of it.

Both avoid deriving rows that the use would never ask for. `inline` copies in the body of a relation
with one clause. `specialise` keeps only the clauses whose heads match the constants of a use.
"""

from spade_logic.datalog.language.dependencies import plan
from spade_logic.datalog.language.syntax import (
    ANY,
    Arithmetic,
    Atom,
    Clause,
    Condition,
    Expression,
    Term,
    Test,
    Var,
    variables,
)
from spade_logic.datalog.passes.program import Program, linked
from spade_logic.datalog.passes.sizes import GROWTH, MANY, OFTEN_EMPTY, RARE, size_of
from spade_logic.datalog.passes.strata import Stratum, stratum_of

# Well within what compiles, and planning time grows with the cube of a body's length.
_LONGEST_BODY = 12


def inline(clause: Clause, stratum: Stratum, program: Program) -> Clause:
    if stratum.recursive:
        return clause
    waiting, kept = list(clause.body), list[Condition]()
    while waiting:
        use = waiting.pop()
        body = _body(use, clause, program) if isinstance(use, Atom) else None
        if not body or len(kept) + len(waiting) + len(body) > _LONGEST_BODY:
            kept.append(use)
        elif isinstance(use, Atom) and use.negated:
            kept.append(_asked_rows(use, body, clause, program))
        else:
            waiting += body
    return clause._replace(body=tuple(reversed(kept)))


def _body(use: Atom, user: Clause, program: Program) -> list[Condition] | None:
    """The body to inline, if the relation has one clause and most of its rows would go unused."""
    stratum = program.written.get(use.relation)
    if stratum is None or stratum.recursive or len(stratum.clauses) > 1:
        return None
    (clause,), size = stratum.clauses, program.sizes[use.relation]
    if clause.aggregate or size.static or use.relation in program.rare:
        return None
    few_asked_for = any(atom != use for atom in program.usage.rare_atoms(user))
    not_at_hand = use.relation not in program.usage.everyday and size.share > OFTEN_EMPTY
    if size.rows > MANY * GROWTH or (few_asked_for and not_at_hand):
        return body_for(use, clause, program.new_name())
    return None


def _asked_rows(use: Atom, body: list[Condition], user: Clause, program: Program) -> Atom:
    """Inlines a negated use, as a helper relation with only the rows that the clause asks about."""
    asking = [each for each in user.body if not (isinstance(each, Atom) and each.negated)]
    columns = list(dict.fromkeys(variables(use)))
    whole = [*linked(columns, plan(asking)), *body]
    if len(whole) > _LONGEST_BODY:
        return use
    return program.define(user, columns, whole)._replace(negated=True)


def specialise(clause: Clause, stratum: Stratum, program: Program) -> Clause:
    # Where both the clause and the relation are seldom needed, a copy is not worth its code.
    everyday = clause.head.relation in program.usage.everyday
    rare = (a for a in clause.atoms if size_of(a.relation, 0, program.sizes).share <= RARE)
    whole = [] if everyday else list(rare)
    body = (_part(c, program) if isinstance(c, Atom) and c not in whole else c for c in clause.body)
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


def body_for(use: Atom, clause: Clause, suffix: str) -> list[Condition] | None:
    """The clause's body in the terms of `use`, or None if its head cannot match.

    Variables that `use` does not name get the suffix, which keeps them apart from its own.
    """
    renaming: dict[Var, Term] = {}
    equalities: list[Condition] = []
    for made, given in zip(clause.head.terms, use.terms, strict=True):
        if given == ANY:
            continue
        value = renaming.setdefault(made, given) if isinstance(made, Var) else made
        if value != given:
            if not isinstance(value, Var) and not isinstance(given, Var):
                return None
            equalities.append(Test("==", given, value, use.place))
    for variable in variables(*clause.body):
        renaming.setdefault(variable, Var(f"{variable.name}#{suffix}"))
    return [*(_renamed(condition, renaming) for condition in clause.body), *equalities]


def _renamed(condition: Condition, renaming: dict[Var, Term]) -> Condition:
    def term(each: Term) -> Term:
        return renaming.get(each, each) if isinstance(each, Var) else each

    def expression(each: Expression) -> Expression:
        if isinstance(each, Arithmetic):
            return each._replace(left=expression(each.left), right=expression(each.right))
        return term(each)

    if isinstance(condition, Atom):
        return condition._replace(terms=tuple(map(term, condition.terms)))
    return condition._replace(left=expression(condition.left), right=expression(condition.right))
