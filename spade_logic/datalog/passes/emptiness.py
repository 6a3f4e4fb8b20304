"""Which relations must be empty if another is."""

from collections.abc import Iterable, Set

from spade_logic.datalog.passes.strata import Stratum


def empty_without(strata: Iterable[Stratum], static: Set[str]) -> dict[str, list[str]]:
    """For each relation that is not static, those that cannot get a first row unless it has one."""
    resting: dict[str, list[str]] = {}
    for stratum in strata:
        for needed in sorted(_needed(stratum) - static):
            resting.setdefault(needed, []).extend(stratum.relations)
    return resting


def _needed(stratum: Stratum) -> Set[str]:
    joined = [{a.relation for a in each.atoms if not a.negated} for each in stratum.clauses]
    return stratum.reads.intersection(*(j for j in joined if j.isdisjoint(stratum.relations)))
