"""Lowers clauses to plain ones, and refuses any that no engine could evaluate soundly.

An aggregate inside a body, and `split`, need values from the conditions around them. So those
conditions move to a helper relation, which the rest of the clause reads. Each written condition
ends up in exactly one clause.
"""

from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import count

from spade_logic.datalog.language.dependencies import plan, reached, readers
from spade_logic.datalog.language.resolution import ColumnNames, in_place
from spade_logic.datalog.language.syntax import (
    ANY,
    SPLIT,
    TOTAL,
    Arithmetic,
    Atom,
    Clause,
    Condition,
    Term,
    Test,
    Total,
    Var,
    variables,
    variables_in,
)
from spade_logic.support.errors import Place, RuleError

_ROLES = ("given", "group", "fold", "rows", "total", "split")
# Python nests at most 20 loops and 100 indents, and each condition compiles to one or the other.
MOST_JOINS = 16
MOST_CONDITIONS = 40


def helper_role(relation: str) -> str:
    """The purpose of a helper relation that lowering made; "" for any other relation."""
    role = relation.rpartition("#")[2].rstrip("0123456789")
    return role if "#" in relation and role in _ROLES else ""


def lowered(clauses: Sequence[Clause]) -> list[Clause]:
    """Resolved clauses as plain ones, each after the helpers that it needs."""
    numbers, read_by = count(1), readers(clauses)
    plain: list[Clause] = []
    for clause in clauses:
        if clause.totals or any(map(_is_split, clause.body)):
            above = reached([clause.head.relation], read_by)
            plain += _Lowering(clause, above, numbers).clauses()
        else:
            plain.append(clause)
    return plain


def _is_split(condition: Condition) -> bool:
    return isinstance(condition, Atom) and condition.relation == SPLIT


