"""Which relations rest on which."""

from collections.abc import Iterable

from spade_logic.datalog.language.syntax import Atom, Clause


def resting_on(relations: Iterable[str], clauses: Iterable[Clause]) -> set[str]:
    """These relations, and all that the clauses derive from them."""
    readers: dict[str, set[str]] = {}
    for clause in clauses:
        for condition in clause.conditions:
            if isinstance(condition, Atom):
                readers.setdefault(condition.relation, set()).add(clause.head.relation)
    queue = list(relations)
    for name in queue:
        queue += readers.pop(name, ())
    return set(queue)
