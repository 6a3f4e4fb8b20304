"""A line of an explanation, with the lines that can be opened beneath it."""

from collections.abc import Callable
from dataclasses import dataclass

from spade_logic.datalog.proofs.search import Fact

ESSENTIAL = 1_000.0


@dataclass(eq=False)
class Node:
    text: str
    children: Callable[[], list["Node"]] = list
    interest: float = 0
    """When space is short, the nodes with the most are opened, and those with none never."""
    fact: Fact | None = None
    """What the children prove."""
