"""Which relations can tell of block types that a pipeline does not use.

All others come out the same from the manifests of the pipeline's own types, and a lone check saves
the time that it takes to read the rest.
"""

from collections.abc import Mapping, Sequence, Set

from spade_logic.datalog.language.dependencies import resting_on, underlying
from spade_logic.datalog.language.syntax import ANY, Atom, Clause, Term
from spade_logic.rulebook.definitions import Relation
from spade_logic.support.errors import Place
from spade_logic.support.resources import BUILT_IN_RULES


def seeing_unused_types(
    clauses: Sequence[Clause], relations: Mapping[str, Relation], static: Set[str]
) -> frozenset[str]:
    read = (name for name, relation in relations.items() if relation.from_manifests)
    of_manifests = resting_on(read, clauses) & static
    # The shipped rules are written, and tested, to find the same whatever other types are known.
    findings = (r.name for r in relations.values() if r.role == "finding" and _shipped(r.place))
    trusted = underlying(findings, clauses) | static

    def types_in(atom: Atom) -> list[Term]:
        kinds = relations[atom.relation].columns.values() if atom.relation in relations else ()
        return [term for term, kind in zip(atom.terms, kinds, strict=False) if kind == "type"]

    def looks_further(clause: Clause) -> bool:
        of_pipeline = (a for a in clause.atoms if a.relation not in static and not a.negated)
        in_use = {term for atom in of_pipeline for term in types_in(atom)} - {ANY}
        asked = (types_in(atom) for atom in clause.atoms if atom.relation in of_manifests)
        return any(not types or not in_use.issuperset(types) for types in asked)

    doubted = (c for c in clauses if not (_shipped(c.place) and c.head.relation in trusted))
    return frozenset(resting_on((c.head.relation for c in doubted if looks_further(c)), clauses))


def _shipped(place: Place) -> bool:
    return place.path.startswith(BUILT_IN_RULES)
