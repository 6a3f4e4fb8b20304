"""Proofs of a pipeline's findings or of a goal, or the reasons why a goal fails."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

from spade_logic.checking.findings import Finding
from spade_logic.checking.subject import Subject
from spade_logic.checking.templates import shown
from spade_logic.checking.verdict import judge
from spade_logic.datalog.engines.matching import known_columns
from spade_logic.datalog.engines.model import Model
from spade_logic.datalog.language.lowering import helper_role
from spade_logic.datalog.language.syntax import Atom, Bindings, Condition, evaluate, show
from spade_logic.datalog.language.values import Value, in_order
from spade_logic.datalog.proofs.lookups import Lookups
from spade_logic.datalog.proofs.prover import Prover
from spade_logic.datalog.proofs.search import Fact, Search
from spade_logic.datalog.proofs.why_not import Obstacle, generalised, obstacles
from spade_logic.querying.goals import ANSWER, Question
from spade_logic.querying.notes import names_in, notes_on
from spade_logic.support.errors import Place

Record = dict[str, Any]
MOST_ANSWERS = 5
NO_CORPUS_PROOFS = "a proof is about one pipeline; leave out --corpus and the file column"
_WHY_NOT_DEPTH = 8
_DEEPEST_WHY_NOT = 50


class Claim(NamedTuple):
    fact: Fact
    finding: Finding | None


class Reason(NamedTuple):
    obstacle: Obstacle
    causes: list["Reason"]
    """Why the condition that fails has no row."""


class Explanation:
    """What `explain` proves: a goal's first answers or, with no question, every finding.

    `depth` is how many levels to show. None hides bookkeeping steps, and fits a proof to a screen.
    """

    def __init__(self, subject: Subject, question: Question | None, depth: int | None) -> None:
        book = subject.project.book
        self.subject = subject
        self.question = question
        self.depth = depth
        self.relations = question.relations if question else book.relations
        model = Model(question.solvers("compiled") if question else {}, parent=subject.model)
        clauses = [*book.clauses, *book.generated, *(question.clauses if question else ())]
        closures = question.closures if question else book.closures
        self.search = Search(clauses, Lookups(model, closures))
        self.prover = Prover(self.search)
        self.notes: list[str] = []
        if question is None:
            self.claims = [
                Claim(Fact(hit.form.relation, tuple(hit.rows[0].values())), finding)
                for finding, hit in judge(subject).placed_hits
            ]
            self.total = len(self.claims)
        else:
            question.require_goal()
            rows = in_order(model.rows(ANSWER))
            self.claims = [Claim(Fact(ANSWER, row), None) for row in rows[:MOST_ANSWERS]]
            self.total = len(rows)
            seen = names_in(subject, question)
            self.notes = notes_on(question, seen, [subject.project], empty=not rows)

    @cached_property
    def reasons(self) -> list[Reason]:
        """Why the goal has no answer."""
        if self.question is None or self.claims:
            return []
        return self.why_not(self.question.clauses[-1].head, {})

    def why_not(self, atom: Atom, bindings: Bindings) -> list[Reason]:
        """Why an atom has no row. With no depth, only the clause that came closest is followed."""
        asked: set[object] = set()
        closures = self.search.lookups.closures

        def reasons(atom: Atom, bindings: Bindings, levels: int) -> list[Reason]:
            known = known_columns(atom, bindings)
            question = (atom.relation, *known.items())
            opaque = atom.relation in closures or helper_role(atom.relation) == "split"
            if not levels or question in asked or opaque:
                return []
            asked.add(question)
            found: list[Reason] = []
            for obstacle in obstacles(self.search, atom.relation, known, self._absent_types):
                failing, causes = obstacle.condition, []
                if isinstance(failing, Atom) and not failing.negated:
                    obstacle = generalised(self.search, obstacle, failing)
                    if self.depth is not None or not found:
                        causes = reasons(failing, obstacle.attempts[0], levels - 1)
                found.append(Reason(obstacle, causes))
            return found

        depth = _WHY_NOT_DEPTH if self.depth is None else self.depth or _DEEPEST_WHY_NOT
        return reasons(atom, bindings, 1 + min(depth, _DEEPEST_WHY_NOT))

    @cached_property
    def _absent_types(self) -> set[Value]:
        """The block types and editions that facts are about, but that the project does not have.

        A row about such a type, as one that only the rules' examples use, is not worth showing.
        """
        project = self.subject.project
        tables = (
            self.search.lookups.rows(name, {})
            for name, relation in self.relations.items()
            if relation.role == "open" and [*relation.columns][:1] in (["Edition"], ["Type"])
        )
        types = {row[0]: str(row[0]).partition("@")[0] for rows in tables for row in rows}
        installed = project.catalog.names if project.has_blocks else ()
        return {each for each, name in types.items() if "." in name and name not in installed}

    def answer(self, fact: Fact) -> dict[str, Value]:
        """The goal's variables with their values in one answer."""
        pairs = zip(self.relations[ANSWER].columns, fact.row, strict=True)
        return {name: shown(self.subject, value) for name, value in pairs}

    def origin(self, fact: Fact) -> Place:
        """Where an input fact is written."""
        relation = self.relations[fact.relation]
        values = dict(zip(relation.columns, fact.row, strict=True))
        return self.subject.place(relation.at, values, relation.columns)


