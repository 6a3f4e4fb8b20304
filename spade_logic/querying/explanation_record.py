"""An explanation as plain data. Steps refer to each other by number, so it stays flat."""

from collections.abc import Iterable
from typing import Any

from spade_logic.checking.templates import shown
from spade_logic.datalog.language.lowering import helper_role
from spade_logic.datalog.language.syntax import Atom, Bindings, Clause, Condition, evaluate, show
from spade_logic.datalog.language.values import Value
from spade_logic.datalog.proofs.search import Fact
from spade_logic.querying.explanation import Explanation, Reason
from spade_logic.querying.goals import ANSWER

Record = dict[str, Any]


def explanation_record(explanation: Explanation) -> Record:
    facts = list(dict.fromkeys(claim.fact for claim in explanation.claims))
    numbers = {fact: number for number, fact in enumerate(facts)}
    for fact in facts:
        way = explanation.prover.step(fact)
        for premise in way.premises if way else ():
            if premise not in numbers:
                numbers[premise] = len(facts)
                facts.append(premise)
    proofs: list[Record] = [
        {"rule": finding.rule, "message": finding.message, "step": numbers[fact]}
        if finding
        else {
            "answer": dict(
                zip(explanation.relations[ANSWER].columns, _row(explanation, fact.row), strict=True)
            ),
            "step": numbers[fact],
        }
        for fact, finding in explanation.claims
    ]
    return {
        "version": 1,
        "path": explanation.subject.path,
        "total": explanation.total,
        "proofs": proofs,
        "steps": [_step(explanation, fact, numbers) for fact in facts],
        "why_not": [_reason(explanation, reason) for reason in explanation.reasons],
    }


def _step(explanation: Explanation, fact: Fact, numbers: dict[Fact, int]) -> Record:
    step = {"step": numbers[fact], "relation": fact.relation, "row": _row(explanation, fact.row)}
    way = explanation.prover.step(fact)
    if way is None:
        return {**step, "place": explanation.origin(fact)._asdict()}
    solutions = [
        {
            "bindings": _named(_masked(explanation, bindings)),
            "premises": [
                {"step": numbers[used]}
                if used
                else _leaf(condition, _masked(explanation, bindings))
                for condition, used in zip(way.clause.body, facts, strict=True)
            ],
        }
        for bindings, facts in way.solutions
    ]
    return {**step, "clause": _clause(way.clause), "solutions": solutions}


def _leaf(condition: Condition, bindings: Bindings) -> Record:
    if isinstance(condition, Atom) and helper_role(condition.relation) != "split":
        return {
            "absent": condition.relation,
            "row": [evaluate(t, bindings) for t in condition.terms],
        }
    return {"test": show(condition, bindings)}


def _reason(explanation: Explanation, reason: Reason) -> Record:
    clause, condition, attempts, rows, _ = reason.obstacle
    return {
        "clause": _clause(clause),
        "fails": show(condition) if condition else None,
        "bindings": [_named(_masked(explanation, bindings)) for bindings in attempts],
        "rows": [_row(explanation, row) for row in rows],
        "causes": [_reason(explanation, cause) for cause in reason.causes],
    }


def _clause(clause: Clause) -> Record:
    return {"path": clause.place.path, "line": clause.place.line, "column": clause.place.column}


def _row(explanation: Explanation, row: Iterable[Value]) -> list[Value]:
    return [shown(explanation.subject, value) for value in row]


def _masked(explanation: Explanation, bindings: Bindings) -> Bindings:
    return dict(zip(bindings, _row(explanation, bindings.values()), strict=True))


def _named(bindings: Bindings) -> Record:
    return {variable.name: value for variable, value in bindings.items()}
