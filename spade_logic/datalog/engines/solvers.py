"""The two engines behind one interface."""

from collections.abc import Iterable, Mapping

from spade_logic.datalog.engines.model import Solver
from spade_logic.datalog.engines.searches import SearchSolver
from spade_logic.datalog.language.syntax import Clause
from spade_logic.datalog.passes.closures import find_closures, narrow_closures
from spade_logic.datalog.passes.strata import Stratum, refuse_deep_chains, stratify


def arrange(clauses: Iterable[Clause], closures: Mapping[str, str] | None = None) -> list[Stratum]:
    """Validated clauses as the strata to evaluate. `closures` are those defined elsewhere."""
    strata = stratify(clauses)
    strata = narrow_closures(strata, {**(closures or {}), **find_closures(strata)})
    refuse_deep_chains(strata)
    return strata


def solvers(strata: Iterable[Stratum], engine: str) -> dict[str, Solver]:
    by_relation: dict[str, Solver] = {}
    for stratum in strata:
        by_relation.update(dict.fromkeys(stratum.relations, solver(stratum, engine)))
    return by_relation


def solver(stratum: Stratum, engine: str) -> Solver:
    if stratum.search:
        return SearchSolver(stratum.relations[0], *stratum.search)
    if engine == "pydatalog":
        from spade_logic.datalog.engines.pydatalog import pydatalog_solver

        return pydatalog_solver(stratum)
    from spade_logic.datalog.engines.codegen import compile_stratum

    return compile_stratum(stratum)
