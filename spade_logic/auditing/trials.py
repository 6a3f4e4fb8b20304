"""Running the rules on one case: does its example hold, what fires, and do the engines agree?"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from spade_logic.auditing.cases import Case
from spade_logic.auditing.expectations import Expectation
from spade_logic.auditing.faults import Fault
from spade_logic.auditing.scope import Scope
from spade_logic.checking.verdict import Verdict
from spade_logic.datalog.engines.model import Model
from spade_logic.datalog.engines.solvers import arrange, solvers
from spade_logic.support.errors import LimitError, Place


class Trial(NamedTuple):
    rules: Counter[str]
    """The findings of each rule."""
    clauses: list[int]
    """The rows that each clause derives."""
    faults: list[Fault]


class Bench:
    def __init__(self, scope: Scope, expectations: Sequence[Expectation]) -> None:
        self._scope = scope
        self._expectations = {each.example: each for each in expectations}
        apart = [
            clause._replace(head=clause.head._replace(relation=f"fired#{number}"))
            for number, clause in enumerate(scope.clauses)
        ]
        self._counters = solvers(arrange(apart, scope.book.closures), "compiled")
        self._static, self._dynamic = scope.book.solvers("pydatalog")
        self._types: dict[int, Model] = {}

    def run(self, case: Case) -> Trial:
        place = case.example.place if case.example else Place(case.name)
        try:
            hits = Verdict(case.name).evaluate(case.subject).hits
            counts = self._clause_counts(case)
            differing = self._disagreements(case)
        except LimitError as error:
            faults = [Fault("limit", error.reason, place)]
            return Trial(Counter(), [0] * len(self._scope.clauses), faults)
        faults = list(
            self._expectations[case.example].failures(case.subject) if case.example else ()
        )
        if differing:
            message = f"the engines disagree on {', '.join(differing)}"
            faults.append(Fault("engines", message, place))
        return Trial(Counter(hit.rule.name for hit in hits), counts, faults)

    def _clause_counts(self, case: Case) -> list[int]:
        model = Model(self._counters, parent=case.subject.model)
        return [
            len(model.rows(f"fired#{number}")) if case.affordable(clause.head.relation) else 0
            for number, clause in enumerate(self._scope.clauses)
        ]

    def _disagreements(self, case: Case) -> list[str]:
        compiled = case.subject.model
        assert compiled.parent is not None
        names = list(self._dynamic)
        if id(compiled.parent) not in self._types:
            self._types[id(compiled.parent)] = Model(self._static, compiled.parent.read)
            names += self._static
        if self._scope.only_own:
            names = [name for name in names if name in self._scope.relations]
        other = Model(self._dynamic, compiled.read, self._types[id(compiled.parent)])
        return [
            name
            for name in filter(case.affordable, names)
            if set(compiled.rows(name)) != set(other.rows(name))
        ]
