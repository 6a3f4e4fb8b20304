"""Program slicing: the part of the rules that a goal rests on.

Each relation is narrowed to the way in which it is used: `fault("cycle", B, _)` becomes a relation
of one column, with only the clauses that can give such a row. Fewer columns ground far smaller.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence, Set
from itertools import combinations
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
from spade_logic.rulebook import interface
from spade_logic.support.errors import Place

KEPT = Var("#kept")
_FIRSTS = "#firsts"
Pattern = tuple[Term, ...]
"""For each column: KEPT, ANY if it is left out, or the one value that it must have."""
Use = tuple[str, Pattern]
"""A relation, and how it is narrowed."""
# The first columns of these input relations determine the rest.
_KEY_WIDTHS = {
    interface.HAS_TYPE: 1,
    interface.HAS_ID: 1,
    interface.POSITION: 1,
    interface.REFERENCE: 2,
    interface.EXPLICIT: 2,
    interface.AIMED: 2,
}


class Slice(NamedTuple):
    goal: str
    clauses: dict[str, list[Clause]]
    """Each aggregate stands alone, as `clingo.with_aggregate_apart` leaves it."""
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
        """Each relation's polarities: True if more rows can make the goal hold, False if fewer."""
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
        """The slice without these clauses, and without what is then empty or unused."""
        waiting = [clause for clause in self.all_clauses if clause not in left_out]
        filled = {*self.inputs, *(name for name, rows in self.tables.items() if rows)}
        always = {name for name, rows in self.tables.items() if () in rows}

        def can_fire(clause: Clause) -> bool:
            needed = (atom.relation for atom in clause.atoms if not atom.negated)
            forbidden = (atom.relation for atom in clause.atoms if atom.negated)
            return filled.issuperset(needed) and always.isdisjoint(forbidden)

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


def projection(name: str, relation: str, pattern: Pattern, place: Place) -> Clause:
    """The clause that derives `name` from a whole relation, narrowed to a pattern."""
    columns = tuple(Var(f"C{at}") if term == KEPT else term for at, term in enumerate(pattern))
    head = Atom(name, _kept(columns, pattern), place)
    return Clause(head, (Atom(relation, columns, place),), place)


