"""Which rules never fire unless another does. Hiding plays no part."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from spade_logic.auditing.cases import Case
from spade_logic.checking.project import Project
from spade_logic.checking.subject import PipelineSubject, Subject
from spade_logic.datalog.language.syntax import ANY, Atom, Clause
from spade_logic.rulebook.definitions import Rule
from spade_logic.searching.bounds import Effort
from spade_logic.searching.drafts import loaded
from spade_logic.searching.programs import Goal
from spade_logic.searching.timing import search_within
from spade_logic.support.errors import LimitError, UndecidedError

Record = dict[str, Any]


def implications_record(
    rules: Iterable[Rule], project: Project, cases: Sequence[Case], effort: Effort
) -> Record:
    """An input on which one rule fires without another spares a search for that pair."""
    pipelines = (case.subject for case in cases if isinstance(case.subject, PipelineSubject))
    seen = list(map(_fired, pipelines))
    record: Record = {"implied": {}, "never": [], "undecided": {}}
    for rule in (each for each in rules if "collection" not in each.groups):
        searches = _Searches(project, rule, effort._replace(label=rule.name), seen)
        try:
            if searches.companions() == set():
                continue
            if not searches.fires_without(()):
                record["never"].append(rule.name)
            elif always := searches.constant_companions():
                record["implied"][rule.name] = always
        except UndecidedError as error:
            record["undecided"][rule.name] = error.reason
    return record


def _fired(subject: Subject) -> set[str]:
    rules = subject.project.book.rules.values()
    try:
        return {r.name for r in rules if any(subject.model.rows(f.relation) for f in r.forms)}
    except LimitError:
        return set()


class _Searches:
    """Each witness is added to `seen`, as the rules that fire on it."""

    def __init__(self, project: Project, rule: Rule, effort: Effort, seen: list[set[str]]) -> None:
        self._project, self._rule, self._effort, self._seen = project, rule, effort, seen

    def companions(self) -> set[str] | None:
        """The other rules that have fired wherever this one has; None if it has not."""
        own = [each for each in self._seen if self._rule.name in each]
        return set.intersection(*own) - {self._rule.name} if own else None

    def constant_companions(self) -> list[str]:
        return [
            other
            for other in sorted(self.companions() or ())
            if other in (self.companions() or ()) and not self.fires_without([other])
        ]

    def fires_without(self, others: Sequence[str]) -> bool:
        rule, place = self._rule, self._rule.place

        def atoms(each: Rule) -> list[Atom]:
            return [Atom(form.relation, (ANY,) * len(form.columns), place) for form in each.forms]

        def confirms(subject: PipelineSubject) -> bool:
            return rule.name in (fired := _fired(subject)) and fired.isdisjoint(others)

        fires, spoilt, head = (Atom(name, (), place) for name in ("fires#", "spoilt#", "alone#"))
        spoiling = (a for name in others for a in atoms(self._project.book.rules[name]))
        clauses = [
            *(Clause(fires, (atom,), place) for atom in atoms(rule)),
            *(Clause(spoilt, (atom,), place) for atom in spoiling),
            Clause(head, (fires, spoilt._replace(negated=True)), place),
        ]
        text = search_within(self._project, Goal(head, clauses, {}, confirms), self._effort, True)
        if text:
            self._seen.append(_fired(loaded(self._project, text)))
        return bool(text)


def implication_lines(record: Record) -> Iterator[str]:
    yield f"Rules that never fire unless another does: {len(record['implied']) or 'none'}"
    for rule, others in record["implied"].items():
        yield f"  {rule} never fires without {' and '.join(others)}"
    yield from (f"  {rule} never fires within the bounds" for rule in record["never"])
    yield from (f"  {rule} is undecided: {why}" for rule, why in record["undecided"].items())
