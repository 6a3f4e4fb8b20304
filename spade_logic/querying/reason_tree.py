"""Why a row is missing, as a tree of lines."""

from collections.abc import Iterator
from functools import partial
from typing import Protocol

from spade_logic.datalog.language.lowering import helper_role
from spade_logic.datalog.language.syntax import Atom, Bindings, Condition, Test, variables
from spade_logic.datalog.proofs.search import Fact
from spade_logic.datalog.proofs.why_not import Obstacle
from spade_logic.querying.explanation import Explanation, Reason
from spade_logic.querying.goals import ANSWER
from spade_logic.querying.proof_node import ESSENTIAL, Node
from spade_logic.querying.proof_wording import Wording

_OTHER_CLAUSES_SHOWN = 3


class Proofs(Protocol):
    """What stands in a row's way has a proof of its own."""

    def proof(self, fact: Fact, level: int = 0, lead: str = "") -> Node: ...
    def used(self, fact: Fact, level: int) -> Iterator[Node]: ...


class ReasonTree:
    def __init__(self, explanation: Explanation, proofs: Proofs) -> None:
        self._explanation = explanation
        self._search = explanation.search
        self._folding = explanation.depth is None
        self._words = Wording(explanation)
        self._proofs = proofs

    def absence(self, atom: Atom, bindings: Bindings, level: int, routine: bool) -> list[Node]:
        """Most absences are no surprise. One is explained if something nearly made the row, and a
        `routine` one only if a row stood in its way.
        """
        chain = self._explanation.why_not(atom, bindings)[:1]
        for reason in chain:
            chain += reason.causes[:1]
        obstacles = [reason.obstacle for reason in chain]
        # An aggregate's choice is only to blame if nothing else was still missing above it.
        decisive = all(len(o.met) + 1 >= len(o.clause.body) for o in obstacles)
        in_the_way = [o for o in obstacles if (o.condition.negated if o.condition else decisive)]
        started = [o for o in obstacles if o.condition and any(isinstance(c, Atom) for c in o.met)]
        for obstacle in (in_the_way or ([] if routine else started))[:1]:
            if self._is_obvious(obstacle.condition):
                return []
            nodes = self._obstacle(Reason(obstacle, []), level + 1)
            if obstacle.condition is None:
                head = self._words.condition(obstacle.clause.head, obstacle.attempts[0])
                nodes[0].text = f"for {head}, {nodes[0].text}"
            elif not in_the_way:
                held = [each for each in obstacle.met if isinstance(each, Atom)][-1]
                text = self._words.condition(held, obstacle.attempts[0])
                nodes = [Node(f"{text}  holds, but"), *nodes]
            return nodes
        return []

    def _is_obvious(self, failing: Condition | None) -> bool:
        """A look at an input or at two names needs no account."""
        if isinstance(failing, Test):
            return failing.operator in ("==", "!=")
        return failing is not None and not self._search.heights.get(failing.relation)

    def why_not(self, reasons: list[Reason], level: int = 0) -> list[Node]:
        nodes = []
        for number, reason in enumerate(reasons):
            clause = reason.obstacle.clause
            below = partial(self._obstacle, reason, level + 1)
            if clause.head.relation == ANSWER or helper_role(clause.head.relation):
                nodes += below() if number == 0 else []
            elif self._folding and number > _OTHER_CLAUSES_SHOWN:
                return [*nodes, Node(f"... and {len(reasons) - number} more clauses")]
            elif self._folding:
                first, *rest = below()
                first.text = f"{self._words.clause(clause)}: {first.text}"
                nodes += [Node(first.text)] if number else [first, *rest]
            else:
                head = self._words.condition(clause.head, {})
                nodes.append(Node(f"{self._words.clause(clause)}, {head}:", below, ESSENTIAL))
        return nodes

    def _obstacle(self, reason: Reason, level: int) -> list[Node]:
        obstacle, condition = reason.obstacle, reason.obstacle.condition
        if condition is None:
            return self._other_value(obstacle, level)
        if isinstance(condition, Atom) and helper_role(condition.relation) not in ("", "split"):
            return self.why_not(reason.causes, level) or [Node("the aggregate has no value")]
        attempts = obstacle.attempts[:1] if self._folding and level > 1 else obstacle.attempts
        details = [Node(f"with {text}") for text in map(self._words.bindings, attempts) if text]
        if isinstance(condition, Test):
            details += self._totals(obstacle, level)
            text = self._words.test(condition, attempts[0], "fails")
            return [Node(text, lambda: details, ESSENTIAL)]
        texts = (self._words.condition(condition, each) for each in obstacle.attempts)
        text, *others = dict.fromkeys(texts)
        if self._folding and level > 1:
            unseen = attempts[0].keys() - set(variables(condition))
            details = details if unseen and not (reason.causes or others or obstacle.rows) else []
            details += [Node(f"and so does {other}") for other in others]
        details += self._rows(obstacle, condition, bool(reason.causes), level)
        details += self.why_not(reason.causes, level)
        return [Node(f"{text}  fails", lambda: details, ESSENTIAL)]

    def _totals(self, obstacle: Obstacle, level: int) -> Iterator[Node]:
        """How the aggregates that a failing test rests on came by their values."""
        for atom in (each for each in obstacle.met if isinstance(each, Atom)):
            if helper_role(atom.relation) in ("total", "fold") and not atom.negated:
                for _, fact in self._search.ways(atom, obstacle.attempts[0]):
                    yield from self._proofs.used(fact, level) if fact else ()

    def _rows(self, obstacle: Obstacle, atom: Atom, has_causes: bool, level: int) -> list[Node]:
        facts = [Fact(atom.relation, row) for row in obstacle.rows]
        if helper_role(atom.relation):
            return []
        if atom.negated:
            return [self._proofs.proof(fact, level, "because of ") for fact in facts[:1]]
        if edge := self._search.lookups.closures.get(atom.relation):
            return [Node(f"no chain of {edge} leads there")]
        if has_causes and self._folding:
            facts = facts[: 2 * (level == 1)]
        return [self._closest(fact) for fact in facts]

    def _closest(self, fact: Fact) -> Node:
        is_input = fact.relation not in self._search.clauses
        place = f"  {self._words.origin(fact)}" if is_input else ""
        return Node(f"closest: {self._words.fact(fact)}{place}")

    def _other_value(self, obstacle: Obstacle, level: int) -> list[Node]:
        clause, aggregate = obstacle.clause, obstacle.clause.aggregate
        if waiting := self._search.cycle_before(clause, obstacle.attempts[0]):
            step = self._words.value(waiting[1])
            return [
                Node(f"it never runs for {step}, which is on or behind a cycle of {waiting[0]}")
            ]
        if not obstacle.rows:
            return [Node("the body holds, but text cannot be added up")]
        fact = Fact(clause.head.relation, obstacle.rows[0])
        lead = "the body holds, but the value is another: "
        if aggregate and aggregate.value and aggregate.function in ("min_", "max_"):
            asked = self._words.value(obstacle.attempts[0][aggregate.value])
            choice = self._words.choice(clause, fact.row[-1])
            winner = [self._proofs.proof(fact, level)]
            return [Node(f"{asked} would do, but {choice}", lambda: winner, ESSENTIAL)]
        return [self._proofs.proof(fact, level, lead)]
