"""The text of one generated function.

Every name in it is made up here. Relation names and constants reach the function as default
arguments, so nothing that a user wrote is ever read as Python.
"""

from collections.abc import Iterable, Sequence, Set
from typing import Any


def tuple_of(items: Iterable[str]) -> str:
    return f"({''.join(item + ', ' for item in items)})"


def key_of(items: Sequence[str]) -> str:
    """An index's key. That of one column is a bare value."""
    return items[0] if len(items) == 1 else tuple_of(items)


class Source:
    def __init__(self, relations: Sequence[str], keyed_inputs: Set[str]) -> None:
        self.keyed_inputs = keyed_inputs
        self.lines: list[str] = []
        self.depth = 1
        self.constants: dict[Any, str] = {}
        self.rows = {relation: f"rows{number}" for number, relation in enumerate(relations)}
        """The relations that the function derives."""
        self.growing: dict[tuple[str, tuple[int, ...]], str] = {}
        """The indexes of those relations, which grow with them."""
        self.tables: dict[object, str] = {}
        """What it reads from the model."""

    def emit(self, statement: str) -> None:
        self.lines.append(" " * self.depth + statement)

    def open(self, header: str) -> None:
        self.emit(header + ":")
        self.depth += 1

    def constant(self, value: object) -> str:
        return self.constants.setdefault(value, f"constant{len(self.constants)}")

    def table(self, key: object) -> str:
        """Fetched on first use, so that a relation which no row needs is never evaluated."""
        name = self.tables.setdefault(key, f"table{len(self.tables)}")
        self.emit(f"if {name} is None: {name} = model[{self.constant(key)}]")
        return name

    def growing_index(self, relation: str, columns: tuple[int, ...]) -> str:
        return self.growing.setdefault((relation, columns), f"index{len(self.growing)}")

    def function(self) -> str:
        setup = [f" {name} = None" for name in self.tables.values()]
        setup += [f" {name} = {{}}" for name in self.growing.values()]
        header = f"def solve(model, {', '.join(self.constants.values())}):"
        return "\n".join([header, " unspent = 0", *setup, *self.lines])
