"""Whether a slice only ever compares a port's name with others of the same block type.

Some terms stand for a type: a type itself, a block, a reference (for its source's type), and a
port's name (for the type whose port it is). Each relation has links: pairs of these among its
columns that stand for the same type in every row.
"""

from collections.abc import Hashable, Mapping, Set
from itertools import combinations, permutations

from spade_logic.datalog.graphs import components
from spade_logic.datalog.language.syntax import Atom, Clause, Test, Var, operands, variables
from spade_logic.datalog.passes.descent import head_terms
from spade_logic.rulebook import interface
from spade_logic.searching.slicing import KEPT, Slice

Column = tuple[str, int]
Holder = tuple[int, ...]
"""One column, or the two of a reference."""
Links = Set[frozenset[Holder]]
_INPUT_LINKS = {
    interface.HAS_TYPE: ((0,), (1,)),
    interface.REFERENCE: ((0, 1), (2,)),
    interface.EXPLICIT: ((0, 1), (2,)),
    interface.AIMED: ((0,), (2,)),
}


def joined_columns(part: Slice, seeds: Set[Column]) -> set[Column]:
    """These columns, and all that share a variable or a test with one of them."""
    neighbours: dict[Hashable, list[Hashable]] = {}
    columns: set[Column] = set()
    for number, clause in enumerate(each for own in part.clauses.values() for each in own):
        for atom in clause.head._replace(terms=head_terms(clause)), *clause.atoms:
            for at, term in enumerate(atom.terms):
                if isinstance(term, Var):
                    columns.add((atom.relation, at))
                    _connect(neighbours, (atom.relation, at), (number, term))
        for test in (each for each in clause.body if isinstance(each, Test)):
            for one, other in combinations(variables(test), 2):
                _connect(neighbours, (number, one), (number, other))
    groups = (members for members in components(neighbours) if not seeds.isdisjoint(members))
    reached = {node for members in groups for node in members}
    return {*seeds, *(column for column in columns if column in reached)}


def _connect(neighbours: dict[Hashable, list[Hashable]], one: Hashable, other: Hashable) -> None:
    neighbours.setdefault(one, []).append(other)
    neighbours.setdefault(other, []).append(one)


class Owners:
    """`names` are the columns with ports' names. `types` has, for those of tables, the type's."""

    def __init__(self, part: Slice, names: Set[Column], types: Mapping[Column, int]) -> None:
        self._part = part
        self._names = names
        self._links: dict[str, Links] = {name: set() for name in (*part.tables, *part.inputs)}
        for (name, at), owner in types.items():
            self._links[name] = {*self._links[name], frozenset([(at,), (owner,)])}
        for name, (relation, pattern) in part.inputs.items():
            holders = _INPUT_LINKS.get(relation, ())
            if holders and all(pattern[at] == KEPT for holder in holders for at in holder):
                narrowed = (tuple(pattern[:at].count(KEPT) for at in each) for each in holders)
                self._links[name] = {frozenset(narrowed)}
        uses = {n: [a.relation for c in own for a in c.atoms] for n, own in part.clauses.items()}
        for members in components(uses):
            clauses = [clause for name in members for clause in part.clauses[name]]
            while sum(map(self._weaken, clauses)) and not set(members).isdisjoint(uses[members[0]]):
                pass

    def are_consistent(self) -> bool:
        return all(self._is_consistent(c) for own in self._part.clauses.values() for c in own)

    def _weaken(self, clause: Clause) -> bool:
        """Keeps only those links of the head that this clause ensures. Returns whether any went."""
        if not all(atom.negated or atom.relation in self._links for atom in clause.atoms):
            return False
        groups, head = self._groups(clause), clause.head._replace(terms=head_terms(clause))
        nodes = self._first_nodes(clause)
        by_group: dict[int, list[Holder]] = {}
        columns = range(len(head.terms))
        for holder in *zip(columns), *permutations(columns, 2):
            terms = tuple(head.terms[at] for at in holder)
            if (group := groups.get(nodes.get(terms, terms))) is not None:
                by_group.setdefault(group, []).append(holder)
        links = {frozenset(pair) for each in by_group.values() for pair in combinations(each, 2)}
        before = self._links.get(head.relation)
        self._links[head.relation] = links if before is None else links & before
        return self._links[head.relation] != before

    def _node(self, atom: Atom, holder: Holder) -> Hashable:
        """Each mention of a name is a node of its own, since their being alike is in question."""
        if (atom.relation, holder[0]) in self._names:
            return atom, holder
        return tuple(atom.terms[at] for at in holder)

    def _mentions(self, clause: Clause) -> list[tuple[Atom, int]]:
        columns = ((atom, at) for atom in clause.atoms for at in range(len(atom.terms)))
        return [(atom, at) for atom, at in columns if (atom.relation, at) in self._names]

    def _first_nodes(self, clause: Clause) -> dict[Hashable, Hashable]:
        mentions = reversed(self._mentions(clause))
        return {(a.terms[at],): self._node(a, (at,)) for a, at in mentions if not a.negated}

    def _groups(self, clause: Clause) -> dict[Hashable, int]:
        """A number for each node that has a link, the same for those that stand for one type."""
        neighbours: dict[Hashable, list[Hashable]] = {}
        for atom in (each for each in clause.atoms if not each.negated):
            for link in self._links[atom.relation]:
                _connect(neighbours, *(self._node(atom, holder) for holder in link))
        return {node: n for n, members in enumerate(components(neighbours)) for node in members}

    def _is_consistent(self, clause: Clause) -> bool:
        mentions, nodes = self._mentions(clause), self._first_nodes(clause)
        head = enumerate(head_terms(clause))
        made = [term for at, term in head if (clause.head.relation, at) in self._names]
        if any((term,) not in nodes for term in (*made, *(a.terms[at] for a, at in mentions))):
            return False
        if any(not isinstance(atom.terms[at], Var) for atom, at in mentions):
            return False
        groups = self._groups(clause) if mentions else {}

        def alike(one: Hashable, other: Hashable) -> bool:
            return one == other or groups.get(one, -1) == groups.get(other)

        for atom, at in mentions:
            holders = self._owners(atom.relation, at) if atom.negated else [(at,)]
            if not any(alike(nodes[atom.terms[at],], self._node(atom, h)) for h in holders):
                return False
            # An aggregate compares names only where the columns before them are equal.
            if clause.aggregate and not any(max(h) < at for h in self._owners(atom.relation, at)):
                return False
        for test in (each for each in clause.body if isinstance(each, Test)):
            if any((each,) in nodes for each in variables(test)):
                one, other = (nodes.get((side,), side) for side in operands(test))
                if test.operator not in ("==", "!=") or not alike(one, other):
                    return False
        return True

    def _owners(self, relation: str, at: int) -> list[Holder]:
        links = (link for link in self._links[relation] if (at,) in link)
        return [each for link in links for each in link if (relation, each[0]) not in self._names]
