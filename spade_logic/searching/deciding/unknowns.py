"""Abstract values, which stand for what an author may write freely, and domains of columns.

A symbol stands for one real value, the same wherever it occurs. A summary stands for any number of
values: a row that holds one says only that some real row looks like it.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property, lru_cache
from typing import NamedTuple

from spade_logic.datalog.language.values import Value

# Sums of such numbers stay far within clingo's 32 bits.
_SMALL = range(-(2**20), 2**20)


@dataclass(frozen=True, eq=False)
class Pool:
    """Numbered symbols of one sort, such as the names of blocks, or one summary."""

    name: str
    is_text: bool | None = True
    """False for numbers, and None if it may be either."""
    admits: Callable[[Value], bool] = field(default=lambda value: True)
    family: str = ""
    """Within a family, two different symbols or summaries never stand for the same value."""
    is_summary: bool = False
    determines: dict["Pool", Callable[[Value], Value | None]] = field(default_factory=dict)
    """Once a symbol's value is known, so is that of the symbol with its number in these pools."""

    def __repr__(self) -> str:
        return self.name

    @cached_property
    def lowered(self) -> "Pool":
        """The same texts in lower case."""
        pool = Pool(f"lower {self.name}", admits=lambda text: text == str(text).lower())
        pool.__dict__["lowered"] = pool
        self.determines[pool] = lambda text: str(text).lower()
        return pool

    def may_equal(self, other: "Member") -> bool:
        """Whether a symbol of this pool may stand for the same value as a different term."""
        if len({self.is_text, is_text(other)} - {None}) > 1:
            return False
        if isinstance(other, Pool):
            is_apart = self.family and self.family == other.family
            return not is_apart or (self is other and self.is_summary)
        return isinstance(other, Known) or self.admits(other)


class Unknown(NamedTuple):
    """A symbol or a summary."""

    pool: Pool
    number: int = 0


class Known(Enum):
    """Sets of real values that are too large to list."""

    SMALL = "small whole numbers"
    NUMBER = "other numbers"
    TEXT = "calculated texts"


Member = Value | Known | Pool
Domain = frozenset[Member]
"""All that a column or a variable can hold."""
SMALL: Domain = frozenset([Known.SMALL])
ANY_TEXT = Pool("any text", is_summary=True)
ANY_NUMBER = Pool("any number", is_text=False, is_summary=True)
ANY_VALUE = Pool("any value", is_text=None, is_summary=True)


def is_text(member: Member | Unknown) -> bool | None:
    if isinstance(member, Unknown | Pool):
        return member.is_text if isinstance(member, Pool) else member.pool.is_text
    return isinstance(member, str) or member is Known.TEXT


def domain_of(values: Iterable[Value | Unknown | Pool]) -> Domain:
    def member(value: Value | Unknown | Pool) -> Member:
        if isinstance(value, str | Pool | Unknown):
            return value.pool if isinstance(value, Unknown) else value
        return Known.SMALL if isinstance(value, int) and value in _SMALL else Known.NUMBER

    return frozenset(map(member, values))


@lru_cache(maxsize=4096)
def pools(domain: Domain) -> list[Pool]:
    return [each for each in domain if isinstance(each, Pool)]


def has_summary(domain: Domain) -> bool:
    return any(pool.is_summary for pool in pools(domain))


def without_summaries(domain: Domain) -> Domain:
    return domain.difference(pool for pool in pools(domain) if pool.is_summary)


@lru_cache(maxsize=4096)
def is_exact(one: Domain, other: Domain) -> bool:
    """Whether values from these two are equal exactly when they are the same term."""
    sides = (one, other), (other, one)
    return not any(pool.may_equal(each) for a, b in sides for pool in pools(a) for each in b)


def common(one: Domain, other: Domain) -> Domain:
    """What an exact join of two columns can hold."""
    sides = (one, other), (other, one)
    texts = (each for a, b in sides if Known.TEXT in a for each in b if isinstance(each, str))
    return (one & other).union(texts)
