"""The tests and functions that clingo lacks. It calls back to the ordinary engine's definitions."""

from collections.abc import Sequence

import clingo

from spade_logic.datalog.engines.clingo import written_value
from spade_logic.datalog.engines.matching import matches
from spade_logic.datalog.language.syntax import Test, Var
from spade_logic.datalog.language.values import Value, in_order

_YES = clingo.Number(1)
Results = list[clingo.Symbol]
"""No result makes the condition fail."""


class Callbacks:
    """clingo calls the method of the name that follows an @."""

    def __init__(self) -> None:
        self.tests: list[tuple[Test, Sequence[Var], Var | None]] = []
        """Each test, the variables that it is given, and the one that it gives a value to."""
        self.outcomes: dict[int, bool] = {}
        """Whether each test that was tried has ever held."""
        self._results: dict[tuple[clingo.Symbol, ...], Results] = {}
        self._values: dict[clingo.Symbol, Value] = {}

    def value_of(self, symbol: clingo.Symbol) -> Value:
        if symbol not in self._values:
            self._values[symbol] = _read(symbol)
        return self._values[symbol]

    def test(self, *symbols: clingo.Symbol) -> Results:
        results = self._results.get(symbols)
        if results is None:
            number = symbols[0].number
            test, given, assigned = self.tests[number]
            bindings = dict(zip(given, map(self.value_of, symbols[1:]), strict=True))
            results = self._results[symbols] = [
                clingo.parse_term(written_value(after[assigned])) if assigned else _YES
                for after, _ in matches(test, bindings, lambda relation, known: ())
            ]
            self.outcomes[number] = self.outcomes.get(number, False) or bool(results)
        return results

    def before(self, one: clingo.Symbol, other: clingo.Symbol) -> Results:
        pair = [(self.value_of(one),), (self.value_of(other),)]
        return [_YES] if one != other and in_order(pair) == pair else []

    def size(self, symbol: clingo.Symbol) -> clingo.Symbol:
        """Only finitely many values are within any size."""
        value = self.value_of(symbol)
        if isinstance(value, str):
            return clingo.Number(len(value))
        return clingo.Number(min(max(map(abs, value.as_integer_ratio())), 2**30))


def _read(symbol: clingo.Symbol) -> Value:
    if symbol.type == clingo.SymbolType.Number:
        return symbol.number
    if symbol.type == clingo.SymbolType.String:
        return symbol.string
    digits = symbol.arguments[0].string
    return int(digits) if digits.lstrip("-").isdigit() else float(digits)
