"""Putting a relation's body in the place of its use, so that its rows are never stored."""

from itertools import count

from spade_logic.datalog.language.syntax import Atom, Clause, Condition
from spade_logic.datalog.passes.program import Program
from spade_logic.datalog.passes.sizes import GROWTH, MANY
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
        if isinstance(use, Atom) and (definition := _worth_inlining(use, program)):
            body = body_for(use, definition, f"{len(program.strata)}.{next(numbers)}")
        if body and len(kept) + len(waiting) + len(body) <= _LONGEST_BODY:
            waiting += body
        else:
            kept.append(use)
    return clause._replace(body=tuple(reversed(kept)))


def _worth_inlining(use: Atom, program: Program) -> Clause | None:
    """The relation's one clause, if storing its rows would save no work."""
    stratum = program.written.get(use.relation)
    if use.negated or stratum is None or stratum.recursive or len(stratum.clauses) > 1:
        return None
    (clause,), size = stratum.clauses, program.sizes[use.relation]
    if clause.aggregate or size.static or use.relation in program.rare:
        return None
    too_large = size.rows > MANY * GROWTH
    return clause if too_large or program.uses[use.relation] == 1 else None