def explanation_record(explanation: Explanation) -> Record:
    """The explanation as plain data. Steps refer to each other by number, so it stays flat."""
    facts = list(dict.fromkeys(claim.fact for claim in explanation.claims))
    numbers = {fact: number for number, fact in enumerate(facts)}

    def masked(row: Iterable[Value]) -> list[Value]:
        return [shown(explanation.subject, value) for value in row]

    def named(bindings: Bindings) -> Record:
        return {each.name: shown(explanation.subject, it) for each, it in bindings.items()}

    def premise(condition: Condition, used: Fact | None, bindings: Bindings) -> Record:
        if used:
            if used not in numbers:
                numbers[used] = len(facts)
                facts.append(used)
            return {"step": numbers[used]}
        bindings = dict(zip(bindings, masked(bindings.values()), strict=True))
        if isinstance(condition, Atom) and helper_role(condition.relation) != "split":
            row = [evaluate(term, bindings) for term in condition.terms]
            return {"absent": condition.relation, "row": row}
        return {"test": show(condition, bindings)}

    def step(fact: Fact) -> Record:
        record = {"step": numbers[fact], "relation": fact.relation, "row": masked(fact.row)}
        way = explanation.prover.step(fact)
        if way is None:
            return {**record, "place": explanation.origin(fact)._asdict()}
        solutions = []
        for bindings, used in way.solutions:
            pairs = zip(way.clause.body, used, strict=True)
            premises = [premise(*pair, bindings) for pair in pairs]
            solutions.append({"bindings": named(bindings), "premises": premises})
        return {**record, "clause": way.clause.place.start(), "solutions": solutions}

    def why_not(reason: Reason) -> Record:
        clause, condition, attempts, rows, _ = reason.obstacle
        return {
            "clause": clause.place.start(),
            "fails": show(condition) if condition else None,
            "bindings": [*map(named, attempts)],
            "rows": [*map(masked, rows)],
            "causes": [*map(why_not, reason.causes)],
        }

    proofs = [
        {"rule": finding.rule, "message": finding.message, "step": numbers[fact]}
        if finding
        else {"answer": explanation.answer(fact), "step": numbers[fact]}
        for fact, finding in explanation.claims
    ]
    return {
        "version": 1,
        "path": explanation.subject.path,
        "total": explanation.total,
        "proofs": proofs,
        "steps": [step(fact) for fact in facts],  # Each step appends its premises to `facts`.
        "why_not": [*map(why_not, explanation.reasons)],
    }
