"""Refusing clauses that no engine could evaluate soundly."""

from spade_logic.datalog.language.binding_order import plan
from spade_logic.datalog.language.lowering import helper_role
from spade_logic.datalog.language.resolution import ColumnNames, in_place
from spade_logic.datalog.language.syntax import ANY, Clause, Var, variables, variables_in
from spade_logic.support.errors import RuleError

# Python nests at most 20 loops and 100 indents, and each condition compiles to one or the other.
MOST_JOINS = 16
MOST_CONDITIONS = 40


def validate(clause: Clause, columns: ColumnNames) -> None:
    """Check a plain clause, as lowering leaves it."""
    for atom in clause.head, *clause.atoms:
        if not helper_role(atom.relation):
            in_place(atom, columns)
    joins = sum(not atom.negated for atom in clause.atoms)
    if joins > MOST_JOINS or len(clause.body) > MOST_CONDITIONS:
        limit = f"{MOST_JOINS} joined relations and {MOST_CONDITIONS} conditions"
        raise RuleError(f"past the limit of {limit} in one clause; split it", clause.place)
    _check_safety(clause)


def _check_safety(clause: Clause) -> None:
    if ANY in clause.collected:
        raise RuleError("unsafe variable _: a head needs a value in each column", clause.head.place)
    bound = set(variables(*plan(clause.body)))
    needed = [(each, condition) for condition in clause.body for each in variables(condition)]
    needed += [(each, clause.head) for each in variables_in(clause.collected)]
    # Name a variable that the author wrote in preference to one that stands for arithmetic.
    for variable, condition in sorted(needed, key=lambda need: need[0].name.startswith("#")):
        if variable not in bound:
            advice = "; write _ to mean any value" if condition.negated else ""
            reason = f"unsafe variable {variable.name}: no positive condition gives it a value"
            raise RuleError(reason + advice, condition.place)


def lone_variables(clause: Clause) -> list[Var]:
    """Variables that occur once, which is usually a misspelling. A leading _ excuses one."""
    occurrences = [*variables_in(clause.collected), *variables(*clause.body)]
    return [each for each in occurrences if occurrences.count(each) == 1 and each.name[0] != "_"]
