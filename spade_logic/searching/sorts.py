"""What sorts of value each column can hold, which says where clingo's own operators are exact."""

from collections.abc import Iterable, Mapping, Sequence
from enum import Flag, auto
from functools import reduce
from operator import or_

from spade_logic.datalog.language.binding_order import assignment, plan
from spade_logic.datalog.language.syntax import Arithmetic, Atom, Clause, Expression, Var, variables
from spade_logic.datalog.language.values import TEXT_FUNCTIONS, Value

# Sums of such numbers stay far within clingo's 32 bits.
_SMALL = range(-(2**20), 2**20)


class Sort(Flag):
    NONE = 0
    SMALL = auto()
    NUMBER = auto()
    """Any other number."""
    TEXT = auto()
    NAME = auto()
    """The name of a block."""
    DRAWN = auto()
    """Rests on a value that the search draws from a list, where a user could write any."""


Sorts = dict[str, list[Sort]]


def sort_of(values: Iterable[Value]) -> Sort:
    def one(value: Value) -> Sort:
        if isinstance(value, str):
            return Sort.TEXT
        return Sort.SMALL if isinstance(value, int) and value in _SMALL else Sort.NUMBER

    return reduce(or_, set(map(one, set(values))), Sort.NONE)


def expression_sort(expression: Expression, known: Mapping[Var, Sort]) -> Sort:
    if isinstance(expression, Var):
        return known.get(expression, Sort.NONE)
    if not isinstance(expression, Arithmetic):
        return sort_of([expression])
    given = expression_sort(expression.left, known) | expression_sort(expression.right, known)
    if expression.operator in ("+", "-") and given in Sort.SMALL:
        return Sort.SMALL
    result = Sort.SMALL | Sort.NUMBER
    if expression.operator in TEXT_FUNCTIONS:
        result |= Sort.TEXT
    return result | Sort.DRAWN if given & (Sort.DRAWN | Sort.NAME) else result


def variable_sorts(clause: Clause, sorts: Sorts) -> dict[Var, Sort]:
    known: dict[Var, Sort] = {}
    for atom in clause.atoms:
        if not atom.negated:
            for term, sort in zip(atom.terms, sorts.get(atom.relation, ()), strict=False):
                if isinstance(term, Var):
                    known[term] = _common(known.get(term, sort), sort)
    if len(clause.atoms) < len(clause.body):
        bound = set(variables(*(atom for atom in clause.atoms if not atom.negated)))
        for test in plan([each for each in clause.body if not isinstance(each, Atom)], bound):
            if not isinstance(test, Atom) and (assigned := assignment(test, bound)):
                bound.add(assigned[0])
                known[assigned[0]] = expression_sort(assigned[1], known)
    return known


def _common(one: Sort, other: Sort) -> Sort:
    """A name is text too, so where the two meet, it may be either."""
    texts = Sort.NAME | Sort.TEXT
    return one & other | ((one | other) & Sort.NAME if one & texts and other & texts else Sort.NONE)


def infer(clauses: Sequence[Clause], sorts: Sorts, recursive: bool) -> None:
    """Add to `sorts` the relations of these clauses."""
    growing = True
    while growing:
        growing = False
        for clause in clauses:
            known = variable_sorts(clause, sorts)
            found = [expression_sort(term, known) for term in clause.head.terms]
            if clause.aggregate:
                value, picks = clause.aggregate.value, clause.aggregate.function in ("min_", "max_")
                found[-1] = known.get(value, Sort.NONE) if value and picks else Sort.SMALL
            before = sorts.get(clause.head.relation, [Sort.NONE] * len(found))
            sorts[clause.head.relation] = list(map(or_, before, found))
            growing |= recursive and sorts[clause.head.relation] != before
