"""From rule files to a rulebook. Only a cache miss comes here."""

from collections.abc import Iterable, Mapping, Sequence

from spade_logic.datalog.engines.solvers import arrange, solvers
from spade_logic.datalog.passes.closures import find_closures
from spade_logic.datalog.passes.strata import Stratum
from spade_logic.documents.source import Source
from spade_logic.rulebook.book import Rulebook
from spade_logic.rulebook.declarations import Declarations
from spade_logic.rulebook.definitions import Relation
from spade_logic.support.errors import RuleError


def build(sources: Sequence[Source], schema: Source, undeclared: bool) -> Rulebook:
    declared = Declarations(sources, undeclared)
    _check_inputs(declared.relations, Declarations([schema]).relations)
    strata = arrange([*declared.clauses, *declared.generated])
    return Rulebook(
        declared.rules,
        solvers(strata, "compiled"),
        static_relations(strata, declared.relations),
        find_closures(strata),
        {
            "relations": declared.relations,
            "examples": declared.examples,
            "theorems": declared.theorems,
            "clauses": declared.clauses,
            "generated": declared.generated,
            "strata": strata,
        },
    )


def static_relations(
    strata: Iterable[Stratum], relations: Mapping[str, Relation]
) -> frozenset[str]:
    static = {name for name, relation in relations.items() if relation.from_manifests}
    for stratum in strata:
        if stratum.reads <= static:
            static.update(stratum.relations)
    return frozenset(static)


def _check_inputs(declared: Mapping[str, Relation], supplied: Mapping[str, Relation]) -> None:
    for name, relation in declared.items():
        real = supplied.get(name)
        if relation.role == "input" and (
            real is None
            or list(real.columns.values()) != list(relation.columns.values())
            or real.from_manifests != relation.from_manifests
        ):
            advice = f"it supplies {real.signature}" if real else "declare it with # relation:"
            reason = f"the reader supplies no input {relation.signature}; {advice}"
            raise RuleError(reason, relation.place)
