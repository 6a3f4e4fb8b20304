"""Columns for a relation that is not declared: a variable has the kind of the column it is from."""

from collections.abc import Iterable, Mapping

from spade_logic.datalog.language.syntax import TOTAL, Atom, Clause, Test, Var, operands
from spade_logic.rulebook.definitions import Columns, Relation

LENIENT = ("text", "number", "value")
"""Such a column can hold anything that was copied into it, so it joins with every kind."""


def variable_kinds(atoms: Iterable[Atom], relations: Mapping[str, Relation]) -> Columns:
    kinds: Columns = {}
    for atom in atoms:
        columns = relations[atom.relation].columns if atom.relation in relations else {}
        names = [*list(columns)[: len(atom.terms) - len(atom.labels)], *atom.labels]
        for term, kind in zip(atom.terms, (columns.get(n, "value") for n in names), strict=False):
            if isinstance(term, Var):
                kinds[term.name] = max(kinds.get(term.name, "value"), kind, key=_exactness)
    return kinds


def _exactness(kind: str) -> int:
    return (kind != "value") + (kind not in LENIENT)


def clause_kinds(clause: Clause, relations: Mapping[str, Relation]) -> Columns:
    """The least or greatest of some values has their kind."""
    kinds = variable_kinds((c for c in clause.conditions if isinstance(c, Atom)), relations)
    results = {TOTAL: clause.aggregate, **{each.result: each.aggregate for each in clause.totals}}
    for result, aggregate in results.items():
        if aggregate and aggregate.value and aggregate.function in ("min_", "max_"):
            kinds[result.name] = kinds.get(aggregate.value.name, "value")
    for test in clause.body:
        equal = isinstance(test, Test) and test.operator == "==" and not test.negated
        left, right = operands(test) if equal else (None, None)
        if isinstance(left, Var) and isinstance(right, Var) and right in results:
            kinds.setdefault(left.name, kinds.get(right.name, "value"))
    return kinds


def inferred_columns(clause: Clause, relations: Mapping[str, Relation]) -> Columns:
    kinds = clause_kinds(clause, relations)
    columns: Columns = {}
    for number, term in enumerate(clause.head.terms, 1):
        name = term.name if isinstance(term, Var) else ""
        label = "Value" if term == TOTAL else name
        usable = label[:1].isupper() and label not in columns
        columns[label if usable else f"Column{number}"] = kinds.get(name, "value")
    return columns


def inferred_relations(
    clauses: Iterable[Clause], declared: Mapping[str, Relation]
) -> dict[str, Relation]:
    """Those that these clauses define. A column whose clauses disagree holds any value."""
    known, inferred = dict(declared), {}
    for clause in (each for each in clauses if each.head.relation not in declared):
        name, own = clause.head.relation, inferred_columns(clause, known)
        first = known.get(name) or Relation(name, own, "public", "", clause.head.place)
        columns = dict(first.columns)
        for column, kind in zip(columns, own.values(), strict=False):
            if kind != columns[column] and kind != "value":
                columns[column] = "value"
        known[name] = inferred[name] = first._replace(columns=columns)
    return inferred
