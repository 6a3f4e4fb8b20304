"""The two engines behind one interface."""

from collections.abc import Sequence
from functools import partial

from spade_logic.datalog.engines.model import Partitioned, Solver
from spade_logic.datalog.engines.representatives import Group, SharedSolver
from spade_logic.datalog.engines.runtime import search
from spade_logic.datalog.passes.partitions import one_partition
from spade_logic.datalog.passes.strata import Stratum


def solvers(strata: Sequence[Stratum], engine: str) -> dict[str, Solver]:
    by_relation: dict[str, Solver] = {}
    for stratum in strata:
        by_relation.update(dict.fromkeys(stratum.relations, solver(stratum, engine)))
    sharings = dict.fromkeys(stratum.sharing for stratum in strata)
    groups = {sharing: Group(sharing, by_relation) for sharing in sharings if sharing}
    for stratum in strata:
        if stratum.sharing:
            group = groups[stratum.sharing]
            by_relation.update({name: SharedSolver(name, group) for name in stratum.relations})
    return by_relation


def solver(stratum: Stratum, engine: str) -> Solver:
    if stratum.search:
        return partial(search, stratum.relations[0], *stratum.search)
    if engine == "pydatalog":
        from spade_logic.datalog.engines.pydatalog import pydatalog_solver

        return pydatalog_solver(stratum)
    from spade_logic.datalog.engines.codegen import compile_stratum

    sizes = stratum.sizes or {}
    columns = {
        n: at for n in stratum.relations if n in sizes if (at := sizes[n].partition) is not None
    }
    whole = compile_stratum(stratum)
    if not columns:
        return whole
    return Partitioned(whole, compile_stratum(one_partition(stratum, columns)), columns)
