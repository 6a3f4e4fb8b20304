"""Proofs of a pipeline's findings or of a goal, or the reasons why a goal fails."""

from functools import cached_property
from typing import NamedTuple

from spade_logic.checking.findings import Finding
from spade_logic.checking.subject import Subject
from spade_logic.checking.verdict import judge
from spade_logic.datalog.engines.matching import known_columns
from spade_logic.datalog.engines.model import Model
from spade_logic.datalog.language.lowering import helper_role
from spade_logic.datalog.language.syntax import Atom, Bindings
from spade_logic.datalog.language.values import Value, in_order
from spade_logic.datalog.proofs.lookups import Lookups
from spade_logic.datalog.proofs.prover import Prover
from spade_logic.datalog.proofs.search import Fact, Search
from spade_logic.datalog.proofs.why_not import Obstacle, generalised, obstacles
from spade_logic.querying.goals import ANSWER, Question
from spade_logic.querying.notes import names_in, notes_on, sorts_named
from spade_logic.support.errors import Place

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
    """Why the condition that fails has no row in its turn."""


class Explanation:
    """`depth` is how many levels to show; None folds the bookkeeping and keeps it to a screen."""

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
            found = judge(subject).placed_hits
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

    @cached_property
    def reasons(self) -> list[Reason]:
        """Why the goal has no answer."""
        if self.question is None or self.claims:
            return []
        return self.why_not(self.question.clauses[-1].head, {})

    def why_not(self, atom: Atom, bindings: Bindings) -> list[Reason]:
        """Without a depth, only the nearest miss among a relation's clauses is followed further."""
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

        A row about one, such as a type that exists only for the rules' examples, is no near miss.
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

    def origin(self, fact: Fact) -> Place:
        """Where an input fact is written."""
        relation = self.relations[fact.relation]
        values = dict(zip(relation.columns, fact.row, strict=True))
        return self.subject.place(relation.at, values, relation.columns)
