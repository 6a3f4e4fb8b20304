"""Operations that are allowed, and yet can hardly mean what their author meant."""

import re
from collections.abc import Iterable, Iterator, Mapping

from spade_logic.datalog.language.syntax import Arithmetic, Clause, Expression, Test, Var, operands
from spade_logic.datalog.language.values import TEXT_FUNCTIONS
from spade_logic.rulebook.definitions import Columns, Relation
from spade_logic.rulebook.inference import clause_kinds
from spade_logic.support.errors import Place
from spade_logic.support.text import quote

_REGULAR = re.compile(r"^\^|^\.\*|\$$|\\|\||\.\+|[\])]\+|\{\d")
_NUMERAL = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_MAY_BE_NUMBERS = {"value", "number", "position", "index"}


def doubts(
    clauses: Iterable[Clause], relations: Mapping[str, Relation], empty: bool = False
) -> Iterator[tuple[str, Place]]:
    """Some operations are only suspect once an answer has turned out `empty`."""
    for clause in clauses:
        for test in (each for each in clause.conditions if isinstance(each, Test)):
            kinds = clause_kinds(clause, relations)
            yield from ((doubt, test.place) for doubt in _about(test, kinds, empty))


def _about(test: Test, kinds: Columns, empty: bool) -> Iterator[str]:
    if test.operator == "matches" and isinstance(pattern := test.right, str):
        # As a shell pattern, "data.*" is sound. So is "*.*f", which is rarer than "a.*f".
        unclear = re.search(r"\.\*.", pattern)
        if _REGULAR.search(pattern) or (empty and unclear):
            yield (
                f"{quote(pattern)} looks like a regular expression, but matches takes a shell "
                "pattern; use regex(Text, Pattern)"
            )
    for side in operands(test) if empty and test.operator[0] in "<>" else ():
        if isinstance(side, str) and _NUMERAL.fullmatch(side):
            yield f"{quote(side)} is text; to compare numbers, leave out the quotes"
    for calculation in _calculations(operands(test)):
        if _is_on_text(calculation, kinds, empty):
            advice = "; concat(A, B, Joined) joins text" * (calculation.operator == "+")
            yield f"{calculation.operator} works only on numbers{advice}"


def _calculations(expressions: Iterable[Expression]) -> Iterator[Arithmetic]:
    for each in expressions:
        if isinstance(each, Arithmetic) and each.operator not in TEXT_FUNCTIONS:
            yield each
            yield from _calculations((each.left, each.right))


def _is_on_text(calculation: Arithmetic, kinds: Columns, empty: bool) -> bool:
    sides = [
        kinds.get(side.name, "value") if isinstance(side, Var) else "text"
        for side in (calculation.left, calculation.right)
        if isinstance(side, Var | str)
    ]
    adds_unknowns = calculation.operator == "+" and sides == ["value", "value"]
    return not _MAY_BE_NUMBERS.issuperset(sides) or (empty and adds_unknowns)
