"""Builds a rulebook from rule files. Only a cache miss comes here.

Besides compiling the clauses, this works out what a check may assume in order to save time: the
sizes of the inputs, which relations are static, and which need the manifests of unused types.
"""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from math import prod

from spade_logic.datalog.engines.model import Solver
from spade_logic.datalog.engines.quotient import QuotientProgram
from spade_logic.datalog.engines.solvers import solvers
from spade_logic.datalog.language.dependencies import resting_on, underlying
from spade_logic.datalog.language.syntax import ANY, Atom, Clause, Term
from spade_logic.datalog.passes.arranging import arrange
from spade_logic.datalog.passes.closures import find_closures
from spade_logic.datalog.passes.file_column import with_file_column
from spade_logic.datalog.passes.locality import columns_with_many_values
from spade_logic.datalog.passes.quotient import over_approximate
from spade_logic.datalog.passes.sizes import FEW, GROWTH, MANY, RARE, SOME, Size
from spade_logic.datalog.passes.strata import Stratum, above, beneath, stratum_of
from spade_logic.documents.source import Source
from spade_logic.rulebook.book import Rulebook
from spade_logic.rulebook.declarations import Declarations, parse_rule_file
from spade_logic.rulebook.definitions import Relation
from spade_logic.rulebook.finding_clauses import finding_clauses
from spade_logic.rulebook.interface import (
    ARGUMENT,
    ARGUMENT_VALUE,
    FEEDS,
    HAS_TYPE,
    IGNORED,
    INSIDE_MAP,
    INTERFACE,
    WITHHOLDS_LOCKFILE,
)
from spade_logic.support.errors import Place, RuleError
from spade_logic.support.resources import BUILT_IN_SCHEMA, is_built_in

# For the join planner: how many values a column of an input has.
_TYPES = 1e5
_TEXTS = GROWTH
"""Free text may be different in every block, or the same in all."""
_PER_KEY = 4.0
"""The ports of a type, or the keys of a block."""

_VALUES_BY_KIND = {
    **dict.fromkeys(["block", "id", "position"], MANY),
    "value": _TEXTS,
    "type": _TYPES,
    "index": SOME,
}
_VALUES_BY_COLUMN = {
    **dict.fromkeys(["Order", "Start", "End"], MANY),
    **dict.fromkeys(["Text", "Number", "Rewritten", "Trimmed", "Host", "Folder"], _TEXTS),
    "Digest": _TEXTS,
    "Place": SOME,
}
# The same for rules/comparison, by the column's name. Any other column grows with the pipeline.
_FEW_VALUES = {"Side": 2.0, "Index": 4.0, "Output": 4.0, "Input": 4.0, "Depth": 4.0, "Part": 4.0}
_FEW_VALUES |= {"Type": 1000.0, "Name": 30.0, "Value": 30.0, "Version": 30.0}


