"""Running the rules on one case: does its example hold, what fires, and do the engines agree?"""

from collections import Counter
from typing import NamedTuple

from spade_logic.auditing.cases import Case
from spade_logic.auditing.faults import Fault
from spade_logic.checking.verdict import Verdict
from spade_logic.datalog.engines.model import Model
from spade_logic.datalog.engines.solvers import arrange, solvers
from spade_logic.rulebook.book import Rulebook
from spade_logic.support.errors import LimitError, Place


class Trial(NamedTuple):
    rules: Counter[str]
    """The findings of each rule."""
    clauses: list[int]
    """The rows that each clause derives."""
    faults: list[Fault]


class Bench:
    def __init__(self, book: Rulebook) -> None:
        self._book = book
        apart = [
            clause._replace(head=clause.head._replace(relation=f"fired#{number}"))
            for number, clause in enumerate(book.clauses)
        ]
        self._counters = solvers(arrange(apart, book.closures), "compiled")
        self._static, self._dynamic = book.solvers("pydatalog")
        self._types: dict[int, Model] = {}

    def run(self, case: Case) -> Trial:
        place = case.example.place if case.example else Place(case.name)
        try:
            hits = Verdict(case.name).evaluate(case.subject).hits
            fired = Counter(hit.rule.name for hit in hits)
            counts = self._clause_counts(case)
            differing = self._disagreements(case)
        except LimitError as error:
            return Trial(
                Counter(), [0] * len(self._book.clauses), [Fault("limit", error.reason, place)]
            )
        faults = []
        example = case.example
        if example and example.fails != (example.rule in fired):
            outcome = "finds nothing in its failing" if example.fails else "fires on its passing"
            faults.append(
                Fault("example", f"{example.rule} {outcome} example: {example.title}", place)
            )
        if differing:
            faults.append(
                Fault("engines", f"the engines disagree on {', '.join(differing)}", place)
            )
        return Trial(fired, counts, faults)

    def _clause_counts(self, case: Case) -> list[int]:
        model = Model(self._counters, parent=case.subject.model)
        return [
            len(model.rows(f"fired#{number}")) if case.affordable(clause.head.relation) else 0
            for number, clause in enumerate(self._book.clauses)
        ]

    def _disagreements(self, case: Case) -> list[str]:
        compiled = case.subject.model
        assert compiled.parent is not None
        names = list(self._dynamic)
        if id(compiled.parent) not in self._types:
            self._types[id(compiled.parent)] = Model(self._static, compiled.parent.read)
            names += self._static
        other = Model(self._dynamic, compiled.read, self._types[id(compiled.parent)])
        return [
            name
            for name in filter(case.affordable, names)
            if set(compiled.rows(name)) != set(other.rows(name))
        ]
