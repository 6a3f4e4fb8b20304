"""The questions that are put to one ground program."""

from collections.abc import Iterable

import clingo

from spade_logic.datalog.engines.clingo import written_value
from spade_logic.datalog.language.values import Row
from spade_logic.searching.choices import AIMS
from spade_logic.searching.grounding import Grounding
from spade_logic.searching.space import Chosen

# How long the solver may go on making a witness plainer. Conflicts, so that runs agree.
_TIDYING_CONFLICTS = 1000
_OPTIONS = ["--warn=none", "--opt-strategy=bb,hier", "--opt-heuristic=sign"]


class Solver:
    def __init__(self, grounding: Grounding, choices: Iterable[str]) -> None:
        self._read = grounding.callbacks.value_of
        self._control = clingo.Control(_OPTIONS)
        self._last: list[clingo.Symbol] = []
        grounding.ground(self._control, choices, AIMS)
        self.is_groundable = self._control.symbolic_atoms[clingo.Function("_goal")] is not None
        """False if the goal fails before any choice is made."""

    def overflows(self, cap: str) -> bool:
        """Whether some pipeline passes this cap."""
        aim = f"overflow({written_value(cap)})"
        return self._wanted(aim) is not None and self._solve([aim]) is not None

    def _wanted(self, aim: str) -> clingo.Symbol | None:
        symbol = clingo.parse_term(f"_want({aim})")
        return symbol if self._control.symbolic_atoms[symbol] else None

    def smallest(self, may_go_beyond: bool) -> Chosen | None:
        """A model that is within the space if any is, with the fewest references."""
        aims = ["goal"] if may_go_beyond else ["goal", "inside"]
        best = self._solve(aims)
        if best is None:
            return None
        inside = self._solve([*aims, "inside"]) if "_beyond" in best else best
        if inside is not None:
            aims, best = [*aims, "inside"], inside
        while count := len(best.get("_in_reference", ())):
            fewer = self._solve([*aims, f"fewer({count})"], _TIDYING_CONFLICTS)
            if fewer is None:
                break
            best = fewer
        return self._solve([*aims, f"fewer({count + 1})"], _TIDYING_CONFLICTS, tidy=True) or best

    def rule_out_last(self) -> None:
        """No later model has all the choices of the last one and no more references."""
        atoms = self._control.symbolic_atoms
        listed = {each.symbol for each in atoms.by_signature("_in_reference", 3)}
        others = listed.difference(self._last)
        with self._control.backend() as backend:
            body = [backend.add_atom(symbol) for symbol in self._last]
            backend.add_rule([], [*body, *(-backend.add_atom(symbol) for symbol in others)])

    def _solve(self, aims: list[str], conflicts: int = 0, tidy: bool = False) -> Chosen | None:
        settings = self._control.configuration.solve
        assert isinstance(settings, clingo.Configuration)
        settings.opt_mode, settings.models = ("opt", 0) if tidy else ("ignore", 1)
        settings.solve_limit = conflicts or "umax"
        assumed = [(symbol, True) for symbol in map(self._wanted, aims) if symbol is not None]
        found: list[clingo.Symbol] | None = None
        with self._control.solve(assumed, yield_=True) as models:
            for model in models:
                found = list(model.symbols(shown=True))
                if not model.cost:  # With nothing to improve, it would go on to list every model.
                    break
        if found is None:
            return None
        self._last = found
        chosen: dict[str, list[Row]] = {}
        for symbol in found:
            chosen.setdefault(symbol.name, []).append(tuple(map(self._read, symbol.arguments)))
        return chosen
