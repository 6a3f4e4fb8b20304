"""Selection pushdown: finds relations that can be solved for one value of a column at a time.

In `has_trait(Block, Trait, Value)`, a row about one trait follows only from rows about that trait.
So a lookup that names a trait needs just that partition, however many traits there are.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, product

from spade_logic.datalog.language.syntax import ANY, Atom, Clause
from spade_logic.datalog.language.values import PARTITION
from spade_logic.datalog.passes.joins import Joins
from spade_logic.datalog.passes.sizes import FEW, GROWTH, RARE, Size, Sizes
from spade_logic.datalog.passes.strata import Stratum

_MOST_CHOICES = 100


def partition_columns(stratum: Stratum, sizes: Sizes) -> dict[str, int]:
    """For each relation of the stratum, the column to partition it by; nothing if none pays.

    It pays for a recursion that carries rows from key to key, as along the wires of a pipeline, and
    for a relation that passes its column on to a partitioned one.
    """
    travels = any(
        atom.relation in stratum.relations and atom.terms[:1] != clause.head.terms[:1]
        for clause in stratum.clauses
        for atom in clause.atoms
    )
    if stratum.recursive != travels:
        return {}
    for choice in islice(product(*_eligible(stratum, sizes)), _MOST_CHOICES):
        columns = dict(zip(stratum.relations, choice, strict=True))
        reads = [
            (atom.relation in columns, atom.terms[at] == head.terms[columns[head.relation]] != ANY)
            for clause in stratum.clauses
            for head, atom in product([clause.head], clause.atoms)
            if (at := columns.get(atom.relation, _column_of(atom, sizes))) is not None
        ]
        if all(kept for recursive, kept in reads if recursive) and any(kept for _, kept in reads):
            return columns
    return {}


def _eligible(stratum: Stratum, sizes: Sizes) -> Iterator[list[int]]:
    """For each relation, the columns with few values, if it is large and has no aggregate."""
    folds = stratum.descent or any(clause.aggregate for clause in stratum.clauses)
    for size in map(sizes.__getitem__, stratum.relations):
        few = [at for at, values in enumerate(size.distinct) if 1 < values <= FEW]
        # Of several columns, the last is the likeliest to name a property rather than a port.
        yield [] if folds or size.rows < GROWTH or size.share <= RARE else few[::-1]


def _column_of(atom: Atom, sizes: Sizes) -> int | None:
    return sizes[atom.relation].partition if atom.relation in sizes else None


def push_down(strata: Sequence[Stratum], sizes: dict[str, Size]) -> None:
    """Also partition each relation from which a partitioned one copies its column."""
    copied: dict[str, int] = {}
    for stratum in reversed(strata):
        name = stratum.relations[0]
        undecided = sizes[name].partition is None and not (stratum.recursive or stratum.search)
        if undecided and copied.get(name) in next(_eligible(stratum, sizes)):
            sizes[name] = sizes[name]._replace(partition=copied[name])
        for clause in stratum.clauses:
            if (column := sizes[clause.head.relation].partition) is not None:
                value = clause.head.terms[column]
                sources = (atom for atom in clause.atoms if value in atom.terms)
                copied |= {atom.relation: atom.terms.index(value) for atom in sources}


def one_partition(stratum: Stratum, columns: Mapping[str, int]) -> Stratum:
    """The stratum, restricted to the one value that the relation PARTITION holds."""
    sizes = {**(stratum.sizes or {}), PARTITION: Size(1, (1,))}

    def restricted(clause: Clause) -> Clause:
        if any(atom.relation in columns for atom in clause.atoms):
            return clause
        value = Atom(PARTITION, (clause.head.terms[columns[clause.head.relation]],), clause.place)
        joins = Joins((value, *clause.body), clause.collected, sizes)
        return clause._replace(body=joins.starting_with(value).order)

    return stratum._replace(clauses=tuple(map(restricted, stratum.clauses)))
