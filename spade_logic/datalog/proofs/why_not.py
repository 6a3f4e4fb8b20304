"""Finds why no row matches: for each clause, the condition at which its best attempt fails.

An attempt starts from the values that were asked about, and tries input facts before derived ones.
So the same condition is blamed, in whatever order the body is written.
"""

from collections.abc import Mapping, Set
from itertools import islice
from typing import NamedTuple

from spade_logic.datalog.engines.matching import known_columns, unify
from spade_logic.datalog.language.lowering import helper_role
from spade_logic.datalog.language.syntax import (
    TOTAL,
    Atom,
    Bindings,
    Clause,
    Condition,
    Test,
    Var,
    show,
    variables,
)
from spade_logic.datalog.language.values import Row, Value
from spade_logic.datalog.proofs.prover import chosen_variable, without_total
from spade_logic.datalog.proofs.search import Search, is_ready

_SHOWN = 3
# Since no attempt succeeds, a search that stops early still names a condition that fails.
_MOST_STEPS = 30_000
# The stages in which conditions are tried.
_AT_ONCE, _ASKED_ABOUT, _LINKED, _WITH_CONSTANT, _UNLINKED, _NEGATED, _NOT_YET = range(7)


class Obstacle(NamedTuple):
    clause: Clause
    condition: Condition | None
    """The first that fails. None if the body holds, but the head has another value or none."""
    attempts: list[Bindings]
    """The bindings that get as far as the condition."""
    rows: list[Row]
    """For a negation, the rows in its way. For a body that holds, the head's real row.
    Otherwise, the rows that come closest."""
    met: list[Condition]
    """The conditions that hold before it."""


def obstacles(
    search: Search, relation: str, known: Mapping[int, Value], irrelevant: Set[Value] = frozenset()
) -> list[Obstacle]:
    """An obstacle for each clause whose head could have these values, the nearest miss first.

    A row with an `irrelevant` value is never among the closest, and is tried only if no other is.
    """
    found, irrelevant = [], irrelevant - set(known.values())
    for clause in search.clauses.get(relation, ()):
        given = unify([clause.head.terms[at] for at in known], tuple(known.values()), {})
        if given is not None:
            # To be the least or the greatest, a value must first be among the candidates.
            if TOTAL in given and (chosen := chosen_variable(clause)):
                given = {chosen: given[TOTAL], **given}
            found.append(_obstacle(search, clause, without_total(given), irrelevant))
    return sorted(found, key=lambda each: (len(each.clause.body) - len(each.met), -len(each.met)))


def generalised(search: Search, obstacle: Obstacle, atom: Atom) -> Obstacle:
    """Drops the values in which the attempts differ, if the derived atom fails for any values.

    The atom's own clauses can then find the values that come closest to satisfying it.
    """
    first, *others = obstacle.attempts
    common = {name: it for name, it in first.items() if all(o.get(name) == it for o in others)}
    is_derived = atom.relation in search.clauses.keys() - search.lookups.closures.keys()
    if not others or not is_derived or next(search.ways(atom, common), None):
        return obstacle
    return obstacle._replace(attempts=[common], rows=[])


def _obstacle(search: Search, clause: Clause, given: Bindings, irrelevant: Set[Value]) -> Obstacle:
    if search.cycle_before(clause, given):
        return Obstacle(clause, None, [given], [], list(clause.body))
    start = clause, frozenset((name, type(value)) for name, value in given.items())
    if start not in search.blame_orders:
        search.blame_orders[start] = _in_order_of_blame(search, clause, given)
    ordered = search.blame_orders[start]
    furthest, attempts = 0, [given]
    trail = [search.ways(ordered[0], given)] if ordered else []
    last_step = search.lookups.steps + _MOST_STEPS
    while trail and furthest < len(ordered):
        way = next(trail[-1], None)
        if way is None:
            trail.pop()
            if search.lookups.steps > last_step:
                break
            continue
        if len(trail) > furthest:
            furthest, attempts = len(trail), []
        if len(trail) == furthest and way[0] not in attempts:
            tied = [*attempts, way[0]]
            attempts = [each for each in tied if irrelevant.isdisjoint(each.values())][:_SHOWN]
            attempts = attempts or tied[:1]
        if len(trail) < len(ordered):
            trail.append(search.ways(ordered[len(trail)], way[0]))
    if furthest == len(ordered):
        keys = known_columns(clause.head, attempts[0])
        rows = list(islice(search.lookups.rows(clause.head.relation, keys), 1))
        return Obstacle(clause, None, attempts, rows, ordered)
    condition = ordered[furthest]
    rows = []
    if isinstance(condition, Atom):
        rows = _closest_rows(search, condition, attempts[0], irrelevant)
    return Obstacle(clause, condition, attempts, rows, ordered[:furthest])


def _in_order_of_blame(search: Search, clause: Clause, given: Bindings) -> list[Condition]:
    known, waiting, ordered = dict(given), list(clause.body), []

    def lateness(condition: Condition) -> tuple[int, int, int, str]:
        named = set(variables(condition))
        unknown = named - known.keys()
        if isinstance(condition, Test):
            return _AT_ONCE if is_ready(condition, known) else _NOT_YET, 0, 0, show(condition)
        if condition.negated:
            stage = _NOT_YET if unknown else _NEGATED
        elif helper_role(condition.relation) == "given":
            stage = _ASKED_ABOUT  # It holds the values that an aggregate or a split starts from.
        elif unknown != named:
            stage = _LINKED if named.isdisjoint(given) else _ASKED_ABOUT
        else:
            has_constant = any(not isinstance(term, Var) for term in condition.terms)
            stage = _WITH_CONSTANT if has_constant else _UNLINKED
        return stage, search.heights.get(condition.relation, 0), len(unknown), show(condition)

    while waiting:
        ordered.append(min(waiting, key=lateness))
        waiting.remove(ordered[-1])
        known |= {each: "" for each in variables(ordered[-1]) if each not in known}
    return ordered


def _closest_rows(
    search: Search, atom: Atom, bindings: Bindings, irrelevant: Set[Value]
) -> list[Row]:
    """The rows that match, or else those that match in all known columns but one."""
    known = known_columns(atom, bindings)
    relaxed = [
        {at: value for at, value in known.items() if at != spared} for spared in reversed(known)
    ]
    for columns in [known] if atom.negated else filter(None, relaxed):
        near = filter(irrelevant.isdisjoint, search.lookups.rows(atom.relation, columns))
        if rows := list(islice(near, _SHOWN)):
            return rows
    return []
