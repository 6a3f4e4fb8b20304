"""Running the rules on one case: does its example hold, what fires, and do the engines agree?"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence, Set
from functools import cache
from typing import NamedTuple

from spade_logic.auditing.cases import Case
from spade_logic.auditing.expectations import Expectation
from spade_logic.auditing.faults import Fault
from spade_logic.auditing.scope import Scope
from spade_logic.checking.verdict import judge
from spade_logic.datalog.engines.model import Model
from spade_logic.datalog.engines.solvers import solver, solvers
from spade_logic.datalog.language.syntax import shown_name
from spade_logic.datalog.language.values import Row
from spade_logic.datalog.passes.arranging import arrange
from spade_logic.datalog.passes.strata import Stratum, stratify
from spade_logic.support.errors import LimitError, Place

# pyDatalog would take ten seconds or more over each such stratum.
MOST_ROWS_READ = 200_000


class SecondEngine:
    """Compares the compiled engine's rows with pyDatalog's, once for each stratum and its inputs.

    On examples, pyDatalog gets the clauses as written, which also tests the engine's rewrites.
    Other inputs may be too large for that.
    """

    def __init__(self, scope: Scope) -> None:
        def audited(stratum: Stratum) -> bool:
            return not scope.only_own or not scope.relations.isdisjoint(stratum.relations)

        book = scope.book
        self._written = list(filter(audited, stratify([*book.clauses, *book.generated])))
        self._rewritten = list(filter(audited, book.strata))
        self._compared: set[object] = set()

    def disagreements(self, case: Case) -> Iterator[str]:
        compiled = case.subject.model
        rows = cache(lambda name: frozenset(compiled.rows(name)))
        for whole in self._written if case.example else self._rewritten:
            if not all(map(case.affordable, (*whole.relations, *whole.reads))):
                continue
            stratum = _without_idle_clauses(whole, rows)
            inputs = [(name, rows(name)) for name in sorted(stratum.reads)]
            trial = (*inputs, *((name, rows(name)) for name in stratum.relations))
            if trial in self._compared or sum(len(read) for _, read in inputs) > MOST_ROWS_READ:
                continue
            self._compared.add(trial)
            model = Model({}, parent=compiled)
            found = solver(stratum, "pydatalog")(model) if stratum.clauses or stratum.search else {}
            for name in stratum.relations:
                if rows(name) != set(found.get(name, ())):
                    yield shown_name(name)


def _without_idle_clauses(stratum: Stratum, rows: Callable[[str], Set[Row]]) -> Stratum:
    """Leaves out the clauses that read an empty relation, as most do on a small input."""
    if stratum.recursive or stratum.search:
        return stratum
    fed = tuple(
        clause
        for clause in stratum.clauses
        if all(atom.negated or rows(atom.relation) for atom in clause.atoms)
    )
    reads = frozenset(atom.relation for clause in fed for atom in clause.atoms)
    return stratum._replace(clauses=fed, reads=reads)


class Trial(NamedTuple):
    rules: Counter[str]
    """The findings of each rule."""
    clauses: list[int]
    """The rows that each clause derives."""
    faults: list[Fault]


class Bench:
    """Runs cases. It counts a clause's rows by giving a copy of the clause a head of its own."""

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
