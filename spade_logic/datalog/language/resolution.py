"""Resolves a parsed clause: puts named columns in position, and turns built-ins into tests.

A relation of the program always wins over a built-in of its name, so new built-ins break nothing.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial, reduce
from itertools import count

from spade_logic.datalog.language.patterns import compiled
from spade_logic.datalog.language.syntax import (
    ANY,
    SPLIT,
    Aggregate,
    Arithmetic,
    Atom,
    Clause,
    Condition,
    Expression,
    Test,
    Var,
    shown_name,
    variables,
)
from spade_logic.datalog.language.values import ONE_OPERAND, TEXT_TESTS
from spade_logic.support.errors import RuleError
from spade_logic.support.nearest import did_you_mean
from spade_logic.support.text import counted

_MOST_JOINED = 50
ColumnNames = Mapping[str, Sequence[str]]
BUILT_INS: ColumnNames = {
    **dict.fromkeys(TEXT_TESTS, ("Text", "Pattern")),
    "length": ("Text", "Length"),
    "lower": ("Text", "Lower"),
    "concat": ("Left", "Right", "Joined"),
    "crs_name": ("Text", "Name"),
    "crs_unit": ("Text", "Unit"),
    "sql_names": ("Sql", "Role", "Names"),
    "split": ("Text", "Separator", "Index", "Part"),
}


def resolved(clause: Clause, columns: ColumnNames) -> Clause:
    """The clause with its atoms resolved. `columns` has each relation that it can see."""
    fresh = (Var(f"#any{number}") for number in count(1))

    def scope(
        body: Sequence[Condition], aggregate: Aggregate | None
    ) -> tuple[tuple[Condition, ...], Aggregate | None]:
        meant = [_meaning(c, columns, fresh) if isinstance(c, Atom) else c for c in body]
        if aggregate and aggregate.function in ("sum_", "mean_") and not aggregate.by:
            # Without `for_each`, every solution counts, not every distinct value.
            meant = [_with_every_column_named(condition, fresh) for condition in meant]
            aggregate = aggregate._replace(by=tuple(dict.fromkeys(variables(*meant))))
        return tuple(meant), aggregate

    totals = []
    for total in clause.totals:
        inner, folded = scope(total.body, total.aggregate)
        totals.append(total._replace(body=inner, aggregate=folded or total.aggregate))
    body, aggregate = scope(clause.body, clause.aggregate)
    return Clause(in_place(clause.head, columns), body, clause.place, aggregate, tuple(totals))


def _with_every_column_named(condition: Condition, fresh: Iterator[Var]) -> Condition:
    if isinstance(condition, Test) or condition.negated:
        return condition
    return condition._replace(terms=tuple(next(fresh) if t == ANY else t for t in condition.terms))


def _meaning(atom: Atom, columns: ColumnNames, fresh: Iterator[Var]) -> Condition:
    name = atom.relation
    if name in columns or name not in BUILT_INS:
        return in_place(atom, columns)
    if name != "concat" or atom.labels or not 3 <= len(atom.terms) <= _MOST_JOINED + 1:
        atom = in_place(atom, BUILT_INS)
    *given, last = atom.terms
    if ANY in (atom.terms[:2] if name in (*TEXT_TESTS, "split") else given):
        raise RuleError(f"{name} needs a value in place of _", atom.place)
    if name == "split":
        if given[1] == "":
            raise RuleError("split needs a separator that is not empty", atom.place)
        return atom._replace(relation=SPLIT)
    if name == "regex" and isinstance(last, str):
        _check_pattern(last, atom)
    if name in TEXT_TESTS:
        return Test(name, given[0], last, atom.place, atom.negated)
    operands: list[Expression] = [*given, ""] if name in ONE_OPERAND else [*given]
    result = reduce(partial(Arithmetic, name), operands)
    return Test("==", next(fresh) if last == ANY else last, result, atom.place, atom.negated)


def _check_pattern(pattern: str, atom: Atom) -> None:
    if "\b" in pattern:
        raise RuleError(r'"\b" is a backspace; for a word boundary, write r"\b"', atom.place)
    try:
        compiled(pattern)
    except RuleError as error:
        raise RuleError(error.reason, atom.place) from None


def in_place(atom: Atom, columns: ColumnNames) -> Atom:
    """The atom with one term for each column of its relation."""
    if atom.relation not in columns:
        known = filter(None, map(shown_name, (*columns, *BUILT_INS)))
        advice = did_you_mean(atom.relation, known)
        raise RuleError(f"unknown relation {atom.relation}{advice}", atom.place)
    declared = columns[atom.relation]
    name = shown_name(atom.relation)
    signature = f"{name}({', '.join(declared)})"
    if len(atom.terms) > len(declared) or (len(atom.terms) < len(declared) and not atom.labels):
        takes = f"{name} takes {counted(len(declared), 'column')}, not {len(atom.terms)}"
        raise RuleError(f"{takes}; did you mean {signature}?", atom.place)
    unnamed = len(atom.terms) - len(atom.labels)
    given = dict(zip(declared, atom.terms[:unnamed], strict=False))
    for label, term in zip(atom.labels, atom.terms[unnamed:], strict=True):
        if label not in declared:
            advice = did_you_mean(label, declared)
            raise RuleError(f"{signature} has no column {label}{advice}", atom.place)
        if label in given:
            raise RuleError(f"the column {label} of {signature} is given twice", atom.place)
        given[label] = term
    if not atom.labels:
        return atom
    return atom._replace(terms=tuple(given.get(each, ANY) for each in declared), labels=())
