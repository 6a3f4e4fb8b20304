"""Looking rows up in a model without ever computing a closure's every pair."""

from collections.abc import Mapping

from spade_logic.datalog.engines.model import Model
from spade_logic.datalog.engines.solvers import arrange, solvers
from spade_logic.datalog.language.syntax import Atom, Clause, Term, Var
from spade_logic.datalog.language.values import Rows, Value
from spade_logic.support.errors import Place


class Lookups:
    def __init__(self, model: Model, closures: Mapping[str, str]) -> None:
        self._model = model
        self._closures = closures
        self._slices: dict[tuple[str, int, Value], Model] = {}

    def __call__(self, relation: str, known: Mapping[int, Value]) -> Rows:
        if relation not in self._closures or not known:
            return self._model.matching(relation, known)
        keys = [(relation, column, value) for column, value in known.items()]
        key = next((each for each in keys if each in self._slices), keys[0])
        if key not in self._slices:
            self._slices[key] = self._slice(*key)
        return self._slices[key].matching("#slice", known)

    def _slice(self, relation: str, column: int, value: Value) -> Model:
        place = Place("<slice>")
        terms: tuple[Term, ...] = (value, Var("Far")) if column == 0 else (Var("Far"), value)
        clause = Clause(Atom("#slice", terms, place), (Atom(relation, terms, place),), place)
        return Model(solvers(arrange([clause], self._closures), "compiled"), parent=self._model)
