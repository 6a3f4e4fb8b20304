"""A proof as a tree of lines, which grows only where it is opened."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice, pairwise

from spade_logic.datalog.engines.matching import unify
from spade_logic.datalog.language.lowering import helper_role
from spade_logic.datalog.language.syntax import Atom, Bindings, Condition, Test, Var
from spade_logic.datalog.proofs.prover import Derivation, without_total
from spade_logic.datalog.proofs.search import Fact, Solution
from spade_logic.querying.explanation import Explanation
from spade_logic.querying.proof_node import ESSENTIAL, Node
from spade_logic.querying.proof_wording import Wording
from spade_logic.querying.reason_tree import ReasonTree

_OWN_HELPER = 4
_ABSENCE = 0.4
_SOLUTIONS_SHOWN = 3
_MOST_FOLDED = 40
_RIVALS_SOUGHT = 20


class ProofTree:
    """When folding, a bookkeeping step gives way to the conditions that it rests on."""

    def __init__(self, explanation: Explanation) -> None:
        self._explanation = explanation
        self._search = explanation.search
        self._step = explanation.prover.step
        self._folding = explanation.depth is None
        self._words = Wording(explanation)
        clauses = (clause for own in self._search.clauses.values() for clause in own)
        self._uses = Counter(atom.relation for clause in clauses for atom in clause.atoms)
        self.reasons = ReasonTree(explanation, self)

    def proof(self, fact: Fact, level: int = 0, lead: str = "") -> Node:
        text, way = lead + self._words.fact(fact), self._step(fact)
        if way is None:
            return Node(f"{text}  {self._words.origin(fact)}")
        text += f"  {self._words.clause(way.clause)}{self._choice(way, fact)}"
        if not way.clause.body:
            return Node(text)
        interest = self._interest(fact.relation, level)
        # What a rule's own helper rests on matters as much as what the rule reads directly.
        below = max(1, level + (not self._is_own_helper(fact.relation)))
        return Node(text, partial(self.premises, fact, below), interest, fact)

    def _interest(self, relation: str, level: int) -> float:
        """A step tells more the further it is from the inputs, and the fewer clauses use it."""
        weight = (
            _OWN_HELPER if self._is_own_helper(relation) else (1 + self._uses[relation]) ** -0.5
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
        path = lookups.path(fact.relation, *fact.row)
        edges = [Fact(lookups.closures[fact.relation], pair) for pair in pairwise(path)]
        shown = edges if len(edges) <= _SOLUTIONS_SHOWN + 1 else [edges[0], edges[-1]]
        summary = [Node(self._words.path(path))] * (len(edges) > 1)
        return [*summary, *(self.proof(edge, level) for edge in shown)]

    def _choice(self, way: Derivation, fact: Fact) -> str:
        """The values that a `min_` or a `max_` passed over."""
        clause, aggregate = way.clause, way.clause.aggregate
        if aggregate and aggregate.value and aggregate.function in ("min_", "max_"):
            keys = without_total(unify(clause.head.terms, fact.row, {}) or {})
            sought = islice(self._search.solutions(clause, keys), _RIVALS_SOUGHT)
            values = dict.fromkeys(each.bindings[aggregate.value] for each in sought)
            if rivals := [value for value in values if value != fact.row[-1]]:
                choice = self._words.choice(clause, fact.row[-1])
                return f": {choice}, against {self._words.values(rivals)}"
        return ""

    def _conditions(self, way: Derivation, level: int, folded: int) -> Iterator[Node]:
        shown = way.solutions[:_SOLUTIONS_SHOWN] if self._folding else way.solutions
        for solution in shown:
            yield from self._solution(way, solution, level, folded)
        if len(shown) < len(way.solutions):
            yield Node(f"... and {len(way.solutions) - len(shown):,} more that it counts")

    def _solution(
        self, way: Derivation, solution: Solution, level: int, folded: int
    ) -> Iterator[Node]:
        for condition, fact in zip(way.clause.body, solution.used, strict=True):
            if fact is None:
                yield from self._leaf(way, condition, solution.bindings, level)
            else:
                yield from self.used(fact, level, folded)

    def used(self, fact: Fact, level: int, folded: int = 0) -> Iterator[Node]:
        if helper_role(fact.relation) == "group":
            return
        way = self._step(fact)
        if way and self._gives_way(fact, way) and folded < _MOST_FOLDED:
            yield from self._conditions(way, level, folded + 1)
        else:
            yield self.proof(fact, level)

    def _gives_way(self, fact: Fact, way: Derivation) -> bool:
        relation = self._explanation.relations.get(fact.relation)
        if relation is None:
            return helper_role(fact.relation) != "fold"
        is_plain = bool(way.clause.body) and way.clause.aggregate is None
        return self._folding and relation.role == "bookkeeping" and is_plain

    def _leaf(
        self, way: Derivation, condition: Condition, bindings: Bindings, level: int
    ) -> Iterator[Node]:
        if isinstance(condition, Test):
            if not _only_names_a_value(condition):
                yield Node(self._words.test(condition, bindings, "holds"))
        elif helper_role(condition.relation) in ("fold", "rows"):
            clause = self._search.clauses[condition.relation][0]
            reasons = partial(self._explanation.why_not, condition, bindings)
            text = f"the aggregate {self._words.clause(clause)} has no row, so it is 0"
            yield Node(text, lambda: self.reasons.why_not(reasons(), level + 1), ESSENTIAL)
        elif not condition.negated or helper_role(condition.relation):
            yield Node(f"{self._words.condition(condition, bindings)}  holds")
        else:
            text = f"{self._words.condition(condition, bindings)}  absent"
            if self._folding and condition.relation in self._search.clauses:
                interest = self._interest(condition.relation, level)
                routine = self._is_routine(condition, way.clause.head.relation, level)
                reason = partial(self.reasons.absence, condition, bindings, level, routine)
                yield Node(text, reason, interest * _ABSENCE)
            else:
                yield Node(text)

    def _is_routine(self, absent: Atom, head: str, level: int) -> bool:
        """An absence in a shared relation's clause, or within a recursion, is seldom the point."""
        is_own = level <= 1 or self._is_own_helper(head)
        return not is_own or absent.relation in self._search.recursion[head]

    def _is_own_helper(self, relation: str) -> bool:
        declared = self._explanation.relations.get(relation)
        return declared is None or declared.private


def _only_names_a_value(test: Test) -> bool:
    """Such a test stands for arithmetic in a column, or for an aggregate's result."""
    made_up = [each for each in test[1:3] if isinstance(each, Var) and each.name[0] == "#"]
    return test.operator == "==" and bool(made_up)