def build(
    sources: Sequence[Source],
    built_in: Collection[str],
    undeclared: bool = False,
    base: Rulebook | None = None,
) -> Rulebook:
    """`built_in` are the paths of the sources that are, or stand in for, the built-in rules.

    `base` is a rulebook of those sources alone. Its strata are reused where nothing changes them.
    """
    known = {file.path: file for file in (base.files if base else ())}
    files = [known.get(s.path) or parse_rule_file(s, s.path in built_in) for s in sources]
    schema = known.get(BUILT_IN_SCHEMA) or parse_rule_file(Source.read(BUILT_IN_SCHEMA), True)
    declared = Declarations(files, undeclared, checked=known)
    _check_inputs(declared.relations, Declarations([schema]).relations)
    _check_interface(declared.relations, Place(os.path.commonpath(list(built_in))))
    rules = declared.rules.values()
    own = [rule.name for rule in rules if rule.place.path in built_in]
    generated = [*declared.hint_clauses, *finding_clauses(rules, own, declared.clauses)]
    findings = {name for name, each in declared.relations.items() if each.role == "finding"}
    clauses = [*declared.clauses, *generated]
    sizes = _input_sizes(declared.relations.values(), clauses)
    of_user = [each for each in clauses if each.place.path not in built_in]
    # More rows in a static table change no join order, so its readers can stay as they are.
    tables = base.static if base else frozenset()
    changed = resting_on(
        (c.head.relation for c in of_user if c.body or c.head.relation not in tables), clauses
    )
    facts = [each for each in of_user if each.head.relation not in changed]
    # If the user's clauses change a built-in finding, all is planned again, to share more work.
    if base and changed.isdisjoint(findings & base.relations.keys()):
        kept, added = _on_top(base, clauses, changed, findings)
        kept, refilled = _with_facts(kept, facts)
    else:
        kept, refilled = [], []
        added = arrange(clauses, sizes=sizes, rare={*findings, WITHHOLDS_LOCKFILE})
    strata = [*kept, *added]
    sizes |= {name: each.sizes[name] for each in strata if each.sizes for name in each.relations}
    static = _static_relations(strata, declared.relations)
    compiled = solvers([*refilled, *added], "compiled")
    batch_solvers = solvers([*with_file_column(added, static)], "compiled")
    if base and kept:
        names = [name for stratum in kept for name in stratum.relations]
        compiled = {n: base.compiled[n] for n in names if n not in compiled} | compiled
        outdated = base.compiled.keys() - names
        still = {name: each for name, each in base.batch_solvers.items() if name not in outdated}
        batch_solvers = still | batch_solvers
        quotient = base.quotient._replace(worth_trying=base.quotient.worth_trying - outdated)
    else:
        quotient = quotient_program(strata, static)
    return Rulebook(
        declared.rules,
        compiled,
        static,
        _seeing_unused_types(clauses, declared.relations, static),
        above({IGNORED}, strata),
        {name: edge for name, edge in find_closures(strata).items() if edge in declared.relations},
        {
            "files": files,
            "relations": declared.relations,
            "users_facts": [
                (table, clause.head.terms, clause.place)
                for clause in declared.clauses
                if not clause.body and clause.place.path not in built_in
                if (table := declared.relations.get(clause.head.relation))
                and table.place.path in built_in
            ],
            "hints": declared.hints,
            "examples": declared.examples,
            "theorems": declared.theorems,
            "clauses": declared.clauses,
            "generated": generated,
            "strata": strata,
            "quotient": quotient,
            "related_findings": _related(findings, strata),
            "batch_solvers": batch_solvers,
            "sizes": {name: sizes[name] for name in declared.relations if name in sizes},
        },
    )


def _related(findings: Set[str], strata: Sequence[Stratum]) -> list[Set[str]]:
    """Groups of findings that rest on the same costly relations: on maps, on wires, or on args."""
    groups: list[Set[str]] = []
    for costly in {INSIDE_MAP}, {FEEDS}, {ARGUMENT, ARGUMENT_VALUE}:
        groups.append(above(costly, strata).intersection(findings).difference(*groups))
    return groups


def quotient_program(strata: Sequence[Stratum], static: Set[str]) -> QuotientProgram:
    sizes = {name: size for stratum in strata for name, size in (stratum.sizes or {}).items()}
    columns = columns_with_many_values(strata, sizes, MANY)
    merged = {name: each for name, each in columns.items() if name not in static}
    derivable = over_approximate(strata, merged, static)
    # Blocks repeat the same few args, so it is the rules about those that merging makes quick.
    args = {ARGUMENT, ARGUMENT_VALUE}
    worth_trying = above(args, derivable) - args
    needed = beneath(worth_trying, derivable)
    used = [stratum for stratum in derivable if stratum.relations[0] in needed]
    return QuotientProgram(solvers(used, "compiled"), merged, HAS_TYPE, worth_trying)


def build_program(sources: Sequence[Source], engine: str) -> dict[str, Solver]:
    """The solvers of clauses that have their own schema, and no findings."""
    declared = Declarations([parse_rule_file(source, True) for source in sources])
    sizes = {}
    for relation in declared.relations.values():
        if relation.role == "input":
            distinct = tuple(_FEW_VALUES.get(column, MANY) for column in relation.columns)
            sizes[relation.name] = Size(4 * max(distinct), distinct)
    return solvers(arrange(declared.clauses, sizes=sizes), engine)


