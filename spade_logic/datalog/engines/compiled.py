"""Running the Python that `codegen` writes. Kept apart, so that a cached check needs no parser."""

import marshal
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from types import CodeType, FunctionType
from typing import Any

from spade_logic.datalog.engines.gates import Waiting
from spade_logic.datalog.engines.model import Model
from spade_logic.datalog.language.values import ARITHMETIC, TESTS, Rows, fold

OPERATIONS = {**ARITHMETIC, **TESTS}
# Generated code can name these and nothing else.
_NAMESPACE = {
    "__builtins__": {},
    "len": len,
    "next": next,
    "isinstance": isinstance,
    "str": str,
    "fold": fold,
    "operations": OPERATIONS,
    "Waiting": Waiting,
}


class CompiledStratum:
    """A solver that can be pickled: marshalled code, and the constants that it is given."""

    def __init__(self, frozen: bytes, text: str = "") -> None:
        self.text = text
        self._frozen = frozen
        self._solve: Callable[[Model], Mapping[str, Rows]] | None = None

    def __reduce__(self) -> tuple[object, Sequence[object]]:
        return CompiledStratum, (self._frozen,)

    def __call__(self, model: Model) -> Mapping[str, Rows]:
        if self._solve is None:
            code, constants = self._thawed()
            self._solve = FunctionType(code, _NAMESPACE, None, constants)
        return self._solve(model)

    @property
    def constants(self) -> tuple[Any, ...]:
        return self._thawed()[1]

    def _thawed(self) -> tuple[CodeType, tuple[object, ...]]:
        code, constants = marshal.loads(self._frozen)
        return code, constants


class ImportedStratum(CompiledStratum):
    """A solver whose code is one of the `SOLVERS` of a generated module."""

    def __init__(self, module: str, number: int, constants: bytes) -> None:
        self._stored = module, number, constants
        self._solve = None

    def __reduce__(self) -> tuple[object, Sequence[object]]:
        return ImportedStratum, self._stored

    def _thawed(self) -> tuple[CodeType, tuple[object, ...]]:
        module, number, constants = self._stored
        return import_module(module).SOLVERS[number].__code__, marshal.loads(constants)
