"""Answering each use of a transitive closure without computing all its pairs."""

from collections.abc import Iterable, Sequence
from math import sqrt

from spade_logic.datalog.language.syntax import (
    ANY,
    TOTAL,
    Atom,
    Clause,
    Condition,
    Term,
    Var,
    show,
    variables,
    variables_in,
)
from spade_logic.datalog.passes.planning import plan
from spade_logic.datalog.passes.program import Program, linked, without
from spade_logic.datalog.passes.sizes import GROWTH, RARE, Size, size_of
from spade_logic.datalog.passes.strata import GraphSearch, Stratum, stratum_of

_START, _MIDDLE, _END = Var("Start"), Var("Middle"), Var("End")


def find_closures(strata: Iterable[Stratum]) -> dict[str, str]:
    """Each relation that is exactly the transitive closure of another, with that other."""
    closures = {}
    for stratum in strata:
        if len(stratum.relations) == 1 and len(stratum.reads) == 1 and len(stratum.clauses) == 2:
            (closure,), (edge,) = stratum.relations, stratum.reads
            base, step = sorted(map(_chain, stratum.clauses), key=len)
            if base == [edge] and len(step) == 2 and closure in step:
                closures[closure] = edge
    return closures


def _chain(clause: Clause) -> list[str]:
    """The body's relations, if they lead from the head's first variable to its second."""
    pairs = [clause.head, *clause.atoms]
    names = variables(*pairs)
    plain = all(len(atom.terms) == 2 and not atom.negated for atom in pairs)
    if clause.aggregate or not plain or len(names) != 2 * (len(clause.body) + 1):
        return []
    onward = {atom.terms[0]: atom for atom in clause.atoms}
    at, relations = clause.head.terms[0], []
    while at in onward:
        atom = onward.pop(at)
        relations.append(atom.relation)
        at = atom.terms[1]
    whole = len(relations) == len(clause.body) == len(set(names)) - 1
    return relations if whole and at == clause.head.terms[1] else []


def narrow_closures(clause: Clause, stratum: Stratum, program: Program) -> Clause:
    """The clause, with each use of a closure replaced by the least work that answers it."""
    closures = program.closures.keys() - stratum.relations
    uses = [atom for atom in clause.atoms if atom.relation in closures]
    for use in sorted(uses, key=lambda atom: (atom.negated, len(variables(atom)), show(atom))):
        if use in clause.body:
            clause = _Use(use, clause, stratum, program).replaced()
    return clause


