"""Rewrites a program for the quotient of its input, in which all blocks of one type are merged.

The quotient is small however large the input is. The rewritten clauses over-approximate: merge the
blocks in any true row, and they derive the result. So a relation that they leave empty is empty.

That holds for joins and for tests on other values. It does not hold for a negation, or for a test
on a merged value, so those conditions are dropped. A relation that still cannot be derived this
way, such as an aggregate, is evaluated in full and then merged, as the inputs are.
"""

from collections.abc import Sequence, Set

from spade_logic.datalog.language.syntax import ANY, Atom, Clause, Condition, variables
from spade_logic.datalog.passes.locality import Columns, variables_of_columns
from spade_logic.datalog.passes.strata import Stratum


def over_approximate(strata: Sequence[Stratum], merged: Columns, static: Set[str]) -> list[Stratum]:
    """The strata that can be derived in the quotient. `merged` are the columns that name blocks."""
    derivable = []
    for stratum in strata:
        # A memoised stratum is quick to evaluate in full, and that is more precise.
        if stratum.search or stratum.descent or stratum.sharing or stratum.relations[0] in static:
            continue
        sizes = {n: size._replace(partition=None) for n, size in (stratum.sizes or {}).items()}
        clauses = [_relaxed(clause, merged, static) for clause in stratum.clauses]
        # A spurious row must not load a slow parser that the true rows would never need.
        if all(clauses) and not any(size.slow for size in sizes.values()):
            derivable.append(stratum._replace(clauses=tuple(filter(None, clauses)), sizes=sizes))
    return derivable


def _relaxed(clause: Clause, merged: Columns, static: Set[str]) -> Clause | None:
    """The clause without the conditions that merging can falsify, or None if that is not enough."""
    joined = [atom for atom in clause.atoms if not atom.negated]
    names = variables_of_columns(joined, merged)
    mixes_kinds = any(
        term != ANY and (term in names) != (at in merged.get(atom.relation, ()))
        for atom in (clause.head, *joined)
        for at, term in enumerate(atom.terms)
    )

    def survives(condition: Condition) -> bool:
        if isinstance(condition, Atom) and not (condition.negated and condition.relation in static):
            return not condition.negated
        return names.isdisjoint(variables(condition))

    dropped = [condition for condition in clause.body if not survives(condition)]
    may_assign = any(not isinstance(each, Atom) and each.operator == "==" for each in dropped)
    if clause.aggregate or mixes_kinds or may_assign:
        return None
    return clause._replace(body=tuple(filter(survives, clause.body)))