def _on_top(
    base: Rulebook, clauses: Sequence[Clause], changed: set[str], findings: set[str]
) -> tuple[list[Stratum], list[Stratum]]:
    """The strata of `base` that still hold, and those that the changed relations need."""
    own = [clause for clause in clauses if clause.head.relation in changed]
    sizes = {name: size for name, size in base.sizes.items() if name not in changed}
    added = arrange(own, base.closures, sizes, {*findings, WITHHOLDS_LOCKFILE})
    outdated = above({name for stratum in added for name in stratum.relations}, base.strata)
    return [each for each in base.strata if outdated.isdisjoint(each.relations)], added


def _with_facts(
    strata: Sequence[Stratum], facts: Iterable[Clause]
) -> tuple[list[Stratum], list[Stratum]]:
    """The strata with these facts put in, and those among them that have changed."""
    by_table: dict[str, list[Clause]] = {}
    for fact in facts:
        by_table.setdefault(fact.head.relation, []).append(fact)
    every, changed = [], []
    for stratum in strata:
        if own := [fact for name in stratum.relations for fact in by_table.pop(name, ())]:
            stratum = stratum._replace(clauses=(*stratum.clauses, *own))
            changed.append(stratum)
        every.append(stratum)
    new = list(map(stratum_of, by_table.values()))
    return [*new, *every], [*new, *changed]


def _static_relations(
    strata: Sequence[Stratum], relations: Mapping[str, Relation]
) -> frozenset[str]:
    """The relations that are the same for every pipeline, which includes unfilled tables."""
    derived = {name for stratum in strata for name in stratum.relations}
    varying = (r.name for r in relations.values() if r.role == "input" and not r.from_manifests)
    return frozenset({*relations, *derived}) - above(varying, strata)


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


def _input_sizes(relations: Iterable[Relation], clauses: Iterable[Clause]) -> dict[str, Size]:
    """The sizes of the relations that no clause defines: inputs, and unfilled tables."""
    defined = {clause.head.relation for clause in clauses}
    return {each.name: _size(each) for each in relations if each.name not in defined}


def _size(relation: Relation) -> Size:
    hints, static = set(relation.rows), relation.from_manifests
    if relation.role != "input":
        return Size(1, (1,) * len(relation.columns), RARE, static=True)
    distinct = [
        _VALUES_BY_KIND.get(kind) or _VALUES_BY_COLUMN.get(column, FEW)
        for column, kind in relation.columns.items()
    ]
    if "costly" in hints:
        distinct[0] = MANY * GROWTH
    about_types = static or (_TYPES in distinct and "Block" not in relation.columns)
    keys = 1 if "one" in hints else _TYPES if about_types else max(distinct, default=1)
    each_key = 1 if hints & {"one", "keyed"} else SOME if SOME in distinct else _PER_KEY
    rows = min(prod(distinct), keys * each_key)
    share = RARE if "rare" in hints else 0.3 if "occasional" in hints else 1
    values = tuple(min(rows, each) for each in distinct)
    return Size(rows, values, share, static)


def _seeing_unused_types(
    clauses: Sequence[Clause], relations: Mapping[str, Relation], static: Set[str]
) -> frozenset[str]:
    """The relations whose rows can depend on block types that the pipeline does not use.

    For all other relations, it is enough to read the manifests of the pipeline's own types.
    """
    read = (name for name, relation in relations.items() if relation.from_manifests)
    of_manifests = resting_on(read, clauses) & static
    # The shipped rules are written, and tested, to find the same whatever other types are known.
    shipped = (r for r in relations.values() if is_built_in(r.place.path))
    findings = (r.name for r in shipped if r.role == "finding")
    trusted = underlying(findings, clauses) | static

    def types_in(atom: Atom) -> list[Term]:
        kinds = relations[atom.relation].columns.values() if atom.relation in relations else ()
        return [term for term, kind in zip(atom.terms, kinds, strict=False) if kind == "type"]

    def looks_further(clause: Clause) -> bool:
        of_pipeline = (a for a in clause.atoms if a.relation not in static and not a.negated)
        in_use = {term for atom in of_pipeline for term in types_in(atom)} - {ANY}
        asked = (types_in(atom) for atom in clause.atoms if atom.relation in of_manifests)
        return any(not types or not in_use.issuperset(types) for types in asked)

    doubted = (c for c in clauses if not (is_built_in(c.place.path) and c.head.relation in trusted))
    return frozenset(resting_on((c.head.relation for c in doubted if looks_further(c)), clauses))
