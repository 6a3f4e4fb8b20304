"""Finds the local relations: those whose rows for one key follow from a few rows about that key.

A block's wiring is an example. The block is the key, and its sources are its neighbours. Two blocks
with equal types, references and source types have the same wiring, whatever they are called.

A column is opaque if it has too many values for two keys to be likely to share one: a name, or free
text. A relation's key is its first column, if that is opaque. A relation is local if its clauses
read only static relations, rows of the head's key and rows of that key's neighbours, and only copy
or match opaque values.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from spade_logic.datalog.language.syntax import (
    ANY,
    Atom,
    Clause,
    Term,
    Var,
    variables,
    variables_in,
)
from spade_logic.datalog.passes.descent import head_terms
from spade_logic.datalog.passes.sizes import GROWTH, RARE, SELECTED, Sizes
from spade_logic.datalog.passes.strata import Stratum


class Cell(NamedTuple):
    """A column that a local relation reads, in the rows of its key or of the key's neighbours."""

    relation: str
    column: int
    of_neighbour: bool


ReadSet = frozenset[Cell]
"""The cells that a local relation depends on. They belong to relations that are not local."""


Columns = Mapping[str, set[int]]
"""Some columns of each relation."""


def columns_with_many_values(strata: Sequence[Stratum], sizes: Sizes, least: float) -> Columns:
    """The inputs' columns that have at least this many values, and those that copy from them."""
    columns = {
        name: {at for at, values in enumerate(size.distinct) if values >= least}
        for name, size in sizes.items()
    }
    for stratum in strata:
        columns.update({name: {0, 1} if stratum.search else set() for name in stratum.relations})
        for _ in range(len(stratum.relations) + stratum.recursive):
            for clause in stratum.clauses:
                names = variables_of_columns((a for a in clause.atoms if not a.negated), columns)
                terms = enumerate(head_terms(clause))
                columns[clause.head.relation] |= {at for at, term in terms if term in names}
    return columns


def variables_of_columns(atoms: Iterable[Atom], columns: Columns) -> set[Term]:
    return set(variables_in(a.terms[at] for a in atoms for at in columns.get(a.relation, ())))


class _NotLocal(Exception):
    pass


class Locality:
    def __init__(self, strata: Sequence[Stratum], sizes: Sizes) -> None:
        self._sizes = sizes
        self.opaque = columns_with_many_values(strata, sizes, GROWTH)
        self.read_sets: dict[str, ReadSet] = {}
        for stratum in strata:
            try:
                self.read_sets.update(dict.fromkeys(stratum.relations, self._of_stratum(stratum)))
            except _NotLocal:
                continue

    def links(self, read_set: ReadSet) -> list[Cell]:
        """The cells that name neighbours."""
        return [c for c in read_set if c.column and c.column in self.opaque[c.relation]]

    def _of_stratum(self, stratum: Stratum) -> ReadSet:
        _require(not stratum.search and not (stratum.descent and stratum.descent.edge))
        cells = (cell for clause in stratum.clauses for cell in self._of_clause(clause, stratum))
        read_set = frozenset(cells)
        _require(len(self.links(read_set)) <= 1)
        return read_set

    def _of_clause(self, clause: Clause, stratum: Stratum) -> Iterator[Cell]:
        _require(all(atom.relation in self._sizes for atom in clause.atoms))
        # Signatures would read a partitioned relation whole.
        _require(
            all(self._sizes[a.relation].partition is None for a in (clause.head, *clause.atoms))
        )
        keyed = [atom for atom in clause.atoms if not self._sizes[atom.relation].static]
        _require(all(0 in self.opaque[atom.relation] for atom in (clause.head, *keyed)))
        key = clause.head.terms[0]
        own = [atom for atom in keyed if atom.terms[0] == key and not atom.negated]
        # A clause that starts from a usually empty relation costs nothing as it is.
        _require(bool(own) and all(self._sizes[atom.relation].share > RARE for atom in own))
        _require(self._sizes[clause.head.relation].share != SELECTED)
        names = variables_of_columns(own, self.opaque)
        self._require_only_matching(clause, keyed, names)
        occurrences = [*variables(*clause.body), *variables_in(clause.collected)]
        for atom in keyed:
            of_neighbour = atom.terms[0] != key
            if atom.relation in stratum.relations:
                _require(not of_neighbour)
                continue
            used = (
                Cell(atom.relation, at, False)
                for at, term in enumerate(atom.terms)
                if not isinstance(term, Var) or occurrences.count(term) > 1
            )
            cells = self.read_sets.get(atom.relation) or frozenset(used)
            if of_neighbour:
                _require(not self.links(cells))
            yield from (
                cell._replace(of_neighbour=True) if of_neighbour else cell for cell in cells
            )

    def _require_only_matching(self, clause: Clause, keyed: list[Atom], names: set[Term]) -> None:
        """Refuse a clause that computes with an opaque value, or moves its key."""
        key, aggregate = clause.head.terms[0], clause.aggregate
        for atom in clause.head, *keyed:
            _require(atom.terms[0] in names and key not in atom.terms[1:])
            for at, term in enumerate(atom.terms):
                _require(term == ANY or (term in names) == (at in self.opaque[atom.relation]))
        _require(names.isdisjoint(variables(*(c for c in clause.body if c not in keyed))))
        if aggregate:
            _require(aggregate.function != "set_")  # Its numbers depend on the other groups.
            grouped = aggregate.layout(clause.head.terms[:-1])[1]
            group, compared = clause.collected[:grouped], clause.collected[grouped:]
            _require(key in group and names.isdisjoint(set(compared) - set(group)))


def _require(holds: bool) -> None:
    if not holds:
        raise _NotLocal
