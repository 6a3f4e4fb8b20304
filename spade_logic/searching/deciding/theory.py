"""The tests and functions that clingo lacks, on real values and on abstract ones.

On real values, clingo calls back to the ordinary engine's definitions. A test on symbols becomes an
atom `_holds(N)` that the solver is free to choose, with one N wherever that test meets those
symbols. A test on a summary fails where a rule must fire, and passes where it may.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations, permutations, product
from types import UnionType
from typing import Any, NamedTuple

import clingo

from spade_logic.datalog.engines.clingo import written_value
from spade_logic.datalog.language.syntax import Arithmetic, Expression, Test, Var
from spade_logic.datalog.language.values import ARITHMETIC, TESTS, TEXT_FUNCTIONS, TEXT_TESTS, Value
from spade_logic.searching.deciding.unknowns import (
    ANY_NUMBER,
    ANY_TEXT,
    ANY_VALUE,
    SMALL,
    Domain,
    Known,
    Pool,
    Unknown,
    is_text,
    pools,
)

ANSWERS = """
_holds(1).
{ _holds(2..Room) } :- _room(Room).
_holds(-N) :- _room(Room), N = 2..Room, not _holds(N).
"""
"""The atoms that answer questions. They are grounded before the questions are known."""
IS_UNKNOWN = ">= u(0, 0)"
"""Tests whether a term is an unknown, as clingo sorts all real values before `u(…)`."""
SORTS_BEFORE = "sorts before"
"""The order of aggregates, in which numbers come before text."""
_TRUE = 1
_FLIPPED = {">": "<", ">=": "<="}
_RESULTS = {"lower": ANY_TEXT, "concat": ANY_TEXT, "length": ANY_NUMBER}
# A recursion that calculates ever new values gets a summary after this many (widening).
_MOST_RESULTS = 24
Operand = Any
"""A value, an unknown, or arithmetic on those; None if it has no value."""


class Question(NamedTuple):
    """A test whose operands hold symbols."""

    operator: str
    left: Operand
    right: Operand
    negated: bool = False


class Call(NamedTuple):
    """A test or a calculation that clingo leaves to Python, and the variables that it passes."""

    test: Test
    given: Sequence[Var]
    results: set[Value] | None = None
    """The results so far, of a calculation that might give ever new ones."""


def written(value: Value | Unknown) -> str:
    if isinstance(value, Unknown):
        return f"u({written_value(value.pool.name)}, {value.number})"
    return written_value(value)


def result_domain(expression: Expression, known: Mapping[Var, Domain]) -> Domain:
    """What `Theory.value` can give for a calculation."""
    assert isinstance(expression, Arithmetic)
    operator, summary = expression.operator, _summary_of(expression.operator)
    real = {True: {Known.TEXT}, False: {Known.SMALL, Known.NUMBER}, None: set(Known)}
    found: Domain = SMALL if operator == "length" else frozenset(real[summary.is_text])
    given = [pool for each in leaves(expression, Var) for pool in pools(known[each])]
    if operator == "lower" and isinstance(expression.left, Var):
        return found | {pool.lowered if _has_lowered(pool) else summary for pool in given}
    return found | {summary} if given else found


def _summary_of(operator: str) -> Pool:
    return _RESULTS.get(operator, ANY_VALUE) if operator in TEXT_FUNCTIONS else ANY_NUMBER


def _has_lowered(pool: Pool) -> bool:
    return bool(pool.is_text) and not pool.is_summary


class Theory:
    """clingo calls `ask` for `@ask(…)`, and `value` for `@value(…)`. An empty list fails."""

    def __init__(self) -> None:
        self.calls: list[Call] = []
        self.guessed: set[int] = set()
        """The calls that have met an unknown."""
        self.questions: dict[Question, int] = {}
        self.pools: dict[str, Pool] = {}
        self.read, self.ask, self.value = cache(self._read), cache(self._ask), cache(self._value)

    def know(self, domain: Domain) -> None:
        self.pools.update((pool.name, pool) for pool in pools(domain))

    def _read(self, symbol: clingo.Symbol) -> Operand:
        if symbol.type != clingo.SymbolType.Function:
            return symbol.number if symbol.type == clingo.SymbolType.Number else symbol.string
        text = symbol.arguments[0].string
        if symbol.name == "u":
            return Unknown(self.pools[text], symbol.arguments[1].number)
        return int(text) if text.lstrip("-").isdigit() else float(text)

    def _ask(self, *symbols: clingo.Symbol) -> list[clingo.Symbol]:
        """The N for `_holds`, from a call's number, 0 for must or 1 for may, and the values."""
        number, may, *values = map(self.read, symbols)
        test, given, _ = self.calls[number]
        bindings = dict(zip(given, values, strict=True))
        left, right = (_calculated(side, bindings) for side in (test.left, test.right))
        outcome = _outcome(Question(test.operator, left, right, test.negated))
        if isinstance(outcome, bool):
            literal = _TRUE * outcome
        else:
            self.guessed.add(number)
            literal = _TRUE * may if outcome is None else self._literal(outcome)
        return [clingo.Number(literal)] if literal else []

    def _value(self, *symbols: clingo.Symbol) -> list[clingo.Symbol]:
        """The value of the test's right side, from the same arguments as `_ask`."""
        number, may, *values = map(self.read, symbols)
        test, given, results = self.calls[number]
        result = _calculated(test.right, dict(zip(given, values, strict=True)))
        if isinstance(result, Arithmetic):
            self.guessed.add(number)
            result = Unknown(_summary_of(result.operator)) if may or _is_defined(result) else None
        elif results is not None and result is not None and result not in results:
            if len(results) < _MOST_RESULTS:
                results.add(result)
            else:
                result = Unknown(ANY_VALUE)
        return [] if result is None else [clingo.parse_term(written(result))]

    def _literal(self, question: Question) -> int:
        """The question's N. A negation is -N, except with arithmetic, where both may fail."""
        is_plain = not any(isinstance(side, Arithmetic) for side in question[1:3])
        sign = -1 if is_plain and question.negated else 1
        key = question._replace(negated=False) if is_plain else question
        return sign * self.questions.setdefault(key, len(self.questions) + _TRUE + 1)

    def connect(self, control: clingo.Control) -> dict[Question, int]:
        """Adds the lemmas between questions after grounding. Returns each question's literal."""
        with control.backend() as backend:
            asked = {
                question: backend.add_atom(clingo.Function("_holds", [clingo.Number(number)]))
                for question, number in self.questions.items()
            }
            for nogood in (*_about_one_value(asked), *_congruence(asked), *_about_order(asked)):
                backend.add_rule([], nogood)
        return asked


