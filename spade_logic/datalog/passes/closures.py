"""Answers each use of a transitive closure without computing all its pairs.

A use becomes a walk from the nodes that the rest of its clause supplies, as with magic sets, or a
graph search. In a query across files, a closure and its edge have a file column before their two.
"""

from collections.abc import Iterable, Iterator, Sequence
from math import sqrt

from spade_logic.datalog.language.dependencies import plan
from spade_logic.datalog.language.syntax import (
    ANY,
    TOTAL,
    Atom,
    Clause,
    Condition,
    Term,
    Var,
    operands,
    show,
    variables,
    variables_in,
)
from spade_logic.datalog.passes.program import Program, linked, shared_variables, without
from spade_logic.datalog.passes.sizes import GROWTH, RARE, Size, size_of
from spade_logic.datalog.passes.strata import GraphSearch, Stratum, stratum_of

_MIDDLE, _END = Var("#middle"), Var("#end")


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
        self.others = without(clause.body, [atom])
        if atom.terms[:-2] == (ANY,) and not atom.negated:
            atom = atom._replace(terms=(Var(f"#file of {show(atom)}"), *atom.terms[1:]))
        self.atom = atom
        self.file, self.ends = atom.terms[:-2], atom.terms[-2:]
        self.clause = clause
        self.program = program
        self.recursion = stratum.relations
        self.edge = program.closures[atom.relation]
        # A helper is evaluated before the clause, so it cannot rest on the clause's recursion.
        later = [a for a in clause.atoms if a.relation in {*self.recursion, *program.closures}]
        self.known = plan(without(self.others, later))

    def replaced(self) -> Clause:
        first, last = self.ends
        if ANY in (first, last):
            return self._with(self.atom._replace(relation=self.edge))
        if ANY in self.file and first != last:
            return self.clause
        if first == last:
            return self._with(self._on_cycle(first, ANY))
        whole = self._mutual() or self._least() or self._one_walk()
        return whole or self._pairs() or self._walks() or self.clause

    def _with(self, *added: Atom, removed: Sequence[Condition] = ()) -> Clause:
        return self.clause._replace(body=(*added, *without(self.others, removed)))

    def _on_cycle(self, node: Term, cycle: Var) -> Atom:
        name = f"{self.atom.relation}#cycles"
        if name not in self.program.sizes:
            edges = size_of(self.edge, len(self.atom.terms), self.program.sizes)
            *files, nodes, _ = edges.distinct
            size = Size(nodes, (*files, nodes, sqrt(nodes)), RARE, edges.static)
            self.program.search(name, GraphSearch("cycles", self.edge, "", bool(files)), size)
        return self.atom._replace(relation=name, terms=(*self.file, node, cycle))

    def _mutual(self) -> Clause | None:
        """Two nodes reach each other if they are in one strongly connected component."""
        reverse = self.atom.relation, (*self.file, *self.ends[::-1])
        way_back = [a for a in self.clause.atoms if a[:2] == reverse and not a.negated]
        if self.atom.negated or not way_back:
            return None
        cycle = Var(f"#cycle of {show(self.atom)}")
        ends = [self._on_cycle(node, cycle) for node in self.ends]
        clause = self._with(*ends, removed=way_back)
        return self._folded_once(clause, cycle) or clause

    def _folded_once(self, clause: Clause, cycle: Var) -> Clause | None:
        """Aggregate once for each cycle, since all the nodes on a cycle reach the same nodes."""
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

    def _least(self) -> Clause | None:
        """Answers "the least node with my key that I do (or do not) reach" by one graph search.

        That applies to `min_` over one end, where a single atom ties that end to a key. N blocks
        that share a key with N others then cost N rows and N * N bits, and not N * N rows.
        """
        aggregate, clause = self.clause.aggregate, self.clause
        if self.file or not aggregate or aggregate.function != "min_" or aggregate.by:
            return None
        far = aggregate.value
        near = next(end for end in self.ends if end != far)
        if far not in self.ends or not isinstance(near, Var) or far in clause.head.terms:
            return None
        closure, both = self.atom.relation, {near, far}
        wanted: dict[int, bool] = {}
        supplying: list[Condition] = []
        rest: list[Condition] = []
        for each in clause.body:
            if isinstance(each, Atom) and each.relation == closure and {*each.terms} == both:
                if wanted.setdefault(each.terms.index(near), not each.negated) == each.negated:
                    return None
            elif each[0] == "!=" and {*operands(each)} == both and not each.negated:
                wanted[2] = False
            else:
                (supplying if far in variables(each) else rest).append(each)
        stand_alone = not without([*supplying, *rest], self.known) and not without(rest, plan(rest))
        if len(supplying) != 1 or not stand_alone:
            return None
        key = [each for each in dict.fromkeys(variables(*supplying)) if each != far]
        joinable = isinstance(supplying[0], Atom) and near not in key
        if not joinable or not {near, *key}.issubset(variables(*rest)):
            return None
        askers = self.program.define(clause, (near, *key), rest)
        targets = self.program.define(clause, (far, *key), supplying)
        least = self.program.new_head(clause, (near, *key, far))
        how = wanted.get(0), wanted.get(1), wanted.get(2)
        search = GraphSearch("least", self.edge, askers.relation, False, targets.relation, how)
        asking, having = (self.program.sizes[each.relation] for each in (askers, targets))
        static = asking.static and having.static and self.program.is_static(self.atom)
        size = Size(asking.rows, (*asking.distinct, having.distinct[0]), RARE, static)
        self.program.search(least.relation, search, size)
        return clause._replace(body=(least, *rest))

    def _one_walk(self) -> Clause | None:
        """One walk from all origins at once, if the clause never uses the origin's value.

        The walk carries the other values that the conditions on the origin yield, if they are few.
        """
        for origin, far in () if self.atom.negated else (self.ends, self.ends[::-1]):
            choosing = linked(variables_in([origin]), self.others)
            if not choosing or without(choosing, linked(variables_in([origin]), self.known)):
                continue
            carried = shared_variables(choosing, [], self.clause)
            if far in variables(*choosing) or origin in carried:
                continue
            if self.program.size(carried, choosing).rows < GROWTH:
                return self._with(self._walk(origin, choosing, carried), removed=choosing)
        return None

    def _pairs(self) -> Clause | None:
        """If the other conditions supply both ends, all their pairs are tested at once."""
        ends, named = self.atom.terms, variables(self.atom)
        if len([*variables_in(self.ends)]) < 2 or not {*variables(*self.known)}.issuperset(named):
            return None
        supplying = linked(named, self.known)
        size = self.program.size(ends, supplying)
        # A negated use is tried on every pair anyway, however many there are.
        if size.rows > max(size.distinct) * GROWTH and not self.atom.negated:
            return None
        pairs = self.program.define(self.clause, ends, supplying)
        name = self.program.new_head(self.clause, ends).relation
        search = GraphSearch("paths", self.edge, pairs.relation, bool(self.file))
        self.program.search(name, search, size)
        return self._with(self.atom._replace(relation=name))

    def _walks(self) -> Clause | None:
        """Walk from each value of one end. The end with fewer values is chosen."""
        counts: dict[Term, float] = {}
        for end in self.ends:
            if not isinstance(end, Var) or end in variables(*self.known):
                size = self.program.size([end], linked(variables_in([end]), self.known))
                counts[end] = size.rows * size.share
        if not counts:
            return None
        origin = min(counts, key=counts.__getitem__)
        starts = linked(variables_in([origin]), self.known)
        return self._with(self._walk(origin, starts, list(variables_in([origin]))))

    def _walk(self, origin: Term, starts: list[Condition], carried: list[Var]) -> Atom:
        """Define a walk from the origins that `starts` allows. Its rows keep `carried`."""
        program, place = self.program, self.atom.place
        direction = 1 if origin == self.ends[0] else -1

        def edge(near: Term, far: Term) -> Atom:
            return Atom(self.edge, (*self.file, *(near, far)[::direction]), place)

        carried = list(dict.fromkeys([*variables_in(self.file), *carried]))
        given = [each for each in carried if each in variables(*starts)]
        wanted = program.define(self.clause, dict.fromkeys([origin, *given]), starts)
        reached = program.new_head(self.clause, (*carried, _END))
        so_far = reached._replace(terms=(*carried, _MIDDLE))
        bodies = (wanted, edge(origin, _END)), (so_far, edge(_MIDDLE, _END))
        walk = stratum_of([Clause(reached, body, place) for body in bodies])
        program.add(walk, growth=10 * GROWTH)
        far = self.ends[::direction][1]
        return self.atom._replace(relation=reached.relation, terms=(*carried, far))


