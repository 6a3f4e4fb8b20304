"""Adds hints, related places and fixes to a finding."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from spade_logic.checking.edits import Editor
from spade_logic.checking.findings import Finding, Related
from spade_logic.checking.hits import Hit, grouped
from spade_logic.checking.subject import PipelineSubject, Subject, Values
from spade_logic.checking.templates import columns_read, fill
from spade_logic.datalog.language.values import Rows, Value
from spade_logic.rulebook.definitions import Form, Hint
from spade_logic.support.nearest import Names, is_misspelling

_MOST_PER_HINT = 8
_Known = tuple[tuple[int, Value], ...]
"""Some columns of a hint's relation, by number, with their values."""


class Adviser:
    """Advises on one subject's findings. With `hints` off, hints that have no fix are skipped."""

    def __init__(self, subject: Subject, fixes: bool, hints: bool = True) -> None:
        self._subject = subject
        self._wants_hints = hints
        self._editor = Editor(subject) if fixes and isinstance(subject, PipelineSubject) else None
        self._by_form: dict[str, list[_HintCases]] = {}

    def advise(self, finding: Finding, hit: Hit) -> Finding:
        hints, related, fixes = [], [], []
        found = hit.rows[0]
        for each in self._hints_of(hit.form):
            hint, kinds, cases = each.hint, each.kinds, each.cases(found)
            for text, rows, fixable in cases:
                if hint.at:
                    place = self._subject.place(hint.at, {**found, **rows[0]}, kinds)
                    related.append(Related(text, place))
                else:
                    hints.append(text)
                # A hint that applies in several ways has no single fix.
                if self._editor and hint.remedy and fixable and len(cases) == 1:
                    whole = [{**found, **row} for row in rows]
                    fix = self._editor.fix(text, hint.remedy, whole, kinds)
                    fixes += [fix] if fix else []
        return finding._replace(hints=tuple(hints), related=tuple(related), fixes=tuple(fixes))

    def _hints_of(self, form: Form) -> list["_HintCases"]:
        if form.relation not in self._by_form:
            hints = self._subject.project.book.hints[form.relation]
            wanted = (hint for hint in hints if hint.remedy or self._wants_hints)
            self._by_form[form.relation] = [_HintCases(self._subject, form, h) for h in wanted]
        return self._by_form[form.relation]


class _Case(NamedTuple):
    """One solution of a hint's `when`, with the text that it gives."""

    text: str
    rows: Sequence[Values]
    """The values of the hint's own columns."""
    fixable: bool
    """False if the name that it suggests is merely similar, or another name is just as likely."""


class _HintCases:
    """Works out the cases of one hint, once for all findings that agree in the columns it uses."""

    def __init__(self, subject: Subject, form: Form, hint: Hint) -> None:
        self.hint = hint
        self.kinds = {**hint.columns, **form.columns}
        self._subject = subject
        self._shared = {at: name for at, name in enumerate(hint.columns) if name in form.columns}
        read = {*hint.columns, *hint.nearest, *columns_read(hint.text, self.kinds)}
        self._read = [name for name in form.columns if name in read]
        self._cases = cache(self._cases_for)
        self._groups = cache(self._groups_for)
        self._candidates = cache(self._candidates_for)

    def cases(self, found: Values) -> list[_Case]:
        return self._cases(tuple((name, found[name]) for name in self._read))

    def _cases_for(self, read: tuple[tuple[str, Value], ...]) -> list[_Case]:
        hint, found, cases = self.hint, dict(read), []
        groups, ambiguous = self._applying(found)
        for rows in groups[:_MOST_PER_HINT]:
            whole = [{**found, **row} for row in rows]
            names = [str(whole[0][name]) for name in hint.nearest] if hint.remedy else []
            fixable = not ambiguous and (not names or is_misspelling(*names))
            cases.append(_Case(fill(hint.text, whole, self.kinds, self._subject), rows, fixable))
        return cases

    def _applying(self, found: Values) -> tuple[list[list[Values]], bool]:
        """The hint's groups of rows, and whether `nearest` chose among equally likely names."""
        hint = self.hint
        if not hint.relation:
            return [[{}]], False
        known = tuple((at, found[name]) for at, name in self._shared.items())
        if not hint.nearest:
            return self._groups(known), False
        candidate, word = hint.nearest
        if word not in found:  # Both names come from `when`, so each pair is judged on its own.
            pairs = ((g, str(g[0][candidate]), str(g[0][word])) for g in self._groups(known))
            return [g for g, name, written in pairs if Names([name]).nearest(written)], False
        at, written = list(hint.columns).index(candidate), str(found[word])
        names, values = self._candidates(known, at)
        near = names.nearest(written) if values else []
        if not near:
            return [], False
        ambiguous = any(is_misspelling(other, written) for other in near[1:])
        return self._groups((*known, (at, values[near[0]])))[-1:], ambiguous

    def _rows(self, known: _Known) -> Rows:
        relation = self.hint.relation
        return self._subject.model_for(relation).matching(relation, dict(known))

    def _groups_for(self, known: _Known) -> list[list[Values]]:
        return grouped(self._rows(known), self.hint.columns, self.hint.each)

    def _candidates_for(self, known: _Known, column: int) -> tuple[Names, dict[str, Value]]:
        values = {str(row[column]): row[column] for row in self._rows(known)}
        return Names(values), values