def leaves(operand: Operand, kind: type | UnionType) -> Iterator[Any]:
    """The parts of this kind in a term, or in arithmetic."""
    if isinstance(operand, Arithmetic):
        yield from (*leaves(operand.left, kind), *leaves(operand.right, kind))
    elif isinstance(operand, kind):
        yield operand


def _calculated(operand: Operand, values: Mapping[Any, Operand]) -> Operand:
    """The operand with these values put in, worked out as far as it can be."""
    if not isinstance(operand, Arithmetic):
        return values.get(operand, operand)
    left, right = _calculated(operand.left, values), _calculated(operand.right, values)
    if left is None or right is None:
        return None
    if operand.operator == "lower" and isinstance(left, Unknown) and _has_lowered(left.pool):
        return Unknown(left.pool.lowered, left.number)
    if isinstance(left, Value) and isinstance(right, Value):
        return ARITHMETIC[operand.operator](left, right)
    return Arithmetic(operand.operator, left, right)


def _is_defined(call: Arithmetic) -> bool:
    """Whether a calculation on unknowns surely has a result."""
    left: Operand = call.left
    if call.operator == "concat":
        return all(_is_defined(side) for side in call[1:] if isinstance(side, Arithmetic))
    return call.operator in _RESULTS and isinstance(left, Unknown) and bool(is_text(left))


def _outcome(question: Question) -> bool | Question | None:
    """The answer if there is one; else the question in a standard form, or None for a summary."""
    operator, left, right, negated = question
    if left is None or right is None:
        return False
    unknowns = [*leaves(left, Unknown), *leaves(right, Unknown)]
    has_summary = any(each.pool.is_summary for each in unknowns)
    if isinstance(left, Arithmetic) or isinstance(right, Arithmetic):
        return None if has_summary else question
    kinds = is_text(left), is_text(right)
    is_mixed = set(kinds) == {True, False}
    if operator == SORTS_BEFORE:
        return bool(kinds[1]) if is_mixed else _outcome(Question("<", left, right))
    if not unknowns or (left == right and not has_summary and operator not in TEXT_TESTS):
        return (TESTS[operator](0, 0) if unknowns else TESTS[operator](left, right)) != negated
    if operator in ("==", "!="):
        negated ^= operator == "!="
        left, right = sorted((left, right), key=lambda s: (not isinstance(s, Unknown), repr(s)))
        if not left.pool.may_equal(right.pool if isinstance(right, Unknown) else right):
            return negated
        operator = "=="
    elif is_mixed or (operator in TEXT_TESTS and False in kinds):
        return negated
    elif operator in _FLIPPED:
        operator, left, right = _FLIPPED[operator], right, left
    if operator == "<=" and None not in kinds:
        operator, left, right, negated = "<", right, left, not negated
    return None if has_summary else Question(operator, left, right, negated)


