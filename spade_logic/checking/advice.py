"""A hit as a full finding: its place, hints, related places and fixes."""

from collections.abc import Iterator, Sequence

from spade_logic.checking.edits import Editor
from spade_logic.checking.findings import Finding, Related
from spade_logic.checking.hits import Hit, grouped
from spade_logic.checking.subject import PipelineSubject, Subject, Values
from spade_logic.checking.templates import fill
from spade_logic.datalog.language.values import Row
from spade_logic.rulebook.definitions import Hint
from spade_logic.support.nearest import Names

_MOST_PER_HINT = 8


class Adviser:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._editor = Editor(subject) if isinstance(subject, PipelineSubject) else None
        self._groups: dict[Row, list[list[Values]]] = {}
        self._pools: dict[Row, tuple[Names, dict[str, list[Values]]]] = {}

    def advise(self, finding: Finding, hit: Hit) -> Finding:
        subject = self._subject
        hints, related, fixes = [], [], []
        for hint in hit.form.hints:
            kinds = {**hint.columns, **hit.form.columns}
            cases = list(self._cases(hint, hit.rows[0]))
            for rows in cases:
                text = fill(hint.text, rows, kinds, subject)
                if hint.at:
                    related.append(Related(text, subject.place(hint.at, rows[0], kinds)))
                else:
                    hints.append(text)
                # Several cases would be several different fixes, and nothing to choose by.
                if hint.remedy and self._editor and len(cases) == 1:
                    fix = self._editor.fix(text, hint.remedy, rows, kinds)
                    fixes += [fix] if fix else []
        return finding._replace(hints=tuple(hints), related=tuple(related), fixes=tuple(fixes))

    def _cases(self, hint: Hint, found: Values) -> Iterator[Sequence[Values]]:
        if not hint.relation:
            yield [found]
            return
        known = {at: found[name] for at, name in enumerate(hint.columns) if name in found}
        key = (hint.relation, *known.values())
        if key not in self._groups:
            rows = self._subject.model_for(hint.relation).matching(hint.relation, known)
            self._groups[key] = grouped(rows, hint.columns, hint.each)
        groups = self._nearest(hint, found, key) if hint.nearest else self._groups[key]
        for group in groups[:_MOST_PER_HINT]:
            yield [{**found, **row} for row in group]

    def _nearest(self, hint: Hint, found: Values, key: Row) -> list[list[Values]]:
        candidate, word = hint.nearest
        groups = self._groups[key]
        if word not in found:
            return [g for g in groups if Names([str(g[0][candidate])]).nearest(str(g[0][word]))]
        if key not in self._pools:
            by_name = {str(group[0][candidate]): group for group in groups}
            self._pools[key] = Names(by_name), by_name
        names, by_name = self._pools[key]
        near = names.nearest(str(found[word]))
        return [by_name[near]] if near is not None else []
