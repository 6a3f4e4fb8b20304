"""The input relations that rules/schema.dl declares, each computed by a function of its name."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from spade_logic.datalog.engines.model import Reader
from spade_logic.datalog.language.values import Rows

Origin = TypeVar("Origin")


class FactTable(Generic[Origin]):
    """The input relations that are computed from one kind of object, such as a pipeline.

    As a decorator, it registers a function that returns distinct rows. That only runs if a rule
    reads its relation.
    """

    def __init__(self, *included: "FactTable[Any]") -> None:
        self.relations: dict[str, Callable[[Origin], Rows]] = {}
        for table in included:
            self.relations |= table.relations

    def __call__(self, function: Callable[[Origin], Rows]) -> Callable[[Origin], Rows]:
        self.relations[function.__name__] = function
        return function

    def reader(self, origin: Origin) -> Reader:
        relations = self.relations
        return lambda name: relations[name](origin) if name in relations else None