def _about_one_value(asked: Mapping[Question, int]) -> Iterator[list[int]]:
    """Lemmas on single symbols: lists of literals that no one value could make all true."""
    about: dict[Unknown, list[Question]] = {}
    for question in asked:
        if len(unknowns := {u for side in question[1:3] for u in leaves(side, Unknown)}) == 1:
            about.setdefault(unknowns.pop(), []).append(question)
    holders: dict[tuple[str, Value], list[int]] = {}
    for symbol, questions in about.items():
        for question in questions:
            if question[:2] == ("==", symbol) and isinstance(value := question.right, Value):
                holders.setdefault((symbol.pool.family, value), []).append(asked[question])
                related = symbol.pool.determines.items()
                values = {Unknown(pool, symbol.number): of(value) for pool, of in related}
                for known, result in {**values, symbol: value}.items():
                    for other in about.get(known, ()) if result is not None else ():
                        holds = _holds(other, known, result)
                        yield [asked[question], -asked[other] if holds else asked[other]]
        for operator in "<", "starts_with", "ends_with", "contains":
            alike = [
                each
                for each in questions
                if each.operator == operator
                and isinstance(each.right, Value) != isinstance(each.left, Value)
                and (each.left == symbol or (operator == "<" and each.right == symbol))
            ]
            for pair in combinations(alike, 2):
                one, two = (asked[each] for each in pair)
                for first, second in _impossible(symbol, pair):
                    yield [one if first else -one, two if second else -two]
    for (family, _), literals in holders.items():
        yield from map(list, combinations(literals, 2)) if family else ()


def _holds(question: Question, symbol: Unknown, value: Operand) -> bool:
    left, right = (_calculated(side, {symbol: value}) for side in question[1:3])
    return _outcome(question._replace(left=left, right=right)) is True


def _impossible(symbol: Unknown, pair: Iterable[Question]) -> set[tuple[bool, ...]]:
    """The outcomes that two tests against constants cannot have together.

    The constants cut all values into a few regions, so one point of each region is tried.
    """
    first, second = (each.right if each.left == symbol else each.left for each in pair)
    if isinstance(first, str) != isinstance(second, str):
        return set()
    if isinstance(first, str):
        points: list[Any] = ["", first, second, *(a + "\0" for a in (first, second))]
        points += [first + second, 0]
    else:
        low, high = sorted(map(Fraction, (first, second)))
        points = [low - 1, low, (low + high) / 2, high, high + 1, ""]

    def passes(question: Question, point: Any) -> bool:
        return TESTS[question.operator](*(point if s == symbol else s for s in question[1:3]))

    met = {tuple(passes(each, point) for each in pair) for point in points}
    return set(product((True, False), repeat=2)) - met


def _congruence(asked: Mapping[Question, int]) -> Iterator[list[int]]:
    """Lemmas: two symbols that are equal give the same answer to a test against a constant."""
    tests: dict[Unknown, dict[object, int]] = {}
    for (operator, left, right, _), atom in asked.items():
        if isinstance(left, Unknown) and isinstance(right, Value):
            tests.setdefault(left, {})[operator, None, right] = atom
        elif isinstance(left, Value) and isinstance(right, Unknown):
            tests.setdefault(right, {})[operator, left, None] = atom
    for (operator, left, right, _), equal in asked.items():
        if operator == "==" and left in tests and right in tests:
            for test, one in tests[left].items():
                if other := tests[right].get(test):
                    yield from ([equal, one, -other], [equal, -one, other])


def _about_order(asked: Mapping[Question, int]) -> Iterator[list[int]]:
    """Lemmas: `<` is a strict order, in which distinct symbols of one kind are comparable."""
    less = {q[1:3]: atom for q, atom in asked.items() if q.operator == "<"}
    symbols = {each for pair in less for each in pair if isinstance(each, Unknown)}
    for (one, other), atom in less.items():
        if {one, other} <= symbols and (other, one) in less:
            yield [atom, less[other, one]]
            if not one.pool.may_equal(other.pool) and is_text(one) == is_text(other):
                yield [-atom, -less[other, one]]
    for a, b, c in permutations(sorted(symbols, key=repr), 3):
        if (a, b) in less and (b, c) in less and (a, c) in less:
            yield [less[a, b], less[b, c], -less[a, c]]