class _Lowering:
    def __init__(self, clause: Clause, above: Set[str], numbers: Iterator[int]) -> None:
        self.clause = clause
        self.above = set(above)
        """The relations that rest on the clause's head. A body that reads one is recursive."""
        self.numbers = numbers
        self.body = [condition for condition in clause.body if not _is_split(condition)]
        self.waiting: list[Atom | Total] = [*filter(_is_split, clause.atoms), *clause.totals]
        self.helpers: list[Clause] = []

    def clauses(self) -> list[Clause]:
        while self.waiting:
            bound = set(variables(*plan(self.body)))
            ready = (each for each in self.waiting if bound.issuperset(self._inputs(each)))
            step = next(ready, None) or self.waiting[-1]
            inputs = self._inputs(step)
            given = self._given([each for each in inputs if each in bound], step.place)
            self.waiting.remove(step)
            if isinstance(step, Total):
                self.body.append(self._total(step, inputs, given))
            elif bound.issuperset(inputs):
                self.body.append(self._split(step, given))
            else:
                name = next(each.name for each in inputs if each not in bound)
                reason = f"unsafe variable {name}: no positive condition gives it a value"
                raise RuleError(reason, step.place)
        return [*self.helpers, self.clause._replace(body=tuple(self.body), totals=())]

    def _outside(self, conditions: Iterable[Condition]) -> set[Var]:
        """The variables of these conditions, of the head and of the splits still to come."""
        splits = [each for each in self.waiting if isinstance(each, Atom)]
        return {*variables(*conditions, *splits), *variables_in(self.clause.collected)}

    def _inputs(self, step: Atom | Total) -> list[Var]:
        """The variables that a split needs values for, or that form an aggregate's groups."""
        if isinstance(step, Atom):
            return list(dict.fromkeys(variables_in(step.terms[:2])))
        outside = self._outside(self.body)
        return [each for each in dict.fromkeys(variables(*step.body)) if each in outside]

    def _given(self, inputs: list[Var], place: Place) -> list[Atom]:
        """Moves the conditions that bind `inputs` to a helper. Returns an atom for their values."""
        if not inputs:
            return []
        ready, linked = plan(self.body), set(inputs)
        for _ in ready:
            linked.update(variables(*(c for c in ready if not linked.isdisjoint(variables(c)))))
        moved = [c for c in self.body if c in ready and not linked.isdisjoint(variables(c))]
        rest = [condition for condition in self.body if condition not in moved]
        totals = [each for each in self.waiting if isinstance(each, Total)]
        wanted = self._outside([*rest, *(c for each in totals for c in each.body)])
        wanted.update(variables_in([each.result for each in totals]))
        kept = [each for each in dict.fromkeys(variables(*moved)) if each in wanted]
        given = self._define(self._helper("given", kept, place), moved)
        self.body = [given, *rest]
        only_inputs = given._replace(terms=tuple(v if v in inputs else ANY for v in kept))
        return [self._define(self._helper("group", inputs, place), [only_inputs])]

    def _total(self, total: Total, keys: list[Var], group: list[Atom]) -> Atom:
        place, function = total.place, total.aggregate.function
        # Inside a recursion, reading the groups would be circular, so all groups are aggregated.
        body = [*(each for each in group if each.relation not in self.above), *total.body]
        fold = self._helper("fold", [*keys, TOTAL], place)
        folding = Clause(fold, tuple(body), place, total.aggregate)
        *splits, folding = _Lowering(folding, self.above, self.numbers).clauses()
        self.helpers += [*splits, folding]
        found = fold._replace(terms=(*keys, total.result))
        if function not in ("len_", "sum_") or keys != variables(*group):
            return found
        # An empty group gives 0. A sum over text has no value either, but its group is not empty.
        filled = fold._replace(terms=(*keys, ANY))
        if function == "sum_":
            filled = self._define(self._helper("rows", keys, place), folding.body)
        result = self._define(self._helper("total", found.terms, place), [found])
        self._define(result._replace(terms=(*keys, 0)), [*group, filled._replace(negated=True)])
        return result

    def _split(self, split: Atom, given: list[Atom]) -> Atom:
        """Lower `split` to a recursion that cuts each part where the one before it ends."""
        place, (text, separator, _, _) = split.place, split.terms
        index, part, offset = Var("#index"), Var("#part"), Var("#offset")
        earlier = Var("#earlier_index"), Var("#earlier_part"), Var("#earlier_offset")
        width = Arithmetic("length", separator, "")
        end = Arithmetic("+", earlier[2], Arithmetic("length", earlier[1], ""))
        rest = Arithmetic("onward", text, offset)
        cut = Test("==", part, Arithmetic("before", rest, separator), place)
        parts = self._helper("split", [text, separator, index, part, offset], place)
        self._define(
            parts, [*given, Test("==", index, 0, place), Test("==", offset, 0, place), cut]
        )
        following: list[Condition] = [
            parts._replace(terms=(text, separator, *earlier)),
            Test("==", index, Arithmetic("+", earlier[0], 1), place),
            Test("==", offset, Arithmetic("+", end, width), place),
        ]
        self._define(parts, [*following, cut])
        return split._replace(relation=parts.relation, terms=(*split.terms, ANY))

    def _helper(self, role: str, terms: Sequence[Term], place: Place) -> Atom:
        return Atom(f"{self.clause.head.relation}#{role}{next(self.numbers)}", tuple(terms), place)

    def _define(self, head: Atom, body: Sequence[Condition]) -> Atom:
        clause = Clause(head, tuple(body), head.place)
        self.helpers.append(clause)
        if any(atom.relation in self.above for atom in clause.atoms):
            self.above.add(head.relation)
        return head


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
    if helper_role(clause.head.relation) == "rows":
        return []  # It repeats the body of a sum, without the variable that is added up.
    occurrences = [*variables_in(clause.collected), *variables(*clause.body)]
    named = (each for each in occurrences if not each.name.startswith(("_", "#any")))
    return [each for each in named if occurrences.count(each) == 1]
