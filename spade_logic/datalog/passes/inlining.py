"""Putting a relation's body in the place of its use, so that its rows are never stored."""

from itertools import count

from spade_logic.datalog.language.syntax import Atom, Clause, Condition
from spade_logic.datalog.passes.program import Program
from spade_logic.datalog.passes.sizes import GROWTH, MANY, RARE
from spade_logic.datalog.passes.strata import Stratum
from spade_logic.datalog.passes.substitution import body_for

# Well within what compiles, and planning time grows with the cube of a body's length.
_LONGEST_BODY = 12


def inline(clause: Clause, stratum: Stratum, program: Program) -> Clause:
    if stratum.recursive:
        return clause
    waiting, kept = list(clause.body), list[Condition]()
    numbers = count(1)
    while waiting:
        use = waiting.pop()
        body = None
        if isinstance(use, Atom) and (definition := _worth_inlining(use, clause, program)):
            body = body_for(use, definition, f"{len(program.strata)}.{next(numbers)}")
        if body and len(kept) + len(waiting) + len(body) <= _LONGEST_BODY:
            waiting += body
        else:
            kept.append(use)
    return clause._replace(body=tuple(reversed(kept)))


def _worth_inlining(use: Atom, user: Clause, program: Program) -> Clause | None:
    """The relation's one clause, if most of its rows would be stored in vain."""
    stratum = program.written.get(use.relation)
    if use.negated or stratum is None or stratum.recursive or len(stratum.clauses) > 1:
        return None
    (clause,), size = stratum.clauses, program.sizes[use.relation]
    if clause.aggregate or size.static or use.relation in program.rare:
        return None
    others = (program.sizes.get(a.relation) for a in user.atoms if a != use and not a.negated)
    few_asked_for = any(each and each.share <= RARE for each in others)
    too_large = size.rows > MANY * GROWTH
    return clause if too_large or (few_asked_for and program.uses[use.relation] == 1) else None
