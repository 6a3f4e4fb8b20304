"""Running the rules on one case: does its example hold, what fires, and do the engines agree?"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence, Set
from functools import cache
from typing import NamedTuple

from spade_logic.auditing.cases import Case, too_large
from spade_logic.auditing.expectations import Expectation
from spade_logic.auditing.faults import Fault
from spade_logic.auditing.scope import Scope
from spade_logic.checking.verdict import judge
from spade_logic.datalog.engines.model import Model
from spade_logic.datalog.engines.solvers import solver, solvers
from spade_logic.datalog.language.dependencies import underlying
from spade_logic.datalog.language.syntax import shown_name
from spade_logic.datalog.language.values import Row
from spade_logic.datalog.passes.arranging import arrange
from spade_logic.datalog.passes.strata import Stratum, stratify
from spade_logic.support.errors import LimitError, Place

# pyDatalog would take ten seconds or more over a stratum that reads more rows.
_MOST_ROWS_READ = 200_000


class Trial(NamedTuple):
    rules: Counter[str]
    """How many findings each rule has."""
    clauses: list[int]
    """How many rows each of the scope's written clauses derives."""
    faults: list[Fault]


class CaseRunner:
    def __init__(self, scope: Scope, expectations: Sequence[Expectation]) -> None:
        book = scope.book
        self._expectations = {each.example: each for each in expectations}
        self._heads = [clause.head.relation for clause in scope.written]
        # To count a clause's rows, a copy of the clause derives a relation of its own.
        copies = [
            clause._replace(head=clause.head._replace(relation=f"fired#{number}"))
            for number, clause in enumerate(scope.written)
        ]
        self._counters = solvers(arrange(copies, book.closures), "compiled")
        every = [*book.clauses, *book.generated]
        audited = underlying((clause.head.relation for clause in scope.clauses), every)
        self._written, self._rewritten = (
            [each for each in strata if not scope.only_own or audited.intersection(each.relations)]
            for strata in (stratify(every), book.strata)
        )
        self._compared: set[object] = set()

    def run(self, case: Case) -> Trial:
        place = case.example.place if case.example else Place(case.name)
        counting, skipped = (
            Model(self._counters, parent=case.subject.model),
            too_large(case.subject),
        )
        try:
            hits = judge(case.subject).hits
            counts = [
                0 if head in skipped else len(counting.rows(f"fired#{number}"))
                for number, head in enumerate(self._heads)
            ]
            differing = ", ".join(self._disagreements(case))
        except LimitError as error:
            return Trial(Counter(), [0] * len(self._heads), [Fault("limit", error.reason, place)])
        faults = [*self._expectations[case.example].failures(case.subject)] if case.example else []
        if differing:
            faults.append(Fault("engines", f"the engines disagree on {differing}", place))
        return Trial(Counter(hit.rule.name for hit in hits), counts, faults)

    def _disagreements(self, case: Case) -> Iterator[str]:
        """The relations for which pyDatalog derives other rows than the compiled engine.

        Each stratum is compared once for each set of inputs. On examples, pyDatalog gets the
        clauses as written, which also tests the rewrites. Other cases may be too large for that.
        """
        compiled, skipped = case.subject.model, too_large(case.subject)
        rows = cache(lambda name: frozenset(compiled.rows(name)))
        for whole in self._written if case.example else self._rewritten:
            if any(name in whole.relations or name in whole.reads for name in skipped):
                continue
            stratum = _without_idle_clauses(whole, rows)
            inputs = [(name, rows(name)) for name in sorted(stratum.reads)]
            trial = (*inputs, *((name, rows(name)) for name in stratum.relations))
            if trial in self._compared or sum(len(read) for _, read in inputs) > _MOST_ROWS_READ:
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
