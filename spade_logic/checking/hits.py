"""The rows of the selected rules, before they are given words or places."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from spade_logic.checking.subject import Subject, Values
from spade_logic.checking.templates import fill
from spade_logic.datalog.language.values import Row, in_order
from spade_logic.rulebook import interface
from spade_logic.rulebook.definitions import Columns, Form, Rule
from spade_logic.support.errors import Place


class Hit(NamedTuple):
    rule: Rule
    form: Form
    rows: Sequence[Values]
    """One row, or those that differ only in the form's `each` columns."""

    @property
    def key(self) -> Row:
        """How `fault`, `hidden` and `batch_line` refer to it."""
        return (self.form.relation, *(*self.rows[0].values(), "", "")[:2])

    def message(self, subject: Subject, exact: bool) -> str:
        exact = exact and "spade" in self.rule.groups
        return fill(self.form.message, self.rows, self.form.columns, subject, exact)

    def block(self, subject: Subject) -> tuple[int, str, str] | None:
        root = self.form.at.root if self.form.at else ""
        return subject.block(self.form.columns.get(root, ""), self.rows[0].get(root, ""))

    def place(self, subject: Subject) -> Place:
        return subject.place(self.form.at, self.rows[0], self.form.columns)


def grouped(rows: Iterable[Row], columns: Columns, each: Sequence[str]) -> list[list[Values]]:
    """Rows by name and in order, gathered where they differ only in the `each` columns."""
    if not each:
        return [[dict(zip(columns, row, strict=True))] for row in in_order(rows)]
    names = [name for name in columns if name not in each] + list(each)
    positions = [list(columns).index(name) for name in names]
    groups: dict[Row, list[Values]] = {}
    for row in in_order(tuple(row[at] for at in positions) for row in rows):
        values = dict(zip(names, row, strict=True))
        groups.setdefault(row[: -len(each)], []).append({name: values[name] for name in columns})
    return list(groups.values())


def batch_keys(subject: Subject) -> list[Row]:
    """The key of each finding that Spade prints, in its order."""
    lines = subject.project.with_selection(subject.model).rows(interface.BATCH_LINE)
    ordered = in_order((section, order, key[2], *key) for section, order, *key in lines)
    return [line[3:] for line in ordered]


def hits_of(subject: Subject) -> Iterator[Hit]:
    for rule in subject.rules:
        for form in rule.forms:
            rows = subject.model.rows(form.relation)
            if rows:
                leveled = rule._replace(level=form.level or rule.level)
                groups = grouped(rows, form.columns, form.each)
                yield from (Hit(leveled, form, each) for each in groups)
