"""Proofs of a pipeline's findings or of a goal, or the reasons why a goal fails."""

from typing import NamedTuple

from spade_logic.checking.findings import Finding
from spade_logic.checking.subject import PipelineSubject
from spade_logic.checking.verdict import Verdict
from spade_logic.datalog.engines.matching import known_columns
from spade_logic.datalog.engines.model import Model
from spade_logic.datalog.language.syntax import Atom
from spade_logic.datalog.language.values import in_order
from spade_logic.datalog.proofs.lookups import Lookups
from spade_logic.datalog.proofs.prover import Fact, Prover
from spade_logic.datalog.proofs.why_not import Obstacle, obstacles
from spade_logic.querying.goals import ANSWER, Question
from spade_logic.querying.notes import names_in, notes_on, sorts_named
from spade_logic.support.errors import Place

MOST_ANSWERS = 5
WHY_NOT_DEPTH = 2
NO_CORPUS_PROOFS = "a proof is about one pipeline; leave out --corpus and the file column"


class Claim(NamedTuple):
    fact: Fact
    finding: Finding | None


class Reason(NamedTuple):
    obstacle: Obstacle
    causes: list["Reason"]
    """Why the condition that fails has no row in its turn."""


class Explanation:
    """`depth` is how many levels to show; None folds the bookkeeping and keeps it to a screen."""

    def __init__(
        self, subject: PipelineSubject, question: Question | None, depth: int | None
    ) -> None:
        book = subject.project.book
        self.subject = subject
        self.question = question
        self.depth = depth
        self.relations = question.relations if question else book.relations
        model = Model(question.solvers("compiled") if question else {}, parent=subject.model)
        clauses = [*book.clauses, *book.generated, *(question.clauses if question else ())]
        self.prover = Prover(
            clauses, Lookups(model, question.closures if question else book.closures)
        )
        self.reasons: list[Reason] = []
        self.notes: list[str] = []
        if question is None:
            found = Verdict(subject.path).evaluate(subject).placed_hits
            self.claims = [
                Claim(Fact(hit.form.relation, tuple(hit.rows[0].values())), finding)
                for finding, hit in found
            ]
            self.total = len(self.claims)
        else:
            question.require_goal()
            rows = in_order(model.rows(ANSWER))
            self.claims = [Claim(Fact(ANSWER, row), None) for row in rows[:MOST_ANSWERS]]
            self.total = len(rows)
            seen = names_in(subject, sorts_named(question))
            self.notes = notes_on(question, seen, [subject.project], empty=not rows)
            self._asked: set[object] = set()
            if not rows:
                levels = min(depth or WHY_NOT_DEPTH, 50)
                self.reasons = [self._reason(o, levels) for o in obstacles(self.prover, ANSWER, {})]
        for claim in self.claims:
            self.prover.prove(claim.fact)

    def _reason(self, obstacle: Obstacle, levels: int) -> Reason:
        condition = obstacle.condition
        if not levels or not isinstance(condition, Atom) or condition.negated:
            return Reason(obstacle, [])
        known = known_columns(condition, obstacle.attempts[0])
        asked = (condition.relation, *known.items())
        deeper = [] if asked in self._asked else obstacles(self.prover, condition.relation, known)
        self._asked.add(asked)
        return Reason(obstacle, [self._reason(each, levels - 1) for each in deeper])

    def origin(self, fact: Fact) -> Place:
        """Where an input fact is written."""
        relation = self.relations[fact.relation]
        values = dict(zip(relation.columns, fact.row, strict=True))
        return self.subject.place(relation.at, values, relation.columns)
