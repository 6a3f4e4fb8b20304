"""The two engines behind one interface."""

from collections.abc import Iterable, Mapping

from spade_logic.datalog.closures import find_closures, narrow_closures
from spade_logic.datalog.model import Solver
from spade_logic.datalog.strata import Stratum, stratify
from spade_logic.datalog.syntax import Clause


def arrange(clauses: Iterable[Clause], closures: Mapping[str, str] | None = None) -> list[Stratum]:
    """Validated clauses as the strata to evaluate. `closures` are those defined elsewhere."""
    strata = stratify(clauses)
    return stratify(narrow_closures(strata, {**(closures or {}), **find_closures(strata)}))


def solvers(strata: Iterable[Stratum], engine: str) -> dict[str, Solver]:
    by_relation: dict[str, Solver] = {}
    for stratum in strata:
        by_relation.update(dict.fromkeys(stratum.relations, solver(stratum, engine)))
    return by_relation


def solver(stratum: Stratum, engine: str) -> Solver:
    if engine == "pydatalog":
        from spade_logic.datalog.top_down import pydatalog_solver

        return pydatalog_solver(stratum)
    from spade_logic.datalog.codegen import compile_stratum

    return compile_stratum(stratum)
