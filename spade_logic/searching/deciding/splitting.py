"""Splits long clauses, since clingo grounds every combination of a clause's variables."""

from collections.abc import Iterator, Sequence

from spade_logic.datalog.language.dependencies import plan
from spade_logic.datalog.language.syntax import (
    Atom,
    Clause,
    Condition,
    Var,
    variables,
    variables_in,
)
from spade_logic.rulebook.interface import HAS_TYPE
from spade_logic.searching.deciding.slicing import KEPT, Slice, substituted


class Splitter:
    """Moves parts of clauses into helper relations. Equal parts share one helper."""

    def __init__(self, part: Slice) -> None:
        self._part = part
        self._helpers: dict[Clause, str] = {}
        self._new: list[Clause] = []

    def split(self, clause: Clause) -> list[Clause]:
        """The new helpers and the shortened clause. Each helper projects some variable away."""
        self._new = []
        if not clause.aggregate:
            clause = clause._replace(body=tuple(self._of_block(c, clause) for c in clause.body))
        while part := min(_parts(clause), key=lambda c: len(set(variables(*c))), default=None):
            rest = [condition for condition in clause.body if condition not in part]
            outside = {*variables(*rest), *variables_in(clause.head.terms)}
            shared = [each for each in dict.fromkeys(variables(*part)) if each in outside]
            clause = clause._replace(body=(self._helper(shared, part), *rest))
        return [*self._new, clause]

    def _of_block(self, condition: Condition, clause: Clause) -> Condition:
        """Rewrites `~table(Type, X)` as `~helper(Block, X)`, which has fewer ground instances."""
        if isinstance(condition, Atom) and condition.negated and len(condition.terms) > 1:
            for typed in clause.atoms if condition.relation in self._part.tables else ():
                is_typing = self._part.inputs.get(typed.relation) == (HAS_TYPE, (KEPT, KEPT))
                if is_typing and not typed.negated and typed.terms[1] in condition.terms:
                    body = [typed, condition._replace(negated=False)]
                    kept = [v for v in dict.fromkeys(variables(*body)) if v != typed.terms[1]]
                    return self._helper(kept, body)._replace(negated=True)
        return condition

    def _helper(self, columns: Sequence[Var], body: Sequence[Condition]) -> Atom:
        place = body[0].place
        clause = Clause(Atom("", tuple(columns), place), tuple(body), place)
        plain = {each: Var(f"V{at}") for at, each in enumerate(dict.fromkeys(variables(*body)))}
        key = substituted(clause, plain).without_places()
        if key not in self._helpers:
            name = self._helpers[key] = f"_part#{len(self._helpers)}"
            self._new.append(clause._replace(head=clause.head._replace(relation=name)))
        return clause.head._replace(relation=self._helpers[key])


def _parts(clause: Clause) -> Iterator[Sequence[Condition]]:
    """Groups of conditions that can be joined alone, and have the only uses of a variable."""
    if len(clause.body) < 2:
        return
    used = [(condition, set(variables(condition))) for condition in clause.body]
    every, kept = dict.fromkeys(variables(*clause.body)), set(variables_in(clause.head.terms))
    for variable in (each for each in every if each not in kept):
        inner = set().union(*(own for _, own in used if variable in own))
        part = [condition for condition, own in used if own <= inner]
        if len(inner) < len(every) and len(plan(part)) == len(part):
            yield part
