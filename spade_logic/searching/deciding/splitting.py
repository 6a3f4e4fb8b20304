"""Long clauses as several short ones. clingo grounds every combination of a clause's variables."""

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
from spade_logic.searching.deciding.slicing import substituted


class Splitter:
    """Clauses share the helpers that they have in common."""

    def __init__(self) -> None:
        self._helpers: dict[Clause, str] = {}
        self._new: list[Clause] = []

    def split(self, clause: Clause) -> list[Clause]:
        """Each helper joins the conditions that have some variable, and leaves it out."""
        self._new = []
        while part := min(_parts(clause), key=lambda c: len(set(variables(*c))), default=None):
            rest = [condition for condition in clause.body if condition not in part]
            outside = {*variables(*rest), *variables_in(clause.head.terms)}
            shared = [each for each in dict.fromkeys(variables(*part)) if each in outside]
            clause = clause._replace(body=(self._helper(shared, part), *rest))
        return [*self._new, clause]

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
    if len(clause.body) < 2:
        return
    used = [(condition, set(variables(condition))) for condition in clause.body]
    every, kept = dict.fromkeys(variables(*clause.body)), set(variables_in(clause.head.terms))
    for variable in (each for each in every if each not in kept):
        inner = set().union(*(own for _, own in used if variable in own))
        part = [condition for condition, own in used if own <= inner]
        if len(inner) < len(every) and len(plan(part)) == len(part):
            yield part
