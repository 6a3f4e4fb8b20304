"""From rule files to a rulebook. Only a cache miss comes here."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence

from spade_logic.datalog.engines.solvers import solvers
from spade_logic.datalog.language.dependencies import resting_on
from spade_logic.datalog.language.syntax import Clause
from spade_logic.datalog.passes.arranging import arrange
from spade_logic.datalog.passes.file_column import with_file_column
from spade_logic.datalog.passes.strata import Stratum
from spade_logic.datalog.passes.transitivity import find_closures
from spade_logic.documents.source import Source
from spade_logic.rulebook.book import Rulebook
from spade_logic.rulebook.declarations import Declarations, parse_rule_file
from spade_logic.rulebook.definitions import Relation
from spade_logic.rulebook.finding_clauses import finding_clauses
from spade_logic.rulebook.input_sizes import input_sizes
from spade_logic.rulebook.interface import IGNORED, INTERFACE
from spade_logic.rulebook.unused_types import seeing_unused_types
from spade_logic.support.errors import Place, RuleError
from spade_logic.support.resources import BUILT_IN_SCHEMA


def build(
    sources: Sequence[Source],
    built_in: Collection[str],
    undeclared: bool = False,
    base: Rulebook | None = None,
) -> Rulebook:
    """`built_in` are the paths of the sources that are, or stand in for, the built-in rules.

    `base` is those sources already built. What the others leave as it is, is not built again.
    """
    known = {file.path: file for file in (base.files if base else ())}
    files = [known.get(s.path) or parse_rule_file(s, s.path in built_in) for s in sources]
    schema = known.get(BUILT_IN_SCHEMA) or parse_rule_file(Source.read(BUILT_IN_SCHEMA), True)
    declared = Declarations(files, undeclared)
    _check_inputs(declared.relations, Declarations([schema]).relations)
    _check_interface(declared.relations, Place(os.path.commonpath(list(built_in))))
    rules = declared.rules.values()
    own = [rule.name for rule in rules if rule.place.path in built_in]
    generated = [*declared.hint_clauses, *finding_clauses(rules, own, declared.clauses)]
    findings = {name for name, each in declared.relations.items() if each.role == "finding"}
    clauses = [*declared.clauses, *generated]
    sizes = input_sizes(declared.relations.values(), clauses)
    of_user = (each.head.relation for each in clauses if each.place.path not in built_in)
    changed = resting_on(of_user, clauses)
    # Findings that are built apart from the rest would share less work with it.
    if base and changed.isdisjoint(findings & base.relations.keys()):
        kept, added = _on_top(base, clauses, changed, findings)
    else:
        kept, added = [], arrange(clauses, sizes=sizes, rare=findings)
    strata = [*kept, *added]
    sizes |= {name: each.sizes[name] for each in strata if each.sizes for name in each.relations}
    static = _static_relations(strata, declared.relations)
    compiled = solvers(added, "compiled")
    batch_solvers = solvers([*with_file_column(added, static)], "compiled")
    if base and kept:
        names = [name for stratum in kept for name in stratum.relations]
        compiled = {name: base.compiled[name] for name in names} | compiled
        outdated = base.compiled.keys() - names
        still = {name: each for name, each in base.batch_solvers.items() if name not in outdated}
        batch_solvers = still | batch_solvers
    return Rulebook(
        declared.rules,
        compiled,
        static,
        seeing_unused_types(clauses, declared.relations, static),
        _selective_relations(strata),
        {name: edge for name, edge in find_closures(strata).items() if edge in declared.relations},
        {
            "files": files,
            "relations": declared.relations,
            "examples": declared.examples,
            "theorems": declared.theorems,
            "clauses": declared.clauses,
            "generated": generated,
            "strata": strata,
            "batch_solvers": batch_solvers,
            "sizes": {name: sizes[name] for name in declared.relations if name in sizes},
        },
    )


def _on_top(
    base: Rulebook, clauses: Sequence[Clause], changed: set[str], findings: set[str]
) -> tuple[list[Stratum], list[Stratum]]:
    """The strata of `base` that still hold, and those that the changed relations need."""
    own = [clause for clause in clauses if clause.head.relation in changed]
    sizes = {name: size for name, size in base.sizes.items() if name not in changed}
    added = arrange(own, base.closures, sizes, findings)
    outdated = {name for stratum in added for name in stratum.relations}
    kept = []
    for stratum in base.strata:
        if outdated.isdisjoint([*stratum.relations, *stratum.reads]):
            kept.append(stratum)
        else:
            outdated.update(stratum.relations)
    return kept, added


def _selective_relations(strata: Iterable[Stratum]) -> frozenset[str]:
    selective = {IGNORED}
    for stratum in strata:
        if not selective.isdisjoint(stratum.reads):
            selective.update(stratum.relations)
    return frozenset(selective)


def _static_relations(
    strata: Sequence[Stratum], relations: Mapping[str, Relation]
) -> frozenset[str]:
    """Those that are the same for every pipeline. That includes a table which nobody has filled."""
    derived = {name for stratum in strata for name in stratum.relations}
    static = {
        name
        for name, relation in relations.items()
        if relation.from_manifests or not (relation.role == "input" or name in derived)
    }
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


def _check_interface(declared: Mapping[str, Relation], folder: Place) -> None:
    for name, kinds in INTERFACE.items():
        relation = declared.get(name)
        if relation is None or relation.private or tuple(relation.columns.values()) != kinds:
            needed = f"{name}({', '.join(kinds)})"
            reason = f"spade-logic reads {needed} from the rules; declare and share it so"
            raise RuleError(reason, relation.place if relation else folder)
