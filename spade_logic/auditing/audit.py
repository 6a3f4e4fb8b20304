"""An audit's results, as plain data."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from spade_logic.auditing.cases import Case
from spade_logic.auditing.comparison import Difference
from spade_logic.auditing.faults import Fault, static_faults, strata_by_level
from spade_logic.auditing.mutation import Score
from spade_logic.auditing.trials import Bench
from spade_logic.checking.project import Project
from spade_logic.datalog.language.syntax import Clause, show
from spade_logic.datalog.passes.strata import beneath, stratify
from spade_logic.support.errors import Place
from spade_logic.support.resources import BUILT_IN_RULES
from spade_logic.support.workers import spread, with_progress

Record = dict[str, Any]
_CASES_WORTH_A_WORKER = 16


def clauses_under_test(project: Project) -> list[Clause]:
    """Those beneath the selected rules or, with no selection, the user's own if there are any."""
    book = project.book
    if project.options.select or project.options.ignore:
        reported = [form.relation for rule in project.rules for form in rule.forms]
        needed = beneath(reported, stratify(book.clauses))
        return [clause for clause in book.clauses if clause.head.relation in needed]
    own = [clause for clause in book.clauses if not clause.place.path.startswith(BUILT_IN_RULES)]
    return own or book.clauses


def audit(project: Project, cases: Sequence[Case]) -> Record:
    book = project.book
    run = spread(Bench(book).run, cases, _CASES_WORTH_A_WORKER)
    trials = list(with_progress(run, len(cases), "input"))
    faults = [fault for trial in trials for fault in trial.faults]
    fired = sum((trial.rules for trial in trials), Counter[str]())
    clauses = [
        {"head": show(clause.head), "fired": sum(t.clauses[n] for t in trials), **_at(clause.place)}
        for n, clause in enumerate(book.clauses)
    ]
    static = list(static_faults(book))
    return {
        "version": 1,
        "passed": not static and not faults and all(clause["fired"] for clause in clauses),
        "static": _listed(static),
        "strata": strata_by_level(book),
        "examples": {
            "count": sum(case.example is not None for case in cases),
            "failures": _listed([fault for fault in faults if fault.kind != "engines"]),
        },
        "coverage": {
            "inputs": len(cases),
            "rules": {rule.name: fired[rule.name] for rule in project.rules},
            "clauses": clauses,
        },
        "engines": {"disagreements": _listed([f for f in faults if f.kind == "engines"])},
    }


def mutation_record(score: Score, threshold: float) -> Record:
    return {
        "passed": score.percent >= threshold,
        "caught": score.caught,
        "runaway": score.runaway,
        "invalid": score.invalid,
        "percent": round(score.percent, 2),
        "threshold": threshold,
        "survivors": [
            {"kind": each.kind, "message": each.description, **_at(each.place)}
            for each in score.survivors
        ],
    }


def comparison_record(differences: Sequence[Difference], inputs: int) -> Record:
    listed = [each._asdict() for each in differences]
    return {"version": 1, "passed": not differences, "inputs": inputs, "differences": listed}


def _at(place: Place) -> Record:
    return {"path": place.path, "line": place.line, "column": place.column}


def _listed(faults: Sequence[Fault]) -> list[Record]:
    return [{"kind": each.kind, "message": each.message, **_at(each.place)} for each in faults]
