"""Why no row matches: for each clause, the condition that stops its most successful attempt."""

from collections.abc import Mapping
from itertools import islice
from typing import NamedTuple

from spade_logic.datalog.engines.matching import known_columns, matches, unify
from spade_logic.datalog.language.syntax import TOTAL, Atom, Bindings, Clause, Condition
from spade_logic.datalog.language.values import Row, Value, in_order
from spade_logic.datalog.passes.planning import plan
from spade_logic.datalog.proofs.prover import Prover

_SHOWN = 3


class Obstacle(NamedTuple):
    clause: Clause
    condition: Condition | None
    """The first that fails. None if the body holds, but its aggregate has another value."""
    attempts: list[Bindings]
    """The bindings that get as far as the condition."""
    rows: list[Row]
    """For a negation, the rows in its way. Otherwise, the rows that come closest."""


def obstacles(prover: Prover, relation: str, known: Mapping[int, Value]) -> list[Obstacle]:
    """One for each clause whose head could have these values in these columns."""
    found = []
    for clause in prover.clauses.get(relation, ()):
        bindings = unify([clause.head.terms[at] for at in known], tuple(known.values()), {})
        if bindings is not None:
            given = {name: value for name, value in bindings.items() if name != TOTAL}
            found.append(_obstacle(prover, clause, given))
    return found


def _obstacle(prover: Prover, clause: Clause, given: Bindings) -> Obstacle:
    ordered = plan(clause.body, given)
    furthest = -1
    attempts: list[Bindings] = []
    stack = [(0, given)]
    while stack and furthest < len(ordered):
        reached, bindings = stack.pop()
        if reached > furthest:
            furthest, attempts = reached, []
        if reached == furthest and len(attempts) < _SHOWN and bindings not in attempts:
            attempts.append(bindings)
        if reached < len(ordered):
            ways = [after for after, _ in matches(ordered[reached], bindings, prover.lookup)]
            prover.spend(len(ways))
            stack += [(reached + 1, after) for after in reversed(ways)]
    if furthest == len(ordered):
        return Obstacle(clause, None, attempts, closest_rows(prover, clause.head, given))
    condition = ordered[furthest]
    rows = closest_rows(prover, condition, attempts[0]) if isinstance(condition, Atom) else []
    return Obstacle(clause, condition, attempts, rows)


def closest_rows(prover: Prover, atom: Atom, bindings: Bindings) -> list[Row]:
    """The rows that match, or else those that match in all known columns but one."""
    known = known_columns(atom, bindings)
    relaxed = [
        {at: value for at, value in known.items() if at != spared} for spared in reversed(known)
    ]
    for columns in known, *filter(None, relaxed):
        rows = prover.lookup(atom.relation, columns)
        if rows:
            return in_order(islice(rows, 1000))[:_SHOWN]
    return []
