"""Which relations rest on which."""

from collections.abc import Iterable, Iterator, Mapping, Set

from spade_logic.datalog.language.syntax import Atom, Clause


def resting_on(relations: Iterable[str], clauses: Iterable[Clause]) -> set[str]:
    """These relations, and all that the clauses derive from them."""
    return reached(relations, readers(clauses))


def underlying(relations: Iterable[str], clauses: Iterable[Clause]) -> set[str]:
    """These relations, and all that the clauses derive them from."""
    read: dict[str, set[str]] = {}
    for head, relation in _uses(clauses):
        read.setdefault(head, set()).add(relation)
    return reached(relations, read)


def readers(clauses: Iterable[Clause]) -> dict[str, set[str]]:
    """For each relation, the relations whose clauses read it."""
    heads: dict[str, set[str]] = {}
    for head, relation in _uses(clauses):
        heads.setdefault(relation, set()).add(head)
    return heads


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
