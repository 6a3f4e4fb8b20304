"""An audit's results, for people."""

import textwrap
from collections.abc import Iterator, Sequence

from spade_logic.auditing.audit import Record
from spade_logic.auditing.proving import theorem_lines
from spade_logic.support.resources import shown_path
from spade_logic.support.text import counted

_WHAT_MUTANTS_MEASURE = (
    "This measures whether an example notices a dropped clause or condition, a flipped negation,",
    "or a changed comparison or constant. No mutant adds a condition, swaps a relation or a",
    "variable, or changes a header or a file of facts. Nor does it show that the rules are right.",
)


def audit_lines(record: Record) -> Iterator[str]:
    examples, coverage, figures = record["examples"], record["coverage"], record["figures"]
    sizes = f"{counted(figures['rules'], 'rule')} and {counted(figures['clauses'], 'clause')}"
    files = record["files"]
    where = shown_path(files[0]) if len(files) == 1 else counted(len(files), "file")
    yield f"Audit {'passed' if record['passed'] else 'failed'}: {sizes} in {where}."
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
    if record["passed"] and "mutation" not in record:  # Or it would push failures off the screen.
        fired = " ".join(f"{rule}={count}" for rule, count in coverage["rules"].items())
        yield from (f"  {line}" for line in textwrap.wrap(fired, 98, break_on_hyphens=False))
    if data := figures["data_facts_by_file"]:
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
