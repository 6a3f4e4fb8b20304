"""An audit's results: a record for `--format json`, and the same as text."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence

from spade_logic.auditing.cases import Case, over_cases
from spade_logic.auditing.expectations import expectations, update_goldens
from spade_logic.auditing.faults import Fault, Record, static_faults
from spade_logic.auditing.proving import theorem_lines
from spade_logic.auditing.scope import Scope, figures, strata_by_level
from spade_logic.auditing.trials import CaseRunner
from spade_logic.datalog.language.syntax import show
from spade_logic.support.resources import shown_path
from spade_logic.support.text import counted

_WHAT_MUTANTS_MEASURE = (
    "This measures whether an example notices a dropped clause or condition, a flipped negation,",
    "or a changed comparison or constant. No mutant adds a condition, swaps a relation or a",
    "variable, or changes a header or a file of facts. Nor does it show that the rules are right.",
)


class Audit:
    """`cases` are the scope's examples, and any other inputs. `update` rewrites golden files."""

    def __init__(self, scope: Scope, cases: Sequence[Case], update: bool = False) -> None:
        self._scope = scope
        self._cases = cases
        self._updated = update_goldens(cases, scope.writable) if update else []
        self.expectations, self._unmatched = expectations(cases, scope.paths)

    def record(self) -> Record:
        scope, cases = self._scope, self._cases
        trials = over_cases(CaseRunner(scope, self.expectations).run, cases)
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
        return {
            "version": 1,
            "passed": not static and not faults and all(clause["fired"] for clause in clauses),
            "files": scope.paths,
            "updated": self._updated,
            "figures": figures(scope),
            "static": _listed(static),
            "strata": strata_by_level(scope),
            "examples": {
                "count": len(self.expectations),
                "without_report": sum(each.lacks_report for each in self.expectations),
                "failures": _listed([fault for fault in faults if fault.kind != "engines"]),
            },
            "coverage": {
                "inputs": len(cases),
                "rules": {rule.name: fired[rule.name] for rule in scope.rules},
                "clauses": clauses,
            },
            "engines": {"disagreements": _listed([f for f in faults if f.kind == "engines"])},
        }


def _listed(faults: Sequence[Fault]) -> list[Record]:
    return [
        {"kind": each.kind, "message": each.message, "details": each.details, **each.place.start()}
        for each in faults
    ]


def audit_lines(record: Record) -> Iterator[str]:
    examples, coverage, sizes = record["examples"], record["coverage"], record["figures"]
    audited = f"{counted(sizes['rules'], 'rule')} and {counted(sizes['clauses'], 'clause')}"
    files = record["files"]
    where = shown_path(files[0]) if len(files) == 1 else counted(len(files), "file")
    yield f"Audit {'passed' if record['passed'] else 'failed'}: {audited} in {where}."
    yield from (f"Updated {shown_path(path)}" for path in record["updated"])
    yield f"Static faults: {len(record['static']) or 'none'}"
    yield from _placed(record["static"])
    stale = sum(each["kind"] == "stale-entry" for each in examples["failures"])
    tally = f"Examples: {examples['count']} run, {len(examples['failures']) - stale} failed"
    yield f"{tally}; golden entries without an example: {stale}" if stale else tally
    yield from _placed(examples["failures"])
    if bare := examples["without_report"]:
        yield f"  Only whether the rule fires is tested in {bare}; --update records what it says"
    yield from theorem_lines(record["theorems"])
    if "mutation" in record:
        yield from _mutation_lines(record["mutation"])
    disagreements = record["engines"]["disagreements"]
    yield f"Engines: {'disagree' if disagreements else 'agree on every input'}"
    yield from _placed(disagreements)
    yield from _coverage_lines(coverage)
    if record["passed"] and "mutation" not in record:  # Or it pushes failures off the screen.
        fired = " ".join(f"{rule}={count}" for rule, count in coverage["rules"].items())
        yield from (f"  {line}" for line in textwrap.wrap(fired, 98, break_on_hyphens=False))
    if data := sizes["data_facts_by_file"]:
        facts = f"{counted(sum(data.values()), 'fact')} in {counted(len(data), 'file')}"
        yield f"Data: {facts} that hold only facts; neither covered nor mutated"


def _coverage_lines(coverage: Record) -> Iterator[str]:
    idle = [clause for clause in coverage["clauses"] if not clause["fired"]]
    total = len(coverage["clauses"])
    share = f"{total - len(idle)} of {counted(total, 'clause')}"
    yield f"Coverage: {share} fired on {counted(coverage['inputs'], 'input')}"
    yield from _placed([{**clause, "message": f"{clause['head']} never fired"} for clause in idle])
    yield from (f"  rule {rule} never fired" for rule, n in coverage["rules"].items() if not n)


def _mutation_lines(score: Record) -> Iterator[str]:
    valid = score["caught"] + len(score["survivors"])
    yield (
        f"Mutants: {score['caught']} of {valid} caught ({score['percent']:.1f}%, "
        f"{score['threshold']:g}% needed), {score['runaway']} of them at a limit; "
        f"{score['invalid']} more are not valid Datalog"
    )
    yield from (f"  {line}" for line in _WHAT_MUTANTS_MEASURE)
    for each in score["survivors"]:
        yield from _placed([{**each, "message": f"survived: {each['message']}, in {each['head']}"}])


def _placed(entries: Sequence[Record]) -> Iterator[str]:
    for each in entries:
        yield f"  {shown_path(each['path'])}:{each['line']}:{each['column']}: {each['message']}"
        yield from (f"    {line}" for line in each.get("details", ()))
