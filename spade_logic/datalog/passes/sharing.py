"""Chooses which local relations are memoised: solved once for all the keys with equal inputs.

To tell which keys have equal inputs costs a pass over those inputs. So a read set is chosen only if
the relations that rest on it would cost more than that.
"""

from collections import Counter
from collections.abc import Mapping

from spade_logic.datalog.passes.locality import Locality, ReadSet
from spade_logic.datalog.passes.program import Program
from spade_logic.datalog.passes.sizes import MANY
from spade_logic.datalog.passes.strata import Stratum
from spade_logic.datalog.signatures import Reading, Sharing

# Reading one relation into signatures costs about as much as this many conditions.
_COST_OF_READING = 3
# A condition that few keys reach still costs this much.
_LEAST_WORK = 0.25


def choose_sharings(program: Program) -> dict[str, Sharing]:
    """The sharing of each relation that it is likely to pay for."""
    strata = program.strata
    locality = Locality(strata, program.sizes)
    read_sets = locality.read_sets
    order = {name: at for at, each in enumerate(strata) for name in each.relations}
    work = {each.relations[0]: _work(each, program) for each in strata}
    readings = {each: _readings(each, locality) for each in dict.fromkeys(read_sets.values())}
    solvable = {each: _solvable(each, order, locality) for each in readings}
    chosen: list[ReadSet] = []

    def gain(read_set: ReadSet) -> float:
        relations = solvable[read_set].difference(*map(solvable.__getitem__, chosen))
        unpaid = set(readings[read_set]).difference(*map(readings.__getitem__, chosen))
        return sum(work.get(name, 0) for name in relations) - _COST_OF_READING * len(unpaid)

    # The best gain for each reading first, so that a small read set is not lost in a large one.
    while gainful := [read_set for read_set in readings if gain(read_set) > 0]:
        chosen.append(max(gainful, key=lambda read_set: gain(read_set) / len(read_set)))
    sharings: dict[str, Sharing] = {}
    for read_set in sorted(chosen, key=len):
        within = [name for name, own in read_sets.items() if own <= read_set]
        copied = frozenset(name for name in within if locality.opaque[name] == {0})
        sharing = Sharing(readings[read_set], tuple(within), copied)
        sharings = dict.fromkeys(solvable[read_set], sharing) | sharings
    return sharings


def _solvable(read_set: ReadSet, order: Mapping[str, int], locality: Locality) -> set[str]:
    """The relations that can be memoised on this read set.

    Each must be in a later stratum than the whole set, or its signatures would depend on itself.
    """
    last = max(order.get(cell.relation, -1) for cell in read_set)
    read_sets = locality.read_sets.items()
    return {name for name, own in read_sets if own <= read_set and order[name] > last}


def _work(stratum: Stratum, program: Program) -> float:
    """What the stratum costs on a usual input, in conditions for each key."""
    if program.rare and program.usage.everyday.isdisjoint(stratum.relations):
        return 0
    atoms = (atom for clause in stratum.clauses for atom in clause.atoms)
    keys_concerned = min(1, program.sizes[stratum.relations[0]].rows / MANY)
    return max(keys_concerned, _LEAST_WORK) * sum(not program.is_static(atom) for atom in atoms)


def _readings(read_set: ReadSet, locality: Locality) -> tuple[Reading, ...]:
    """The read set, relation by relation. Common ones come first, so that sets share a prefix."""
    links = locality.links(read_set)
    read = Counter(part for each in locality.read_sets.values() for part in _parts(each))
    readings = []
    for of_neighbour, relation in _parts(read_set):
        cells = [c for c in read_set if (c.relation, c.of_neighbour) == (relation, of_neighbour)]
        columns = tuple(sorted(cell.column for cell in cells if cell.column and cell not in links))
        link = links[0][:2] if of_neighbour or set(links) & set(cells) else None
        readings.append(Reading(of_neighbour, relation, columns, link))
    return tuple(sorted(readings, key=lambda each: (-read[each[:2]], each[:2])))


def _parts(read_set: ReadSet) -> set[tuple[bool, str]]:
    return {(cell.of_neighbour, cell.relation) for cell in read_set}
