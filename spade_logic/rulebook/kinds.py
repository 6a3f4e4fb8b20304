"""Type inference and checking, where a column's type is its kind: block, position, arg and so on.

A relation that is not declared gets the kinds of the columns that its variables come from. A clause
that takes one kind for another, such as a block for its position, is refused.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from spade_logic.datalog.language.syntax import (
    ANY,
    TOTAL,
    Aggregate,
    Atom,
    Clause,
    Condition,
    Test,
    Var,
    operands,
    show_expression,
    shown_name,
)
from spade_logic.datalog.language.values import TEXT_TESTS
from spade_logic.rulebook.definitions import Columns, Relation
from spade_logic.support.errors import Place, RuleError

_LENIENT = ("text", "number", "value")
"""Such a column can hold anything that was copied into it, so it joins with every kind."""
_NUMBERS = ("position", "index")
_NOUNS = {"id": "a UUID", "type": "a block type", "index": "an index", "arg": "an arg's name"}
_ROLES = ("public", "input", "relation")


def clause_kinds(clause: Clause, relations: Mapping[str, Relation]) -> Columns:
    """The kind of each variable: the most specific one among the columns that it stands in."""
    kinds: Columns = {}
    for atom in (each for each in clause.conditions if isinstance(each, Atom)):
        columns = relations[atom.relation].columns if atom.relation in relations else {}
        names = [*list(columns)[: len(atom.terms) - len(atom.labels)], *atom.labels]
        for term, kind in zip(atom.terms, (columns.get(n, "value") for n in names), strict=False):
            if isinstance(term, Var):
                either = kinds.get(term.name, "value"), kind
                kinds[term.name] = max(either, key=lambda k: (k != "value", k not in _LENIENT))
    # The least or greatest of some values has their kind.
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
    """The undeclared relations that these clauses define. Conflicting kinds become `value`."""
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


def check_kinds(clause: Clause, relations: Mapping[str, Relation]) -> None:
    """Refuse a resolved clause that mixes kinds. Its head counts too, if `relations` has it."""
    outer = _Kinds(relations, {})
    outer.take_atoms(clause.body)
    for total in clause.totals:
        inner = _Kinds(relations, dict(outer.known))
        inner.take_atoms(total.body)
        inner.take_tests(total.body)
        outer.take_result(total.result, total.aggregate, inner)
    outer.take_tests(clause.body)
    if clause.aggregate:
        outer.take_result(TOTAL, clause.aggregate, outer)
    outer.take_columns(clause.head)


class _Kinds:
    """The kinds of the variables seen so far. Each `take_` method adds some, or raises."""

    def __init__(self, relations: Mapping[str, Relation], known: dict[Var, str]) -> None:
        self.relations = relations
        self.known = known

    def _columns(self, atom: Atom) -> Iterator[tuple[object, str, str]]:
        columns = self.relations[atom.relation].columns if atom.relation in self.relations else {}
        for term, (name, kind) in zip(atom.terms, columns.items(), strict=False):
            if kind not in _LENIENT and term != ANY:
                yield term, name, kind

    def take_atoms(self, body: Sequence[Condition]) -> None:
        for atom in sorted((c for c in body if isinstance(c, Atom)), key=lambda c: c.negated):
            self.take_columns(atom)
            for term, name, kind in self._columns(atom):
                is_text = isinstance(term, str)
                if isinstance(term, str | int | float) and is_text == (kind in _NUMBERS):
                    reason = f"{self._column(atom, name, kind)}, never {show_expression(term)}"
                    guess = "block" if is_text else "position"
                    raise self._error(reason, guess, kind, atom.place)

    def take_columns(self, atom: Atom) -> None:
        for term, name, kind in self._columns(atom):
            if isinstance(term, Var) and self.known.setdefault(term, kind) != kind:
                reason = f"{self._is(term)}, but {self._column(atom, name, kind)}"
                raise self._error(reason, self.known[term], kind, atom.place)

    def take_result(self, result: Var, aggregate: Aggregate, inside: "_Kinds") -> None:
        if aggregate.function in ("min_", "max_") and aggregate.value in inside.known:
            self.known[result] = inside.known[aggregate.value]

    def take_tests(self, body: Sequence[Condition]) -> None:
        tests = [c for c in body if isinstance(c, Test) and c.operator not in TEXT_TESTS]
        # Each round carries kinds across one more ==, so the written order does not matter.
        for operator, left, right, place, negated in tests * len(tests):
            if not isinstance(left, Var) or not isinstance(right, Var):
                continue
            one, other = self.known.get(left), self.known.get(right)
            if one and other and one != other:
                raise self._error(f"{self._is(left)}, but {self._is(right)}", one, other, place)
            if (kind := one or other) and operator == "==" and not negated:
                self.known[left] = self.known[right] = kind

    def _is(self, variable: Var) -> str:
        name = "the aggregate" if variable.name[0] == "#" else variable.name
        return f"{name} is {_noun(self.known[variable])}"

    def _column(self, atom: Atom, name: str, kind: str) -> str:
        return f"{name} in {_heading(self.relations[atom.relation])} is {_noun(kind)}"

    def _error(self, reason: str, one: str, other: str, place: Place) -> RuleError:
        links = [self._link(one, other)]
        if not all(links) and "block" not in (one, other):
            links = [self._link(one, "block"), self._link("block", other)]
        advice = f"; link them with {' and '.join(links)}" if all(links) and one != other else ""
        return RuleError(reason + advice, place)

    def _link(self, one: str, other: str) -> str:
        """The shared relation, with the fewest columns, that has a column of each kind."""
        holding = (
            each
            for name, each in self.relations.items()
            if each.role in _ROLES and not each.private and name == shown_name(name)
            if {one, other} <= {*each.columns.values()}
        )
        best = min(holding, key=lambda each: _preference(each, one, other), default=None)
        return _heading(best) if best else ""


def _preference(relation: Relation, *kinds: str) -> tuple[bool, int, bool, int]:
    named_for_a_kind = relation.name in kinds or relation.name == "uuid"
    role = _ROLES.index(relation.role)
    return relation.role == "relation", len(relation.columns), not named_for_a_kind, role


def _heading(relation: Relation) -> str:
    return f"{shown_name(relation.name)}({', '.join(relation.columns)})"


def _noun(kind: str) -> str:
    return _NOUNS.get(kind, f"a {kind}")
