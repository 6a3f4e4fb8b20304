"""Running the rules on one case: does its example hold, what fires, and do the engines agree?"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from spade_logic.auditing.cases import Case
from spade_logic.auditing.expectations import Expectation
from spade_logic.auditing.faults import Fault
from spade_logic.auditing.scope import Scope
from spade_logic.auditing.second_engine import SecondEngine
from spade_logic.checking.verdict import judge
from spade_logic.datalog.engines.model import Model
from spade_logic.datalog.engines.solvers import solvers
from spade_logic.datalog.passes.arranging import arrange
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
            for number, clause in enumerate(scope.written)
        ]
        self._counters = solvers(arrange(apart, scope.book.closures), "compiled")
        self._second_engine = SecondEngine(scope)

    def run(self, case: Case) -> Trial:
        place = case.example.place if case.example else Place(case.name)
        try:
            hits = judge(case.subject).hits
            counts = self._clause_counts(case)
            differing = list(self._second_engine.disagreements(case))
        except LimitError as error:
            faults = [Fault("limit", error.reason, place)]
            return Trial(Counter(), [0] * len(self._scope.written), faults)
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
            for number, clause in enumerate(self._scope.written)
        ]
