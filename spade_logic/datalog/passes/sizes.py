"""How large a relation is likely to be, before any row has been read.

The figures are abstract. Only their ratios matter, and those are exaggerated, so that no chain of
joins on a key ever looks as costly as one join on a column with few values.
"""

from collections.abc import Iterable, Mapping, Sequence
from math import prod
from typing import NamedTuple

MANY = 1e18
"""The number of keys, the values that grow with the input."""
SOME = 1e3
"""The rows for one key, where that is usually a handful but has no bound."""
FEW = 30.0
"""The number of values in a column that does not grow."""
RARE = 0.02
"""The share of a relation that is usually empty."""
SELECTED = 0.03
"""The share of a relation that is empty unless the input has one of a few types."""
OFTEN_EMPTY = 0.5
"""A relation that keeps no more than this share of what it reads is often empty."""
GROWTH = 1e10
"""A relation with this many times more rows than its input grows faster than linearly."""


class Size(NamedTuple):
    rows: float
    """The rows on a worst-case input, where every test passes."""
    distinct: tuple[float, ...]
    """The values in each column, on the same input."""
    share: float = 1.0
    """The part of those rows that a usual input has."""
    static: bool = False
    """Whether every input gives the same rows."""
    partition: int | None = None
    """The column that lets it be solved in parts, if it has one."""
    depth: int = 0
    """The longest chain of strata beneath it that are not static, as a measure of its cost."""
    slow: bool = False
    """Whether it rests on a function that is slow to load, such as the parser of SQL."""
    guards: tuple[tuple[int, str], ...] = ()
    """The depth and name of each guard: a cheap relation that, if empty, makes this one empty."""

    @property
    def costly(self) -> bool:
        """Whether it is so slow to evaluate that a body should try its other conditions first."""
        return self.slow or self.partition is not None

    @property
    def is_guard(self) -> bool:
        """Whether it pays to test for any row of it before a body runs."""
        return self.share == SELECTED and not self.static and not self.costly


Sizes = Mapping[str, Size]


def size_of(relation: str, width: int, sizes: Sizes) -> Size:
    return sizes.get(relation) or Size(MANY, (MANY,) * width)


def counted(rows: Sequence[Sequence[object]]) -> Size:
    distinct = tuple(float(len(set(column))) for column in zip(*rows, strict=True))
    return Size(len(rows), distinct, static=True)


def united(parts: Iterable[Size]) -> Size:
    """The size of a union. Its parts are taken to share their values, except for constants."""
    rows, columns, shares, static, *_ = zip(*parts, strict=True)
    distinct = tuple(max(*each, each.count(1), 1) for each in zip(*columns, strict=True))
    return Size(min(sum(rows), prod(distinct)), distinct, max(shares), all(static))