def _kept(terms: Iterable[Term], pattern: Pattern) -> tuple[Term, ...]:
    return tuple(term for term, use in zip(terms, pattern, strict=True) if use == KEPT)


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
                    keys = each.head.terms[:-1]
                    first = Atom(each.head.relation + _FIRSTS, (*keys, 0), each.place)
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
            own = self._defining.get(relation, ())
            self.slice.clauses[name] = [n for c in own for n in self._narrowed(c, name, pattern)]

    def _narrowed(self, clause: Clause, name: str, pattern: Pattern) -> Iterator[Clause]:
        function = clause.aggregate.function if clause.aggregate else ""
        if function and pattern[-1] == ANY and function != "sum_":
            clause = clause._replace(aggregate=None)  # Every group has a result.
        elif function and any(term != KEPT for term in pattern):
            # An aggregate is worked out whole, except that a rank's first rows need no counting.
            relation = clause.head.relation + _FIRSTS * (function == "rank_" and pattern[-1] == 0)
            whole = self.name((relation, (KEPT,) * len(pattern)))
            yield projection(name, whole, pattern, clause.place)
            return
        terms = zip(clause.head.terms, pattern, strict=True)
        fixed = [(term, value) for term, value in terms if not isinstance(value, Var)]
        bindings = unify([term for term, _ in fixed], tuple(value for _, value in fixed), {})
        if bindings is None:
            return
        head = Atom(name, _kept(clause.head.terms, pattern), clause.place)
        for case in self._cases(substituted(clause._replace(head=head), bindings)):
            counts = Counter([*variables_in(case.collected), *variables(*case.body)])
            body = (self._atom(c, counts) if isinstance(c, Atom) else c for c in case.body)
            yield case._replace(body=tuple(body))

    def _atom(self, atom: Atom, counts: Mapping[Var, int]) -> Atom:
        pattern = tuple(
            term if not isinstance(term, Var) else KEPT if counts.get(term, 0) > 1 else ANY
            for term in atom.terms
        )
        name = self.name((atom.relation, pattern))
        return atom._replace(relation=name, terms=_kept(atom.terms, pattern))

    def _cases(self, clause: Clause) -> Iterator[Clause]:
        """Case splitting: a copy of the clause for each value of each variable worth fixing."""
        for variable, values in self._worth_fixing(clause.body):
            for value in values:
                yield from self._cases(substituted(clause, {variable: value}))
            return
        yield clause

    def _worth_fixing(self, body: Sequence[Condition]) -> Iterator[tuple[Var, Iterable[Term]]]:
        """With their values, the variables that equal a constant or that pick a clause by tag."""
        atoms = [each for each in body if isinstance(each, Atom)]
        for test in body:
            if isinstance(test, Test) and test.operator == "==" and not test.negated:
                for one, other in (test.left, test.right), (test.right, test.left):
                    if isinstance(one, Var) and not isinstance(other, Var | Arithmetic):
                        yield one, [other]
        tags = {a.terms[0] for a in atoms if a.terms and self._is_tagged(a.relation)}
        for atom in (each for each in atoms if not each.negated):
            for variable in filter(tags.__contains__, variables_in(atom.terms)):
                if (rows := self._table(atom.relation)) is not None:
                    pattern = [ANY if isinstance(term, Var) else term for term in atom.terms]
                    pattern[atom.terms.index(variable)] = KEPT
                    values = [value for (value,) in narrowed_rows(rows, tuple(pattern))]
                    yield variable, sorted(values, key=str)

    def _is_tagged(self, relation: str) -> bool:
        """Whether each clause of a relation has a constant in the first column, as in `finding`.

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


def determined(
    part: Slice, relation: str, known: Set[int], above: Set[str] = frozenset()
) -> Set[int]:
    """Functional dependency: columns in which two rows must agree if they agree in those `known`.

    It may miss some. `above` are the relations being worked out, which ends a recursion.
    """
    if relation in part.tables:
        rows = part.tables[relation]
        keyed = [([row[at] for at in known], row) for row in rows]
        groups = len({tuple(key) for key, _ in keyed})
        columns = range(len(next(iter(rows))))
        return {at for at in columns if len({(*key, row[at]) for key, row in keyed}) == groups}
    if relation in part.inputs:
        name, pattern = part.inputs[relation]
        key = pattern[: _KEY_WIDTHS.get(name, len(pattern))]
        is_keyed = ANY not in key and known >= set(range(key.count(KEPT)))
        return set(range(pattern.count(KEPT))) if is_keyed else known
    clauses = part.clauses[relation]
    if relation in above or not all(_are_apart(*pair, known) for pair in combinations(clauses, 2)):
        return known
    return set.intersection(*(_by_clause(part, c, known, {*above, relation}) for c in clauses))


def _are_apart(one: Clause, other: Clause, known: Set[int]) -> bool:
    """Whether two heads have different constants in one of these columns."""
    pairs = ((one.head.terms[at], other.head.terms[at]) for at in known)
    return any(a != b and not isinstance(a, Var) and not isinstance(b, Var) for a, b in pairs)


def _by_clause(part: Slice, clause: Clause, known: Set[int], above: Set[str]) -> set[int]:
    terms: list[Term] = list(clause.head.terms)
    if clause.aggregate and clause.aggregate.function in ("min_", "max_"):
        terms[-1] = clause.collected[-1]  # The result is one of the rows.
    fixed = {terms[at] for at in known}
    for _ in clause.atoms:
        for atom in (each for each in clause.atoms if not each.negated):
            given = {at for at, term in enumerate(atom.terms) if term in fixed}
            if len(given) < len(atom.terms):
                fixed.update(atom.terms[at] for at in determined(part, atom.relation, given, above))
    return {at for at, term in enumerate(terms) if term in fixed or not isinstance(term, Var)}