class _Use:
    """One atom of a closure, in the clause that it belongs to."""

    def __init__(self, atom: Atom, clause: Clause, stratum: Stratum, program: Program) -> None:
        self.atom = atom
        self.clause = clause
        self.program = program
        self.recursion = stratum.relations
        self.edge = program.closures[atom.relation]
        self.others = without(clause.body, [atom])
        # A helper is evaluated before the clause, so it cannot rest on the clause's recursion.
        later = [a for a in clause.atoms if a.relation in {*self.recursion, *program.closures}]
        self.known = plan(without(self.others, later))

    def replaced(self) -> Clause:
        first, last = self.atom.terms
        if ANY in (first, last):
            return self._with(self.atom._replace(relation=self.edge))
        if first == last:
            return self._with(self._on_cycle(first, ANY))
        return self._mutual() or self._one_walk() or self._pairs() or self._walks() or self.clause

    def _with(self, *added: Atom, removed: Sequence[Condition] = ()) -> Clause:
        return self.clause._replace(body=(*added, *without(self.others, removed)))

    def _on_cycle(self, node: Term, cycle: Var) -> Atom:
        name = f"{self.atom.relation}#cycles"
        if name not in self.program.sizes:
            edges = size_of(self.edge, 2, self.program.sizes)
            size = Size(
                edges.distinct[0], (edges.distinct[0], sqrt(edges.distinct[0])), RARE, edges.static
            )
            self.program.search(name, GraphSearch("cycles", self.edge), size)
        return self.atom._replace(relation=name, terms=(node, cycle))

    def _mutual(self) -> Clause | None:
        """Two nodes reach each other if they are in one strongly connected component."""
        reverse = self.atom.relation, self.atom.terms[::-1]
        way_back = [a for a in self.clause.atoms if a[:2] == reverse and not a.negated]
        if self.atom.negated or not way_back:
            return None
        cycle = Var(f"#cycle of {show(self.atom)}")
        ends = [self._on_cycle(node, cycle) for node in self.atom.terms]
        clause = self._with(*ends, removed=way_back)
        return self._folded_once(clause, cycle) or clause

    def _folded_once(self, clause: Clause, cycle: Var) -> Clause | None:
        """An aggregate over one node for each of the other is the same all round a component."""
        keys, aggregate = set(clause.head.terms[:-1]), clause.aggregate
        if not aggregate or not aggregate.value or keys.isdisjoint(variables(self.atom)):
            return None
        far = linked([aggregate.value, *aggregate.by], clause.body, apart={cycle})
        recursive = any(atom.relation in self.recursion for atom in clause.atoms)
        if recursive or cycle not in variables(*far) or not keys.isdisjoint(variables(*far)):
            return None
        folded = self.program.new_head(clause, (cycle, TOTAL))
        self.program.add(stratum_of([Clause(folded, tuple(far), clause.place, aggregate)]))
        return Clause(clause.head, (*without(clause.body, far), folded), clause.place)

    def _one_walk(self) -> Clause | None:
        """If one end is only chosen by some conditions, it does not matter where a walk began."""
        for origin, far in self.atom.terms, self.atom.terms[::-1]:
            choosing = linked(variables_in([origin]), self.others)
            needed = not set(variables(*choosing)).isdisjoint([far, *self.clause.collected])
            usable = choosing and not without(choosing, linked(variables_in([origin]), self.known))
            if usable and not needed and not self.atom.negated:
                return self._with(self._walk(origin, choosing, ()), removed=choosing)
        return None

    def _pairs(self) -> Clause | None:
        """If the other conditions supply both ends, all their pairs are tested at once."""
        ends = variables(self.atom)
        if len(ends) < 2 or not set(variables(*self.known)).issuperset(ends):
            return None
        supplying = linked(ends, self.known)
        size = self.program.size(ends, supplying)
        # A negated use is tried on every pair anyway, however many there are.
        if size.rows > max(size.distinct) * GROWTH and not self.atom.negated:
            return None
        pairs = self.program.define(self.clause, ends, supplying)
        name = self.program.new_head(self.clause, ends).relation
        self.program.search(name, GraphSearch("paths", self.edge, pairs.relation), size)
        return self._with(self.atom._replace(relation=name))

    def _walks(self) -> Clause | None:
        """One walk from each value of whichever end has fewer."""
        counts: dict[Term, float] = {}
        for end in self.atom.terms:
            if not isinstance(end, Var) or end in variables(*self.known):
                size = self.program.size([end], linked(variables_in([end]), self.known))
                counts[end] = size.rows * size.share
        if not counts:
            return None
        origin = min(counts, key=counts.__getitem__)
        starts = linked(variables_in([origin]), self.known)
        return self._with(self._walk(origin, starts, (_START,)))

    def _walk(self, origin: Term, starts: list[Condition], kept: tuple[Var, ...]) -> Atom:
        """Follow the edges from each origin that `starts` allows, noting it if it is `kept`."""
        program, place = self.program, self.atom.place
        direction = 1 if origin == self.atom.terms[0] else -1

        def edge(near: Term, far: Term) -> Atom:
            return Atom(self.edge, (near, far)[::direction], place)

        wanted = program.define(self.clause, [origin], starts)._replace(terms=(_START,))
        reached = program.new_head(self.clause, (*kept, _END))
        so_far = reached._replace(terms=(*kept, _MIDDLE))
        bodies = (wanted, edge(_START, _END)), (so_far, edge(_MIDDLE, _END))
        walk = stratum_of([Clause(reached, body, place) for body in bodies])
        program.add(walk, growth=10 * GROWTH)
        terms = self.atom.terms[::direction][0 if kept else 1 :]
        return self.atom._replace(relation=reached.relation, terms=terms)
