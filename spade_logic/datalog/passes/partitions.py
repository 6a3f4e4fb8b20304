"""Selection pushdown: finds relations that can be solved for one value of a column at a time.

In `has_trait(Block, Trait, Value)`, a row about one trait follows only from rows about that trait.
So a lookup that names a trait needs just that partition, however many traits there are.
"""

from itertools import islice, product

from spade_logic.datalog.language.syntax import ANY, Atom, Clause
from spade_logic.datalog.language.values import PARTITION
from spade_logic.datalog.passes.sizes import FEW, GROWTH, RARE, Sizes
from spade_logic.datalog.passes.strata import Stratum

_MOST_CHOICES = 100


def partition_columns(stratum: Stratum, sizes: Sizes) -> dict[str, int]:
    """For each relation of the stratum, the column to partition it by; nothing if none pays.

    It pays for a recursion that carries rows from key to key, as along the wires of a pipeline, and
    for a relation that passes its column on to a partitioned one.
    """
    own = [sizes[name] for name in stratum.relations]
    folds = stratum.descent or any(clause.aggregate for clause in stratum.clauses)
    travels = any(
        atom.relation in stratum.relations and atom.terms[:1] != clause.head.terms[:1]
        for clause in stratum.clauses
        for atom in clause.atoms
    )
    if folds or stratum.recursive != travels:
        return {}
    if any(size.rows < GROWTH or size.share <= RARE for size in own):
        return {}
    few = [[at for at, values in enumerate(size.distinct) if 1 < values <= FEW] for size in own]
    # Of several columns, the last is the likeliest to name a property rather than a port.
    for choice in islice(product(*map(reversed, few)), _MOST_CHOICES):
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


def _column_of(atom: Atom, sizes: Sizes) -> int | None:
    return sizes[atom.relation].partition if atom.relation in sizes else None


def one_partition(stratum: Stratum, columns: dict[str, int]) -> Stratum:
    """The stratum, restricted to the one value that the relation PARTITION holds."""

    def restricted(clause: Clause) -> Clause:
        if any(atom.relation in columns for atom in clause.atoms):
            return clause
        value = clause.head.terms[columns[clause.head.relation]]
        return clause._replace(body=(Atom(PARTITION, (value,), clause.place), *clause.body))

    return stratum._replace(clauses=tuple(map(restricted, stratum.clauses)))
