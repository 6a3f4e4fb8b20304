"""Hits: the rows that the selected rules derive, before they get a message or a place."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from spade_logic.checking.findings import Finding
from spade_logic.checking.subject import Subject, Values
from spade_logic.checking.templates import fill, shown
from spade_logic.datalog.language.values import Row, in_order
from spade_logic.rulebook import interface
from spade_logic.rulebook.definitions import Columns, Form, Rule, finding_key
from spade_logic.support.errors import Place

_MOST_EDITIONS = 3


class Hit(NamedTuple):
    rule: Rule
    form: Form
    rows: Sequence[Values]
    """One row, or those that differ only in the form's `each` columns."""
    editions: Sequence[str] = ()
    """The block versions whose facts it rests on, where the installed manifests differ."""

    @property
    def key(self) -> Row:
        return finding_key(self.form.relation, self.rows[0].values())

    def message(self, subject: Subject, exact: bool) -> str:
        exact = exact and "spade" in self.rule.groups
        text = fill(self.form.message, self.rows, self.form.columns, subject, exact)
        if not self.editions:
            return text
        names = [edition.replace("@", " ") for edition in self.editions]
        named = ", ".join(names[:_MOST_EDITIONS]) + " and others" * (len(names) > _MOST_EDITIONS)
        return f"{text} (going by facts about {named}; the installed manifest differs)"

    def block(self, subject: Subject) -> tuple[int, str, str] | None:
        root = self.form.at.root if self.form.at else ""
        return subject.block(self.form.columns.get(root, ""), self.rows[0].get(root, ""))

    def place(self, subject: Subject) -> Place:
        return subject.place(self.form.at, self.rows[0], self.form.columns)

    def finding(self, subject: Subject) -> Finding:
        """The hit with its message and place, but no hints or fixes."""
        rule, block, readable = self.rule, self.block(subject), self.message(subject, exact=False)
        message = self.message(subject, exact=True) if "spade" in rule.groups else readable
        code = str(shown(subject, block[1])) if block else None
        return Finding(rule.name, rule.level, message, readable, self.place(subject), code)


def grouped(rows: Iterable[Row], columns: Columns, each: Sequence[str]) -> list[list[Values]]:
    """Sorted rows as mappings by column. Rows that differ only in `each` form one group."""
    if not each:
        return [[dict(zip(columns, row, strict=True))] for row in in_order(rows)]
    names = [name for name in columns if name not in each] + list(each)
    positions = [list(columns).index(name) for name in names]
    groups: dict[Row, list[Values]] = {}
    for row in in_order(tuple(row[at] for at in positions) for row in rows):
        values = dict(zip(names, row, strict=True))
        groups.setdefault(row[: -len(each)], []).append({name: values[name] for name in columns})
    return list(groups.values())


def unhidden(hits: Sequence[Hit], subject: Subject) -> list[Hit]:
    hidden = hits and set(subject.project.with_selection(subject.model).rows(interface.HIDDEN))
    return [hit for hit in hits if hit.key not in hidden] if hidden else list(hits)


def in_spades_order(hits: Sequence[Hit], subject: Subject) -> list[Hit]:
    """The hits that Spade would print, in its order and with its repeats."""
    by_key = {hit.key: hit for hit in reversed(hits)}
    lines = subject.project.with_selection(subject.model).rows(interface.BATCH_LINE)
    ordered = in_order((section, order, key[2], *key) for section, order, *key in lines)
    return [by_key[line[3:]] for line in ordered if line[3:] in by_key]


def hits_of(subject: Subject) -> list[Hit]:
    """All hits, hidden or not. One that rests on facts about another version is only a warning."""
    hits, model = list(_stated_hits(subject)), subject.model
    if not hits or subject.project.only_spade or not model.rows(interface.UNCONFIRMED):
        return hits
    unconfirmed = set(model.rows(interface.UNCONFIRMED))
    carried = {block: str(edition) for block, edition in model.rows(interface.CARRIED_TO)}
    in_use = sorted(set(carried.values()))
    for at, hit in enumerate(hits):
        if hit.key in unconfirmed:
            own = carried.get(hit.key[1])
            level = subject.project.levels.get(hit.rule.name, "warning")
            editions = [own] if own else in_use
            hits[at] = hit._replace(rule=hit.rule._replace(level=level), editions=editions)
    return hits


def _stated_hits(subject: Subject) -> Iterator[Hit]:
    model = subject.model
    for rule in subject.rules:
        for form in rule.forms:
            if rows := model[form.relation]:
                leveled = rule._replace(level=form.level) if form.level else rule
                groups = grouped(rows, form.columns, form.each)
                yield from (Hit(leveled, form, each) for each in groups)
