"""Dependencies: which relations rest on which, and which conditions need another's variables."""

from collections.abc import Iterable, Iterator, Mapping, Set

from spade_logic.datalog.language.syntax import (
    Atom,
    Clause,
    Condition,
    Expression,
    Test,
    Var,
    variables,
    variables_in,
)


def resting_on(relations: Iterable[str], clauses: Iterable[Clause]) -> set[str]:
    """These relations, and all that the clauses derive from them."""
    return reached(relations, readers(clauses))


def underlying(relations: Iterable[str], clauses: Iterable[Clause]) -> set[str]:
    """These relations, and all that the clauses derive them from."""
    return reached(relations, successors(_uses(clauses)))


def readers(clauses: Iterable[Clause]) -> dict[str, set[str]]:
    """For each relation, the relations whose clauses read it."""
    return successors((relation, head) for head, relation in _uses(clauses))


def successors(edges: Iterable[tuple[str, str]]) -> dict[str, set[str]]:
    onward: dict[str, set[str]] = {}
    for tail, head in edges:
        onward.setdefault(tail, set()).add(head)
    return onward


def reached(starts: Iterable[str], onward: Mapping[str, Set[str]]) -> set[str]:
    found = set(starts)
    queue = list(found)
    for name in queue:
        new = onward.get(name, set()) - found
        found |= new
        queue += new
    return found


def _uses(clauses: Iterable[Clause]) -> Iterator[tuple[str, str]]:
    for clause in clauses:
        for condition in clause.conditions:
            if isinstance(condition, Atom):
                yield clause.head.relation, condition.relation


def assignment(test: Test, bound: Set[Var]) -> tuple[Var, Expression] | None:
    """The variable that an `==` would give a value to, and the expression for it."""
    if test.operator == "==" and not test.negated:
        for target, source in (test.left, test.right), (test.right, test.left):
            unknown = isinstance(target, Var) and target not in bound
            if unknown and bound >= set(variables_in([source])):
                assert isinstance(target, Var)
                return target, source
    return None


def plan(body: Iterable[Condition], bound: Iterable[Var] = ()) -> list[Condition]:
    """Orders a body as written, except that filters run early and joins stay connected.

    Conditions whose variables never get a value are left out.
    """
    known = set(bound)
    waiting = [(condition, set(variables(condition))) for condition in body]
    ordered = []
    while waiting:
        ready = (
            entry
            for entry in waiting
            if entry[1] <= known or (isinstance(entry[0], Test) and assignment(entry[0], known))
        )
        joins = [each for each in waiting if isinstance(each[0], Atom) and not each[0].negated]
        connected = (entry for entry in joins if entry[1] & known)
        chosen = next(ready, None) or next(connected, None) or next(iter(joins), None)
        if chosen is None:
            break
        waiting.remove(chosen)
        ordered.append(chosen[0])
        known |= chosen[1]
    return ordered
