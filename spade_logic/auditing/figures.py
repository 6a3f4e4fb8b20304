"""How large the rules are, and how plain."""

from collections import Counter
from typing import Any

from spade_logic.auditing.scope import Scope
from spade_logic.datalog.language.lowering import helper_role
from spade_logic.datalog.language.syntax import Var


def figures(scope: Scope) -> dict[str, Any]:
    """Data files are counted apart, as their facts would flatter every average."""
    blanks = sum(
        isinstance(term, Var) and term.name.startswith("_")
        for clause in scope.clauses
        for atom in clause.atoms
        if not helper_role(atom.relation)
        for term in atom.terms
    )
    relations = [each for each in scope.book.relations.values() if scope.holds(each.place)]
    widths = Counter(len(relation.columns) for relation in relations)
    return {
        "rules": len(scope.rules),
        "clauses": len(scope.written),
        "clauses_by_file": dict(Counter(clause.place.path for clause in scope.written)),
        "relations_by_width": {str(width): widths[width] for width in sorted(widths)},
        "blanks_per_clause": round(blanks / max(len(scope.written), 1), 2),
        "data_facts_by_file": dict(Counter(fact.place.path for fact in scope.data)),
    }
