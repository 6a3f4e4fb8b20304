"""Choosing the local relations that are solved once for all the keys with equal inputs."""

from collections import Counter
from collections.abc import Mapping

from spade_logic.datalog.passes.locality import Footprint, Locality
from spade_logic.datalog.passes.program import Program
from spade_logic.datalog.passes.sizes import MANY
from spade_logic.datalog.passes.strata import Stratum
from spade_logic.datalog.signatures import Reading, Sharing

# Reading one relation into signatures costs about as much as this many conditions.
_COST_OF_READING = 3
# A condition that few keys reach still costs this much.
_LEAST_WORK = 0.25


def share(program: Program) -> list[Stratum]:
    """The program's strata, marked with their `sharing` wherever it is likely to pay."""
    strata = program.strata
    locality = Locality(strata, program.sizes)
    footprints = locality.footprints
    order = {name: at for at, each in enumerate(strata) for name in each.relations}
    work = {each.relations[0]: _work(each, program) for each in strata}
    readings = {each: _readings(each, locality) for each in dict.fromkeys(footprints.values())}
    solvable = {each: _solvable(each, order, locality) for each in readings}
    chosen: list[Footprint] = []

    def gain(footprint: Footprint) -> float:
        relations = solvable[footprint].difference(*map(solvable.__getitem__, chosen))
        unpaid = set(readings[footprint]).difference(*map(readings.__getitem__, chosen))
        return sum(work.get(name, 0) for name in relations) - _COST_OF_READING * len(unpaid)

    # The best gain for each reading first, so that a small footprint is not lost in a large one.
    while gainful := [footprint for footprint in readings if gain(footprint) > 0]:
        chosen.append(max(gainful, key=lambda footprint: gain(footprint) / len(footprint)))
    sharings: dict[str, Sharing] = {}
    for footprint in sorted(chosen, key=len):
        within = [name for name, own in footprints.items() if own <= footprint]
        copied = frozenset(name for name in within if locality.opaque[name] == {0})
        sharing = Sharing(readings[footprint], tuple(within), copied)
        sharings = dict.fromkeys(solvable[footprint], sharing) | sharings
    return [stratum._replace(sharing=sharings.get(stratum.relations[0])) for stratum in strata]


def _solvable(footprint: Footprint, order: Mapping[str, int], locality: Locality) -> set[str]:
    """Only relations that come after all that the signatures read, or the two could wait on each
    other.
    """
    last = max(order.get(cell.relation, -1) for cell in footprint)
    footprints = locality.footprints.items()
    return {name for name, own in footprints if own <= footprint and order[name] > last}


def _work(stratum: Stratum, program: Program) -> float:
    """What the stratum costs on a usual input, in conditions for each key."""
    if program.rare and program.usage.everyday.isdisjoint(stratum.relations):
        return 0
    atoms = (atom for clause in stratum.clauses for atom in clause.atoms)
    keys_concerned = min(1, program.sizes[stratum.relations[0]].rows / MANY)
    return max(keys_concerned, _LEAST_WORK) * sum(not program.is_static(atom) for atom in atoms)


def _readings(footprint: Footprint, locality: Locality) -> tuple[Reading, ...]:
    """What most footprints read comes first, so that their readings start alike."""
    links = locality.links(footprint)
    read = Counter(part for each in locality.footprints.values() for part in _parts(each))
    readings = []
    for of_neighbour, relation in _parts(footprint):
        cells = [c for c in footprint if (c.relation, c.of_neighbour) == (relation, of_neighbour)]
        columns = tuple(sorted(cell.column for cell in cells if cell.column and cell not in links))
        link = links[0][:2] if of_neighbour or set(links) & set(cells) else None
        readings.append(Reading(of_neighbour, relation, columns, link))
    return tuple(sorted(readings, key=lambda each: (-read[each[:2]], each[:2])))


def _parts(footprint: Footprint) -> set[tuple[bool, str]]:
    return {(cell.of_neighbour, cell.relation) for cell in footprint}
