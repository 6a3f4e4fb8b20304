"""Input relations as functions, so that each is only read when a rule asks for it."""

from collections.abc import Callable, Mapping
from typing import Generic, TypeVar

from spade_logic.datalog.engines.model import Reader
from spade_logic.datalog.language.values import Rows

Origin = TypeVar("Origin")


class FactTable(Generic[Origin]):
    """Used as a decorator, it makes a function the relation of the same name. Rows are distinct."""

    def __init__(self, included: Mapping[str, Callable[[Origin], Rows]] | None = None) -> None:
        self.relations = dict(included or {})

    def __call__(self, function: Callable[[Origin], Rows]) -> Callable[[Origin], Rows]:
        self.relations[function.__name__] = function
        return function

    def reader(self, origin: Origin) -> Reader:
        relations = self.relations
        return lambda name: relations[name](origin) if name in relations else None
