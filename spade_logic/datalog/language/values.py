"""What values are and how they compare, add and aggregate, for every engine.

A value is text or a number. 1 and 1.0 are one number. An operation that makes no sense, such as
ordering text against a number or dividing by zero, has no result, and its condition fails.
"""

import operator
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable

from spade_logic.datalog.language import text_functions
from spade_logic.support.errors import LimitError

Value = str | int | float
Row = tuple[Value, ...]
Rows = Collection[Row]

LARGEST_NUMBER = 1e300
FILES = "#files"
"""In a model of many files, the input relation that has a row for each file."""
PARTITION = "#partition"
"""In a model of one partition, the input relation that holds its value."""


def number(value: int | float) -> int | float:
    """The one spelling of a number: whole numbers are ints."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _arithmetic(apply: Callable[[float, float], float]) -> Callable[..., Value | None]:
    def calculate(left: Value | None, right: Value | None) -> Value | None:
        if left is None or right is None or isinstance(left, str) or isinstance(right, str):
            return None
        try:
            result = apply(left, right)
        except ZeroDivisionError:
            return None
        if not -LARGEST_NUMBER <= result <= LARGEST_NUMBER:
            raise LimitError(f"a number grew past the limit of {LARGEST_NUMBER}")
        return result if type(result) is int else number(result)

    return calculate


def _ordering(holds: Callable[..., bool]) -> Callable[[Value, Value], bool]:
    return lambda left, right: (
        isinstance(left, str) == isinstance(right, str) and holds(left, right)
    )


def _on_text(holds: Callable[[str, str], bool]) -> Callable[[Value, Value], bool]:
    return lambda text, part: isinstance(text, str) and isinstance(part, str) and holds(text, part)


# Each function is given two operands, like arithmetic. These ignore the second.
ONE_OPERAND = ("length", "lower", "crs_name", "crs_unit")
TEXT_FUNCTIONS: dict[str, Callable[..., Value | None]] = {
    "length": text_functions.length,
    "lower": text_functions.lower,
    "crs_name": text_functions.crs_name,
    "crs_unit": text_functions.crs_unit,
    "concat": text_functions.concat,
    "concat in a recursion": text_functions.concat_in_a_recursion,
    "sql_names": text_functions.sql_names,
    "before": text_functions.before,
    "onward": text_functions.onward,
}
ARITHMETIC = {
    "+": _arithmetic(operator.add),
    "-": _arithmetic(operator.sub),
    "*": _arithmetic(operator.mul),
    "/": _arithmetic(operator.truediv),
    "//": _arithmetic(operator.floordiv),
    "%": _arithmetic(operator.mod),
    **TEXT_FUNCTIONS,
}
TEXT_TESTS = {
    "starts_with": _on_text(str.startswith),
    "ends_with": _on_text(str.endswith),
    "contains": _on_text(operator.contains),
    "matches": _on_text(text_functions.matches),
    "regex": _on_text(text_functions.regex),
}
TESTS: dict[str, Callable[[Value, Value], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": _ordering(operator.lt),
    "<=": _ordering(operator.le),
    ">": _ordering(operator.gt),
    ">=": _ordering(operator.ge),
    **TEXT_TESTS,
}


def in_order(rows: Iterable[Row]) -> list[Row]:
    """Rows sorted column by column, numbers before text."""
    listed = list(rows)
    try:
        return sorted(listed)
    except TypeError:
        return sorted(listed, key=lambda row: [(isinstance(cell, str), cell) for cell in row])


def fold(function: str, rows: Rows, grouped: int, kept: int) -> Rows:
    """Aggregate distinct rows laid out as `Aggregate.layout` says.

    The first `grouped` columns name a row's group, and the head has `kept` key columns.
    """
    if function == "rank_":
        return _ranked(rows, grouped, kept)
    if function in ("min_", "max_"):
        return _extremes(rows, grouped, greatest=function == "max_")
    if function == "set_":
        return _sets(rows, grouped)
    if function == "mean_":
        counts = {row[:-1]: row[-1] for row in fold("len_", rows, grouped, kept)}
        sums = fold("sum_", rows, grouped, kept)
        return [(*row[:-1], ARITHMETIC["/"](row[-1], counts[row[:-1]]) or 0) for row in sums]
    totals: dict[Row, Value | None] = {}
    # Sorted, so that a sum of fractions rounds the same way on every engine.
    for row in in_order(rows):
        term = 1 if function == "len_" else row[-1]
        totals[row[:grouped]] = ARITHMETIC["+"](totals.get(row[:grouped], 0), term)
    return [(*group, total) for group, total in totals.items() if total is not None]


def _group_of(grouped: int) -> Callable[[Row], object]:
    return operator.itemgetter(*range(grouped)) if grouped else lambda row: None


def _extremes(rows: Rows, grouped: int, greatest: bool) -> Rows:
    if len(rows) > 1 and len(set(map(group_of := _group_of(grouped), rows))) < len(rows):
        ordered = in_order(rows)[:: 1 if greatest else -1]
        rows = dict(zip(map(group_of, ordered), ordered, strict=True)).values()
    if len(next(iter(rows), ())) == grouped + 1:
        return rows
    return [(*row[:grouped], row[-1]) for row in rows]


def _sets(rows: Rows, grouped: int) -> Rows:
    """Gives groups with equal sets of rows one number. Only passes/equal_sets.py asks for this."""
    members: defaultdict[Row, list[int]] = defaultdict(list)
    numbers: dict[Row, int] = {}
    for row in rows:
        members[row[:grouped]].append(numbers.setdefault(row[grouped:], len(numbers)))
    sets: dict[Row, int] = {}
    return [
        (*group, sets.setdefault(tuple(sorted(own)), len(sets))) for group, own in members.items()
    ]


def _ranked(rows: Rows, grouped: int, kept: int) -> Rows:
    ranked = []
    ordered = in_order(rows)
    previous, rank = object(), 0
    for group, row in zip(map(_group_of(grouped), ordered), ordered, strict=True):
        rank = rank + 1 if group == previous else 0
        previous = group
        ranked.append(row[-kept:] + (rank,))  # noqa: RUF005 (faster than unpacking)
    return ranked
