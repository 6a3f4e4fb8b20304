"""Which relations rest on which."""

from collections.abc import Iterable, Iterator

from spade_logic.datalog.language.syntax import Atom, Clause


def resting_on(relations: Iterable[str], clauses: Iterable[Clause]) -> set[str]:
    """These relations, and all that the clauses derive from them."""
    return _reached(relations, ((read, head) for head, read in _uses(clauses)))


def underlying(relations: Iterable[str], clauses: Iterable[Clause]) -> set[str]:
    """These relations, and all that the clauses derive them from."""
    return _reached(relations, _uses(clauses))


def _uses(clauses: Iterable[Clause]) -> Iterator[tuple[str, str]]:
    for clause in clauses:
        for condition in clause.conditions:
            if isinstance(condition, Atom):
                yield clause.head.relation, condition.relation


def _reached(starts: Iterable[str], links: Iterable[tuple[str, str]]) -> set[str]:
    onward: dict[str, set[str]] = {}
    for near, far in links:
        onward.setdefault(near, set()).add(far)
    queue = list(starts)
    for name in queue:
        queue += onward.pop(name, ())
    return set(queue)
