"""An audit's results, as plain data."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from spade_logic.auditing.cases import Case
from spade_logic.auditing.expectations import expectations, update_goldens
from spade_logic.auditing.faults import Fault, static_faults, strata_by_level
from spade_logic.auditing.mutation import Score, mutate
from spade_logic.auditing.scope import Scope, figures
from spade_logic.auditing.trials import Bench
from spade_logic.datalog.language.syntax import show, shown_name
from spade_logic.support.workers import spread, with_progress

Record = dict[str, Any]
_CASES_WORTH_A_WORKER = 16


class Audit:
    """`cases` are the scope's examples, and any other inputs. `update` rewrites golden files."""

    def __init__(self, scope: Scope, cases: Sequence[Case], update: bool = False) -> None:
        self._scope = scope
        self._cases = cases
        self._updated = update_goldens(cases, scope.writable) if update else []
        self._expectations, self._unmatched = expectations(cases, scope.paths)

    def record(self) -> Record:
        scope, cases = self._scope, self._cases
        run = spread(Bench(scope, self._expectations).run, cases, _CASES_WORTH_A_WORKER)
        trials = list(with_progress(run, len(cases), "input"))
        faults = [*(fault for trial in trials for fault in trial.faults), *self._unmatched]
        fired = sum((trial.rules for trial in trials), Counter[str]())
        clauses = [
            {
                "head": show(clause.head),
                "fired": sum(trial.clauses[number] for trial in trials),
                **clause.place.start(),
            }
            for number, clause in enumerate(scope.written)
        ]
        static = [fault for fault in static_faults(scope.book) if scope.holds(fault.place)]
        defined = {clause.head.relation for clause in scope.written}
        strata = [
            [name for name in names if name in defined] for names in strata_by_level(scope.book)
        ]
        return {
            "version": 1,
            "passed": not static and not faults and all(clause["fired"] for clause in clauses),
            "files": scope.paths,
            "updated": self._updated,
            "figures": figures(scope),
            "static": _listed(static),
            "strata": list(filter(None, strata)),
            "examples": {
                "count": len(self._expectations),
                "without_report": sum(each.lacks_report for each in self._expectations),
                "failures": _listed([fault for fault in faults if fault.kind != "engines"]),
            },
            "coverage": {
                "inputs": len(cases),
                "rules": {rule.name: fired[rule.name] for rule in scope.rules},
                "clauses": clauses,
            },
            "engines": {"disagreements": _listed([f for f in faults if f.kind == "engines"])},
        }

    def mutation_score(self) -> Score:
        return mutate(self._scope.book, self._scope.clauses_to_mutate, self._expectations)


def mutation_record(score: Score, threshold: float) -> Record:
    return {
        "passed": score.percent >= threshold,
        "caught": score.caught,
        "runaway": score.runaway,
        "invalid": score.invalid,
        "percent": round(score.percent, 2),
        "threshold": threshold,
        "survivors": [
            {
                "kind": kind,
                "message": change,
                "head": shown_name(clause.head.relation),
                **place.start(),
            }
            for clause, _, kind, change, place in score.survivors
        ],
    }


def _listed(faults: Sequence[Fault]) -> list[Record]:
    return [
        {"kind": each.kind, "message": each.message, "details": each.details, **each.place.start()}
        for each in faults
    ]
