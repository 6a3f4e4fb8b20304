"""A clause as it reads for one use of its relation."""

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
