"""Adds hints, related places and fixes to a finding."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from spade_logic.checking.edits import Editor
from spade_logic.checking.findings import Finding, Related
from spade_logic.checking.hits import Hit, grouped
from spade_logic.checking.subject import PipelineSubject, Subject, Values
from spade_logic.checking.templates import columns_read, fill
from spade_logic.datalog.language.values import Row, Rows, Value
from spade_logic.rulebook.definitions import Form, Hint
from spade_logic.support.nearest import Names, is_misspelling

_MOST_PER_HINT = 8


class Adviser:
    """A fix costs several times what its hint does, so fixes are made only if they are wanted."""

    def __init__(self, subject: Subject, fixes: bool) -> None:
        self._subject = subject
        self._editor = Editor(subject) if fixes and isinstance(subject, PipelineSubject) else None
        self._by_form: dict[str, list[_HintCases]] = {}

    def advise(self, finding: Finding, hit: Hit) -> Finding:
        hints, related, fixes = [], [], []
        found = hit.rows[0]
        for each in self._hints_of(hit.form):
            hint, kinds, cases = each.hint, each.kinds, each.cases(found)
            for text, rows in cases:
                if hint.at:
                    place = self._subject.place(hint.at, {**found, **rows[0]}, kinds)
                    related.append(Related(text, place))
                else:
                    hints.append(text)
                # A hint that applies in several ways has no single fix.
                if self._editor and hint.remedy and len(cases) == 1:
                    whole = [{**found, **row} for row in rows]
                    names = [str(whole[0][name]) for name in hint.nearest]
                    if names and not is_misspelling(*names):
                        continue  # A name that is only similar stays a hint.
                    fix = self._editor.fix(text, hint.remedy, whole, kinds)
                    fixes += [fix] if fix else []
        return finding._replace(hints=tuple(hints), related=tuple(related), fixes=tuple(fixes))

    def _hints_of(self, form: Form) -> list["_HintCases"]:
        if form.relation not in self._by_form:
            self._by_form[form.relation] = [_HintCases(self._subject, form, h) for h in form.hints]
        return self._by_form[form.relation]


class _Case(NamedTuple):
    """One solution of a hint's `when`, with the text that it gives."""

    text: str
    rows: Sequence[Values]
    """The values of the hint's own columns."""


class _HintCases:
    """Works out the cases of one hint, once for all findings that agree in the columns it reads."""

    def __init__(self, subject: Subject, form: Form, hint: Hint) -> None:
        self.hint = hint
        self.kinds = {**hint.columns, **form.columns}
        self._subject = subject
        self._shared = {at: name for at, name in enumerate(hint.columns) if name in form.columns}
        read = {*hint.columns, *hint.nearest, *columns_read(hint.text, self.kinds)}
        self._read = [name for name in form.columns if name in read]
        self._cases: dict[Row, list[_Case]] = {}
        self._candidates: dict[Row, tuple[Names, dict[str, Value]]] = {}
        self._grouped: dict[Row, list[list[Values]]] = {}

    def cases(self, found: Values) -> list[_Case]:
        key = tuple(map(found.__getitem__, self._read))
        if key not in self._cases:
            groups = self._applying(found)[:_MOST_PER_HINT]
            self._cases[key] = [_Case(self._text(found, rows), rows) for rows in groups]
        return self._cases[key]

    def _text(self, found: Values, rows: Sequence[Values]) -> str:
        return fill(self.hint.text, [{**found, **row} for row in rows], self.kinds, self._subject)

    def _applying(self, found: Values) -> list[list[Values]]:
        hint = self.hint
        if not hint.relation:
            return [[{}]]
        known = {at: found[name] for at, name in self._shared.items()}
        if not hint.nearest:
            return self._groups(known)
        candidate, word = hint.nearest
        if word in found:
            at = list(hint.columns).index(candidate)
            near = self._nearest(known, at, str(found[word]))
            return [] if near is None else self._groups({**known, at: near})[-1:]
        groups = self._groups(known)
        return [g for g in groups if Names([str(g[0][candidate])]).nearest(str(g[0][word]))]

    def _rows(self, known: Mapping[int, Value]) -> Rows:
        return self._subject.model_for(self.hint.relation).matching(self.hint.relation, known)

    def _groups(self, known: Mapping[int, Value]) -> list[list[Values]]:
        key = tuple(known.values())
        if key not in self._grouped:
            rows = self._rows(known)
            self._grouped[key] = grouped(rows, self.hint.columns, self.hint.each) if rows else []
        return self._grouped[key]

    def _nearest(self, known: Mapping[int, Value], column: int, word: str) -> Value | None:
        key = tuple(known.values())
        if key not in self._candidates:
            by_name = {str(row[column]): row[column] for row in self._rows(known)}
            self._candidates[key] = Names(by_name), by_name
        names, by_name = self._candidates[key]
        near = names.nearest(word) if by_name else None
        return None if near is None else by_name[near]
