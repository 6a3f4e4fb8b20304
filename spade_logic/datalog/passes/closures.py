"""Answering each use of a transitive closure without computing all its pairs."""

from collections.abc import Iterable, Mapping, Sequence

from spade_logic.datalog.language.syntax import (
    ANY,
    TOTAL,
    Atom,
    Clause,
    Condition,
    Term,
    Var,
    variables,
    variables_in,
)
from spade_logic.datalog.passes.planning import plan
from spade_logic.datalog.passes.rewriting import Rewriting, linked, without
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


def narrow_closures(strata: Iterable[Stratum], closures: Mapping[str, str]) -> list[Stratum]:
    """The same program, with each use of a closure replaced by the least work that answers it."""
    narrowing = _Narrowing(closures)
    return narrowing.each_clause(strata, narrowing.rewrite)


class _Narrowing(Rewriting):
    def __init__(self, closures: Mapping[str, str]) -> None:
        super().__init__("walk")
        self._closures = closures
        self._searched: set[str] = set()

    def rewrite(self, clause: Clause, stratum: Stratum) -> Clause:
        uses = [
            atom
            for atom in clause.atoms
            if atom.relation in self._closures and atom.relation not in stratum.relations
        ]
        for use in sorted(uses, key=lambda atom: (atom.negated, len(variables(atom)))):
            if use in clause.body:
                clause = self._replace(use, clause, stratum.relations)
        return clause

    def _replace(self, use: Atom, clause: Clause, recursive: Sequence[str]) -> Clause:
        edge, (first, last) = self._closures[use.relation], use.terms
        others = without(clause.body, [use])
        if ANY in use.terms:
            return _with(clause, others, use._replace(relation=edge))
        if first == last:
            return _with(clause, others, self._on_cycle(use, first, ANY))
        way_back = [
            atom
            for atom in clause.atoms
            if (atom.relation, atom.terms) == (use.relation, (last, first)) and not atom.negated
        ]
        if way_back and not use.negated:
            return self._mutual(use, _with(clause, without(others, way_back)), recursive)
        # A helper is evaluated before the clause, so it cannot rest on the clause's recursion.
        unavailable = {*recursive, *self._closures}
        known = plan(c for c in others if not (isinstance(c, Atom) and c.relation in unavailable))
        for origin, far in (last, first), (first, last):
            filters = _filters(origin, far, clause, others)
            if filters and not use.negated and not without(filters, known):
                reached = self._walk(use, origin, filters, clause, keep_origin=False)
                return _with(clause, without(others, filters), reached)
        tied = linked(variables_in([first]), known)
        if isinstance(last, Var) and (last in variables(*tied) or _all_known(use, known)):
            return _with(clause, others, self._paths(use, linked(variables(use), known), clause))
        origin = max(use.terms, key=lambda term: _promise(term, known))
        if not _promise(origin, known):
            return clause
        starts = linked(variables_in([origin]), known)
        return _with(clause, others, self._walk(use, origin, starts, clause, keep_origin=True))

    def _on_cycle(self, use: Atom, node: Term, cycle: Var) -> Atom:
        name = f"{use.relation}#cycles"
        if name not in self._searched:
            self._searched.add(name)
            self.search(name, GraphSearch("cycles", self._closures[use.relation]))
        return use._replace(relation=name, terms=(node, cycle))

    def _mutual(self, use: Atom, clause: Clause, recursive: Sequence[str]) -> Clause:
        """Two nodes reach each other if they are in one component. An aggregate over one of them,
        for each of the other, is then worked out once for the component.
        """
        cycle = Var(f"#cycle{len(clause.body)}{use.terms}")
        ends = [self._on_cycle(use, node, cycle) for node in use.terms]
        clause = _with(clause, [], *ends, *clause.body)
        keys, aggregate = clause.head.terms[:-1], clause.aggregate
        if not aggregate or not aggregate.value or not set(use.terms) & set(keys):
            return clause
        far = linked([aggregate.value, *aggregate.by], clause.body, apart={cycle})
        if not any(end in far for end in ends) or set(keys) & set(variables(*far)):
            return clause
        if any(atom.relation in recursive for atom in clause.atoms):
            return clause
        folded = self.head(clause, (cycle, TOTAL))
        self.add(stratum_of([Clause(folded, tuple(far), clause.place, aggregate)]))
        return Clause(clause.head, (*without(clause.body, far), folded), clause.place)

    def _paths(self, use: Atom, known: list[Condition], clause: Clause) -> Atom:
        """Where the rest of the body supplies both ends, all its pairs are tested at once."""
        pairs = self.define(clause, use.terms, known)
        name = self.head(clause, use.terms).relation
        self.search(name, GraphSearch("paths", self._closures[use.relation], pairs.relation))
        return use._replace(relation=name)

    def _walk(
        self, use: Atom, origin: Term, starts: list[Condition], clause: Clause, keep_origin: bool
    ) -> Atom:
        """Follow the edges from the nodes that `starts` allows. Walks that need not say where
        they began are all one walk.
        """
        direction = 1 if origin == use.terms[0] else -1
        kept = (origin, _START) if keep_origin else ()

        def edge(near: Term, far: Term) -> Atom:
            return Atom(self._closures[use.relation], (near, far)[::direction], use.place)

        wanted = self.define(clause, [origin], starts)._replace(terms=(_START,))
        reached = self.head(clause, (*kept[1:], _END))
        so_far = reached._replace(terms=(*kept[1:], _MIDDLE))
        bodies = (wanted, edge(_START, _END)), (so_far, edge(_MIDDLE, _END))
        self.add(stratum_of([Clause(reached, body, use.place) for body in bodies]))
        terms = (*kept[:1], use.terms[::direction][1])
        return use._replace(relation=reached.relation, terms=terms)


def _with(clause: Clause, body: Iterable[Condition], *first: Condition) -> Clause:
    return clause._replace(body=(*first, *body))


def _filters(origin: Term, far: Term, clause: Clause, others: list[Condition]) -> list[Condition]:
    """The conditions on `origin`, if they only choose it and nothing else needs its value."""
    filters = linked(variables_in([origin]), others)
    named = set(variables(*filters))
    needed = far in named or not named.isdisjoint(clause.collected)
    return [] if needed or without(filters, plan(filters)) else filters


def _all_known(use: Atom, known: list[Condition]) -> bool:
    """A negated use is tried on every pair anyway, however many there are."""
    named = variables(use)
    return use.negated and len(named) == 2 and set(variables(*known)).issuperset(named)


def _promise(term: Term, known: list[Condition]) -> int:
    if not isinstance(term, Var):
        return 1000
    return len(linked([term], known))
