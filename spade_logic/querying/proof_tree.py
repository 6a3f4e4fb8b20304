"""An explanation as a tree of lines. A line's children are worked out only if they are shown."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice, pairwise

from spade_logic.datalog.engines.matching import unify
from spade_logic.datalog.language.lowering import helper_role
from spade_logic.datalog.language.syntax import Atom, Bindings, Condition, Test, Var, variables
from spade_logic.datalog.proofs.lookups import FORWARD
from spade_logic.datalog.proofs.prover import Derivation, chosen_variable, without_total
from spade_logic.datalog.proofs.search import Fact
from spade_logic.datalog.proofs.why_not import Obstacle
from spade_logic.querying.explanation import Explanation, Reason
from spade_logic.querying.goals import ANSWER
from spade_logic.querying.proof_wording import Wording

ESSENTIAL = 1_000.0
_PRIVATE_WEIGHT = 4
_ABSENCE_WEIGHT = 0.4
_SOLUTIONS_SHOWN = 3
_MOST_FOLDED = 40
_MOST_CANDIDATES = 20
_OTHER_CLAUSES_SHOWN = 3


@dataclass(eq=False)
class Node:
    """A line of an explanation, with the lines that can be opened beneath it."""

    text: str
    children: Callable[[], list["Node"]] = list
    priority: float = 0
    """When space is short, the highest are opened first, and those at 0 never."""
    fact: Fact | None = None
    """What the children prove."""


class ProofTree:
    """Builds the lines for rows that hold, and for those that do not.

    With no depth given, a bookkeeping step is folded: its conditions are shown in its place.
    """

    def __init__(self, explanation: Explanation) -> None:
        self._explanation = explanation
        self._search = explanation.search
        self._step = explanation.prover.step
        self._folding = explanation.depth is None
        self._words = Wording(explanation)
        clauses = (clause for own in self._search.clauses.values() for clause in own)
        self._uses = Counter(atom.relation for clause in clauses for atom in clause.atoms)

    def proof(self, fact: Fact, level: int = 0, lead: str = "") -> Node:
        text, way = lead + self._words.fact(fact), self._step(fact)
        if way is None:
            return Node(text)
        *passing, origin = self._trail(fact) if self._folding else [fact]
        if passing:
            path = self._words.path([each.row[0] for each in (origin, *reversed(passing))])
            return Node(f"{text}  comes {path}", lambda: [self.proof(origin, 1)], ESSENTIAL, fact)
        text += f"  {self._words.clause(way.clause)}{self._choice(way, fact)}"
        if not way.clause.body:
            return Node(text)
        priority = self._priority(fact.relation, level)
        # A rule's private helper is part of the rule, so its premises are no level further down.
        below = max(1, level + (not self._is_private(fact.relation)))
        return Node(text, partial(self.premises, fact, below), priority, fact)

    def _trail(self, fact: Fact) -> list[Fact]:
        """A row about a block's output, then the same row for each block that passed it down."""
        declared, trail = self._explanation.relations.get(fact.relation), [fact]
        if declared is None or list(declared.columns)[:2] != ["Block", "Output"]:
            return trail
        recursion, latest = self._search.recursion[fact.relation], fact
        while way := self._step(latest):
            used = [each for each in way.solutions[0].used if each and each.relation in recursion]
            if len(used) != 1:
                break
            latest = used[0]
            if latest.relation == fact.relation:
                if latest.row[2:] != fact.row[2:]:
                    break
                trail.append(latest)
        return trail

    def _priority(self, relation: str, level: int) -> float:
        """Higher for a step that is far from the input facts, rarely used, and near the root."""
        weight = (
            _PRIVATE_WEIGHT if self._is_private(relation) else (1 + self._uses[relation]) ** -0.5
        )
        return weight * self._search.heights[relation] / level**1.5 if level else ESSENTIAL

    def premises(self, fact: Fact, level: int = 0) -> list[Node]:
        way = self._step(fact)
        assert way is not None
        if self._folding and fact.relation in self._search.lookups.closures:
            return self._path(fact, level)
        nodes = {node.text: node for node in self._conditions(way, level, 0)}
        # Leaves first, so that what a step read stands next to it.
        return sorted(nodes.values(), key=lambda node: bool(node.fact))

    def _path(self, fact: Fact, level: int) -> list[Node]:
        lookups = self._search.lookups
        path = lookups.walk(fact.relation, FORWARD, fact.row[0]).path_to(fact.row[1])
        edges = [Fact(lookups.closures[fact.relation], pair) for pair in pairwise(path)]
        shown = edges if len(edges) <= _SOLUTIONS_SHOWN + 1 else [edges[0], edges[-1]]
        summary = [Node(self._words.path(path))] * (len(edges) > 1)
        return [*summary, *(self.proof(edge, level) for edge in shown)]

    def _choice(self, way: Derivation, fact: Fact) -> str:
        """Some of the values that a `min_` or a `max_` passed over."""
        clause = way.clause
        if chosen := chosen_variable(clause):
            keys = without_total(unify(clause.head.terms, fact.row, {}) or {})
            solutions = self._search.solutions(clause, keys, widest=_MOST_CANDIDATES)
            sought = islice(solutions, _MOST_CANDIDATES)
            values = dict.fromkeys(each.bindings[chosen] for each in sought)
            if others := [value for value in values if value != fact.row[-1]]:
                choice = self._words.choice(clause, fact.row[-1])
                return f": {choice}, against {self._words.values(others)}"
        return ""

    def _conditions(self, way: Derivation, level: int, folded: int) -> Iterator[Node]:
        shown = way.solutions[:_SOLUTIONS_SHOWN] if self._folding else way.solutions
        for bindings, used in shown:
            for condition, fact in zip(way.clause.body, used, strict=True):
                if fact is None:
                    yield from self._leaf(way, condition, bindings, level)
                else:
                    yield from self._premise(fact, level, folded)
        if len(shown) < len(way.solutions):
            yield Node(f"... and {len(way.solutions) - len(shown):,} more that it counts")

    def _premise(self, fact: Fact, level: int, folded: int = 0) -> Iterator[Node]:
        if helper_role(fact.relation) == "group":
            return
        way = self._step(fact)
        if way and self._is_folded(fact, way) and folded < _MOST_FOLDED:
            yield from self._conditions(way, level, folded + 1)
        else:
            yield self.proof(fact, level)

    def _is_folded(self, fact: Fact, way: Derivation) -> bool:
        relation = self._explanation.relations.get(fact.relation)
        if relation is None:
            return helper_role(fact.relation) != "fold"
        is_plain = bool(way.clause.body) and way.clause.aggregate is None
        return self._folding and relation.role == "bookkeeping" and is_plain

    def _leaf(
        self, way: Derivation, condition: Condition, bindings: Bindings, level: int
    ) -> Iterator[Node]:
        if isinstance(condition, Test):
            # Lowering names each calculation and aggregate with an `==`, which no author wrote.
            made_up = any(each.name[0] == "#" for each in condition[1:3] if isinstance(each, Var))
            if not (made_up and condition.operator == "=="):
                yield Node(self._words.test(condition, bindings, "holds"))
        elif helper_role(condition.relation) in ("fold", "rows"):
            clause = self._search.clauses[condition.relation][0]
            reasons = partial(self._explanation.why_not, condition, bindings)
            text = f"the aggregate {self._words.clause(clause)} has no row, so it is 0"
            yield Node(text, lambda: self.why_not(reasons(), level + 1), ESSENTIAL)
        elif not condition.negated or helper_role(condition.relation):
            yield Node(f"{self._words.condition(condition, bindings)}  holds")
        else:
            node = Node(f"{self._words.condition(condition, bindings)}  absent")
            if self._folding and condition.relation in self._search.clauses:
                head = way.clause.head.relation
                node.children = partial(self._absence, condition, bindings, level, head)
                node.priority = self._priority(condition.relation, level) * _ABSENCE_WEIGHT
            yield node

    def _is_private(self, relation: str) -> bool:
        declared = self._explanation.relations.get(relation)
        return declared is None or declared.private

    # ---- Rows that are missing ----

    def _absence(self, atom: Atom, bindings: Bindings, level: int, head: str) -> list[Node]:
        """Why a negated atom, in a clause for `head`, has no row. Empty if that says little.

        A row that prevented it is always shown. A clause that only came close is shown in the
        finding's own rule, unless it is part of a recursion.
        """
        is_own = level <= 1 or self._is_private(head)
        routine = not is_own or atom.relation in self._search.recursion[head]
        chain = self._explanation.why_not(atom, bindings)[:1]
        for reason in chain:
            chain += reason.causes[:1]
        obstacles = [reason.obstacle for reason in chain]
        # An aggregate's choice is the cause only if each clause above it lacked nothing else.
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
        """A missing input row, or two values that differ, needs no further explanation."""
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
        """The proofs of the aggregates whose values a failing test compares."""
        for atom in (each for each in obstacle.met if isinstance(each, Atom)):
            if helper_role(atom.relation) in ("total", "fold") and not atom.negated:
                for _, fact in self._search.ways(atom, obstacle.attempts[0]):
                    yield from self._premise(fact, level) if fact else ()

    def _rows(self, obstacle: Obstacle, atom: Atom, has_causes: bool, level: int) -> list[Node]:
        facts = [Fact(atom.relation, row) for row in obstacle.rows]
        if helper_role(atom.relation):
            return []
        if atom.negated:
            return [self.proof(fact, level, "because of ") for fact in facts[:1]]
        if edge := self._search.lookups.closures.get(atom.relation):
            return [Node(f"no chain of {edge} leads there")]
        if has_causes and self._folding:
            facts = facts[: 2 * (level == 1)]
        return [Node(f"closest: {self._words.fact(fact)}") for fact in facts]

    def _other_value(self, obstacle: Obstacle, level: int) -> list[Node]:
        """Why a clause gives no such row, though its body holds."""
        clause = obstacle.clause
        if waiting := self._search.cycle_before(clause, obstacle.attempts[0]):
            step = self._words.value(waiting[1])
            return [
                Node(f"it never runs for {step}, which is on or behind a cycle of {waiting[0]}")
            ]
        if not obstacle.rows:
            return [Node("the body holds, but text cannot be added up")]
        fact = Fact(clause.head.relation, obstacle.rows[0])
        if chosen := chosen_variable(clause):
            asked = self._words.value(obstacle.attempts[0][chosen])
            choice = self._words.choice(clause, fact.row[-1])
            winner = [self.proof(fact, level)]
            return [Node(f"{asked} would do, but {choice}", lambda: winner, ESSENTIAL)]
        return [self.proof(fact, level, "the body holds, but the value is another: ")]
