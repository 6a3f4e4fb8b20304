"""What rule files declare."""

from collections.abc import Iterable
from typing import NamedTuple, TypeVar

from spade_logic.support.errors import Place

Cell = TypeVar("Cell")
Columns = dict[str, str]
"""Each column's name and kind, in order."""
KINDS = (
    "position",
    "block",
    "id",
    "type",
    "index",
    "arg",
    "pointer",
    "finding",
    "rule",
    "text",
    "number",
    "value",
)
ROW_HINTS = ("one", "keyed", "occasional", "rare", "costly")
Template = tuple[tuple[str, str, str], ...]
"""Runs of literal text, each followed by a variable (or "") and the style to show it in."""


class Locator(NamedTuple):
    """A path in a document. Capitalised words are variables."""

    root: str
    """A variable, or one of pipeline, lockfile and span."""
    steps: tuple[str, ...] = ()
    key: bool = False


class Relation(NamedTuple):
    name: str
    columns: Columns
    role: str
    """input, public, finding, open, relation or bookkeeping."""
    meaning: str
    place: Place
    at: Locator | None = None
    from_manifests: bool = False
    private: bool = False
    """Only its own file, and queries, can see it."""
    rows: tuple[str, ...] = ()
    """What the schema says about how many rows an input has; see ROW_HINTS."""

    @property
    def signature(self) -> str:
        return f"{self.name}({', '.join(f'{name}: {kind}' for name, kind in self.columns.items())})"


def column_names(relations: dict[str, Relation]) -> dict[str, list[str]]:
    """The relations as clause validation knows them."""
    return {name: list(relation.columns) for name, relation in relations.items()}


class Remedy(NamedTuple):
    action: str
    """quote, set, write, refer or rename."""
    at: Locator
    values: tuple[str, ...]
    """The variables after the equals sign."""
    safe: bool


class Hint(NamedTuple):
    text: Template
    relation: str
    """Holds a row for each time that the hint applies; "" if it always does."""
    columns: Columns
    at: Locator | None
    each: tuple[str, ...]
    nearest: tuple[str, ...]
    remedy: Remedy | None


class Form(NamedTuple):
    """How the rows of one relation read as findings."""

    relation: str
    columns: Columns
    message: Template
    alone: Template
    """What Spade's layout prints outside the batch, if the finding is not part of it."""
    at: Locator | None
    each: tuple[str, ...]
    level: str
    """A level that replaces the rule's, or "". A level in the settings replaces both."""


def finding_key(relation: str, columns: Iterable[Cell]) -> tuple[Cell | str, ...]:
    """How `fault`, `hidden` and `batch_line` name a finding: its relation and two columns."""
    padded: list[Cell | str] = [relation, *columns, "", ""]
    return tuple(padded[:3])


class Rule(NamedTuple):
    name: str
    groups: tuple[str, ...]
    level: str
    explanation: str
    place: Place
    forms: list[Form]

    @property
    def summary(self) -> str:
        first = " ".join(self.explanation.split("\n\n")[0].split())
        return first.split(". ")[0].rstrip(".") + "."
