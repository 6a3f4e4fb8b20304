"""Choosing the local relations that are solved once for all the keys with equal inputs."""

from collections import Counter
from collections.abc import Sequence

from spade_logic.datalog.passes.locality import Footprint, Locality
from spade_logic.datalog.passes.sizes import Sizes
from spade_logic.datalog.passes.strata import Stratum, beneath
from spade_logic.datalog.signatures import Reading, Sharing

# Reading one relation into signatures costs about as much as this many conditions.
_COST_OF_READING = 5


def share(strata: Sequence[Stratum], sizes: Sizes) -> list[Stratum]:
    """The same strata, marked with their `sharing` wherever it is likely to pay."""
    locality = Locality(strata, sizes)
    footprints = locality.footprints
    local = {each.relations[0]: each for each in strata if each.relations[0] in footprints}
    candidates = {
        footprint: _solvable(footprint, strata, locality) & local.keys()
        for footprint in dict.fromkeys(footprints.values())
    }
    readings = {footprint: _readings(footprint, locality) for footprint in candidates}
    chosen: dict[str, Sharing] = {}

    def gain(footprint: Footprint) -> int:
        saved = sum(_work(local[name], sizes) for name in candidates[footprint] - chosen.keys())
        paid = {reading for sharing in chosen.values() for reading in sharing.readings}
        return saved - _COST_OF_READING * len(set(readings[footprint]) - paid)

    while candidates and gain(best := max(candidates, key=gain)) > 0:
        within = [name for name, footprint in footprints.items() if footprint <= best]
        plain = (name for name in within if locality.opaque[name] == {0})
        sharing = Sharing(readings[best], tuple(within), frozenset(plain))
        chosen = dict.fromkeys(candidates.pop(best), sharing) | chosen
    return [stratum._replace(sharing=chosen.get(stratum.relations[0])) for stratum in strata]


def _solvable(footprint: Footprint, strata: Sequence[Stratum], locality: Locality) -> set[str]:
    """A relation that the signatures themselves rest on cannot wait for them."""
    covered = {name for name, own in locality.footprints.items() if own <= footprint}
    return covered - beneath((cell.relation for cell in footprint), strata)


def _work(stratum: Stratum, sizes: Sizes) -> int:
    atoms = (atom for clause in stratum.clauses for atom in clause.atoms)
    return sum(not sizes[atom.relation].static for atom in atoms) + 1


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
