"""The part of a program that a goal rests on.

Each relation is narrowed to the way in which it is used: `fault("cycle", B, _)` becomes a relation
of one column, with only the clauses that can give such a row. Fewer columns ground far smaller.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from spade_logic.datalog.engines.clingo import with_aggregate_apart
from spade_logic.datalog.engines.matching import unify
from spade_logic.datalog.language.dependencies import resting_on, underlying
from spade_logic.datalog.language.syntax import (
    ANY,
    Arithmetic,
    Atom,
    Bindings,
    Clause,
    Condition,
    Expression,
    Term,
    Test,
    Var,
    variables,
    variables_in,
)
from spade_logic.datalog.language.values import Row, Rows

KEPT = Var("#kept")
_FIRSTS = "#firsts"
Pattern = tuple[Term, ...]
"""For each column: KEPT, ANY if it is left out, or the one value that it must have."""
Use = tuple[str, Pattern]


class Slice(NamedTuple):
    goal: str
    clauses: dict[str, list[Clause]]
    """Aggregates are folds, as `clingo.with_aggregate_apart` makes them."""
    tables: dict[str, set[Row]]
    """The relations that are the same for every pipeline."""
    inputs: dict[str, Use]
    uses: dict[str, Use]
    """Where each narrowed relation comes from."""
    relaxed: frozenset[str] = frozenset()
    """The relations that rest on a clause that was left out, and so may have other rows."""

    @property
    def all_clauses(self) -> list[Clause]:
        return [clause for own in self.clauses.values() for clause in own]

    def signs(self) -> dict[str, set[bool]]:
        """True if more rows of a relation can make the goal hold; False if fewer can."""
        signs = {self.goal: {True}}
        queue = [(self.goal, True)]
        for name, sign in queue:
            for clause in self.clauses.get(name, ()):
                for atom in clause.atoms:
                    passed = {True, False} if clause.aggregate else {sign != atom.negated}
                    known = signs.setdefault(atom.relation, set())
                    queue += [(atom.relation, each) for each in passed - known]
                    known |= passed
        return signs

    def without(self, left_out: Collection[Clause] = ()) -> "Slice":
        """Also without what is then empty, and what the goal no longer rests on."""
        waiting = [clause for clause in self.all_clauses if clause not in left_out]
        filled = {*self.inputs, *(name for name, rows in self.tables.items() if rows)}
        always = {name for name, rows in self.tables.items() if () in rows}

        def can_fire(clause: Clause) -> bool:
            atoms = clause.atoms
            return all(
                a.relation not in always if a.negated else a.relation in filled for a in atoms
            )

        while new := {
            c.head.relation for c in waiting if c.head.relation not in filled and can_fire(c)
        }:
            filled |= new
        clauses: dict[str, list[Clause]] = {}
        for clause in filter(can_fire, waiting):
            body = tuple(c for c in clause.body if isinstance(c, Test) or c.relation in filled)
            clauses.setdefault(clause.head.relation, []).append(clause._replace(body=body))
        needed = underlying([self.goal], (c for own in clauses.values() for c in own))
        return self._replace(
            clauses={name: own for name, own in clauses.items() if name in needed},
            tables={name: rows for name, rows in self.tables.items() if name in needed},
            inputs={name: use for name, use in self.inputs.items() if name in needed},
            relaxed=frozenset(resting_on((c.head.relation for c in left_out), self.all_clauses)),
        )


def narrowed_rows(rows: Iterable[Row], pattern: Pattern) -> set[Row]:
    fixed = [(at, term) for at, term in enumerate(pattern) if not isinstance(term, Var)]
    kept = [at for at, term in enumerate(pattern) if term == KEPT]
    return {
        tuple([row[at] for at in kept])
        for row in rows
        if not fixed or all(row[at] == value for at, value in fixed)
    }


def sliced(
    goal: Atom,
    clauses: Iterable[Clause],
    inputs: Collection[str],
    table: Callable[[str], Rows | None],
) -> Slice:
    """`table` gives the rows of each relation that no pipeline changes, and None for the rest."""
    slicer = _Slicer(clauses, inputs, table)
    name = slicer.name((goal.relation, (ANY,) * len(goal.terms)))
    for use in slicer.queue:
        slicer.define(use)
    return slicer.slice._replace(goal=name).without()


class _Slicer:
    def __init__(
        self,
        clauses: Iterable[Clause],
        inputs: Collection[str],
        table: Callable[[str], Rows | None],
    ) -> None:
        self.slice = Slice("", {}, {}, {}, {})
        self.queue: list[Use] = []
        self._names: dict[Use, str] = {}
        self._tagged: dict[str, bool] = {}
        self._inputs = inputs
        self._table = table
        self._defining: dict[str, list[Clause]] = {}
        for number, clause in enumerate(clauses):
            for each in with_aggregate_apart(clause, number):
                self._defining.setdefault(each.head.relation, []).append(each)
                if each.aggregate and each.aggregate.function == "rank_":
                    first = Atom(
                        each.head.relation + _FIRSTS, (*each.head.terms[:-1], 0), each.place
                    )
                    self._defining[first.relation] = [each._replace(head=first)]

    def name(self, use: Use) -> str:
        if use not in self._names:
            self._names[use] = f"{use[0]}#{len(self._names)}"
            self.slice.uses[self._names[use]] = use
            self.queue.append(use)
        return self._names[use]

    def define(self, use: Use) -> None:
        relation, pattern = use
        name, rows = self._names[use], self._table(relation)
        if rows is not None:
            self.slice.tables[name] = narrowed_rows(rows, pattern)
        elif relation in self._inputs:
            self.slice.inputs[name] = use
        else:
            self.slice.clauses[name] = [
                each
                for clause in self._defining.get(relation, ())
                for each in self._narrowed(clause, name, pattern)
            ]

    def _narrowed(self, clause: Clause, name: str, pattern: Pattern) -> Iterator[Clause]:
        function = clause.aggregate.function if clause.aggregate else ""
        if function and pattern[-1] == ANY and function != "sum_":
            clause = clause._replace(aggregate=None)  # Every group has a result.
        elif function and any(term != KEPT for term in pattern):
            yield self._from_whole(clause.head, name, pattern, is_rank=function == "rank_")
            return
        terms = list(zip(clause.head.terms, pattern, strict=True))
        fixed = [(term, value) for term, value in terms if not isinstance(value, Var)]
        bindings = unify([term for term, _ in fixed], tuple(value for _, value in fixed), {})
        if bindings is None:
            return
        head = Atom(name, tuple(term for term, use in terms if use == KEPT), clause.place)
        for case in self._cases(substituted(clause._replace(head=head), bindings)):
            counts = Counter([*variables_in(case.collected), *variables(*case.body)])
            body = (self._atom(c, counts) if isinstance(c, Atom) else c for c in case.body)
            yield case._replace(body=tuple(body))

    def _from_whole(self, head: Atom, name: str, pattern: Pattern, is_rank: bool) -> Clause:
        """An aggregate is worked out whole. The first rows of a rank need no counting, though."""
        relation = head.relation + _FIRSTS * (is_rank and pattern[-1] == 0)
        columns = tuple(Var(f"C{at}") if isinstance(t, Var) else t for at, t in enumerate(pattern))
        kept = tuple(term for term, use in zip(columns, pattern, strict=True) if use == KEPT)
        whole = Atom(self.name((relation, (KEPT,) * len(pattern))), columns, head.place)
        return Clause(Atom(name, kept, head.place), (whole,), head.place)

    def _atom(self, atom: Atom, counts: Mapping[Var, int]) -> Atom:
        pattern = tuple(
            term if not isinstance(term, Var) else KEPT if counts.get(term, 0) > 1 else ANY
            for term in atom.terms
        )
        kept = tuple(term for term, use in zip(atom.terms, pattern, strict=True) if use == KEPT)
        return atom._replace(relation=self.name((atom.relation, pattern)), terms=kept)

    def _cases(self, clause: Clause) -> Iterator[Clause]:
        """A variable is given each of its values if it has only one, or chooses among clauses."""
        for variable, values in self._choosers(clause.body):
            for value in values:
                yield from self._cases(substituted(clause, {variable: value}))
            return
        yield clause

    def _choosers(self, body: Sequence[Condition]) -> Iterator[tuple[Var, Iterable[Term]]]:
        atoms = [each for each in body if isinstance(each, Atom)]
        for test in body:
            if isinstance(test, Test) and test.operator == "==" and not test.negated:
                for one, other in (test.left, test.right), (test.right, test.left):
                    if isinstance(one, Var) and not isinstance(other, Var | Arithmetic):
                        yield one, [other]
        tags = {a.terms[0] for a in atoms if a.terms and self._is_tagged(a.relation)}
        for atom in atoms:
            rows = None if atom.negated else self._table(atom.relation)
            own = list(variables_in(atom.terms))
            if rows is None or (
                tags.isdisjoint(own) and isinstance(atom.terms[0] if own else ANY, Var)
            ):
                continue
            for variable in own:
                pattern = (
                    KEPT if t == variable else ANY if isinstance(t, Var) else t for t in atom.terms
                )
                values = {row[0] for row in narrowed_rows(rows, tuple(pattern))}
                if variable in tags or len(values) == 1:
                    yield variable, sorted(values, key=str)

    def _is_tagged(self, relation: str) -> bool:
        """Whether its clauses each have a constant for the first column, as those of `finding`.

        A clause may also take that column from the first of another such relation.
        """
        if relation not in self._tagged:
            self._tagged[relation] = False
            own = self._defining.get(relation, ()) if self._table(relation) is None else ()
            self._tagged[relation] = len(own) > 1 and all(
                not isinstance(tag := clause.head.terms[0], Var)
                or any(a.terms[:1] == (tag,) and self._is_tagged(a.relation) for a in clause.atoms)
                for clause in own
            )
        return self._tagged[relation]


def substituted(clause: Clause, bindings: Mapping[Var, Term] | Bindings) -> Clause:
    def term(old: Term) -> Term:
        return bindings.get(old, old) if isinstance(old, Var) else old

    def expression(old: Expression) -> Expression:
        if isinstance(old, Arithmetic):
            return Arithmetic(old.operator, expression(old.left), expression(old.right))
        return term(old)

    if not bindings:
        return clause
    changed = clause.with_atoms(lambda atom: atom._replace(terms=tuple(map(term, atom.terms))))
    body = (
        c._replace(left=expression(c.left), right=expression(c.right)) if isinstance(c, Test) else c
        for c in changed.body
    )
    return changed._replace(body=tuple(body))
