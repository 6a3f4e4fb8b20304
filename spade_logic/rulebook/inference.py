"""Columns for a relation that is not declared: a variable has the kind of the column it is from."""

from collections.abc import Iterable, Mapping

from spade_logic.datalog.language.syntax import TOTAL, Atom, Clause, Var
from spade_logic.rulebook.definitions import Columns, Relation


def variable_kinds(atoms: Iterable[Atom], relations: Mapping[str, Relation]) -> Columns:
    kinds: Columns = {}
    for atom in atoms:
        declared = relations[atom.relation].columns.values() if atom.relation in relations else ()
        for term, kind in zip(atom.terms, declared, strict=False):
            if isinstance(term, Var) and kinds.get(term.name, "value") == "value":
                kinds[term.name] = kind
    return kinds


def inferred_columns(clause: Clause, relations: Mapping[str, Relation]) -> Columns:
    kinds = variable_kinds(clause.atoms, relations)
    aggregate = clause.aggregate
    if aggregate and aggregate.value and aggregate.function in ("min_", "max_"):
        kinds[TOTAL.name] = kinds.get(aggregate.value.name, "value")
    columns: Columns = {}
    for number, term in enumerate(clause.head.terms, 1):
        name = term.name if isinstance(term, Var) else ""
        label = "Value" if term == TOTAL else name
        usable = label[:1].isupper() and label not in columns
        columns[label if usable else f"Column{number}"] = kinds.get(name, "value")
    return columns
