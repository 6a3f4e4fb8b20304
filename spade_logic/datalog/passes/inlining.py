"""Working out only the rows of a relation that one use asks for, by taking in its body."""

from spade_logic.datalog.language.binding_order import plan
from spade_logic.datalog.language.syntax import Atom, Clause, Condition, variables
from spade_logic.datalog.passes.program import Program, linked
from spade_logic.datalog.passes.sizes import GROWTH, MANY, OFTEN_EMPTY
from spade_logic.datalog.passes.strata import Stratum
from spade_logic.datalog.passes.substitution import body_for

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
    """The body of the relation's one clause, if most of its rows would be stored in vain."""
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
    """A negated body needs a relation. That has only the rows that the clause could ask about."""
    asking = [each for each in user.body if not (isinstance(each, Atom) and each.negated)]
    columns = list(dict.fromkeys(variables(use)))
    whole = [*linked(columns, plan(asking)), *body]
    if len(whole) > _LONGEST_BODY:
        return use
    return program.define(user, columns, whole)._replace(negated=True)