def find_closures(strata: Iterable[Stratum]) -> dict[str, str]:
    """Maps each relation that is exactly a transitive closure to the relation of its edges."""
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


def with_plain_edges(strata: Iterable[Stratum]) -> Iterator[Stratum]:
    """A closure whose edge is some of an atom's columns, as in `wire(A, _, B, _)`, gets a relation
    of two columns for it. `find_closures` then knows it for a closure.
    """
    for stratum in strata:
        yield from _with_plain_edge(stratum) or [stratum]


def _with_plain_edge(stratum: Stratum) -> list[Stratum]:
    edges = [a for each in stratum.clauses for a in each.atoms if a.relation in stratum.reads]
    patterns = {(edge.relation, _pattern(edge)) for edge in edges}
    if not stratum.recursive or len(patterns) != 1 or len(edges[0].terms) <= 2:
        return []
    name = f"{stratum.relations[0]}#edge"
    for direction in 1, -1:
        pairs = {a: a._replace(relation=name, terms=(*variables(a),)[::direction]) for a in edges}
        plain = stratum_of([_replaced(clause, pairs) for clause in stratum.clauses])
        if find_closures([plain]):
            return [stratum_of([Clause(pairs[edges[0]], (edges[0],), edges[0].place)]), plain]
    return []


def _replaced(clause: Clause, atoms: dict[Atom, Atom]) -> Clause:
    return clause.with_atoms(lambda atom: atoms.get(atom, atom))


def _pattern(atom: Atom) -> tuple[object, ...]:
    return tuple(None if isinstance(term, Var) and term != ANY else term for term in atom.terms)
