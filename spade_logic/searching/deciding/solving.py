"""Running clingo: grounds a slice for some number of blocks, and finds a simple model of it."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import clingo

from spade_logic.searching.deciding.caps import Caps
from spade_logic.searching.deciding.grounding import Grounding
from spade_logic.searching.deciding.programs import Program
from spade_logic.searching.deciding.slicing import Slice
from spade_logic.searching.deciding.space import Space
from spade_logic.searching.deciding.theory import Question

# The effort spent on simplifying a witness. Unlike seconds, conflicts give repeatable results.
_TIDYING_CONFLICTS = 1000
_OPTIONS = ["--warn=none", "--opt-strategy=bb,hier", "--opt-heuristic=sign"]
_AIMS = """
_overflows :- _overflow(_).
:- not _goal, not _overflows.
{ _want(within_caps; fewer(0..Size * Most + 1)) } :- _blocks(Size), _references(Most).
:- _want(within_caps), _overflows.
:- _want(fewer(Count)), Count <= #count { Block, Index : _listed(Block, Index) }.
#minimize { 1@Level + 2, What : _odd(Level, What) }.
#minimize { Ports@0, Block : _in_has_type(Block, Type), _type(Type, Ports) }.
#show _in_has_type/2. #show _in_position/2. #show _repeats/2. #show _by_uuid/1. #show _overflow/1.
#show _in_reference/3. #show _in_explicit/3. #show _in_aimed/3. #show _setting/2.
#show _two_names/0.
#show _given(Block, Name, Kind, Text) : _given(Block, Name, Kind, Text), _tracked(Name).
"""


class Solution(NamedTuple):
    rows: dict[str, list[tuple[Any, ...]]]
    """The shown atoms."""
    answers: list[Question]
    """The tests on symbols that pass in this model."""
    symbols: list[clingo.Symbol]


class GaveUp(Exception):
    """The solver has reached its limit of conflicts."""


class Solver:
    """Solves over one kind of space. It grounds again only if the slice or the size changes."""

    def __init__(self, program: Program, space_for: Callable[[Slice], Space]) -> None:
        self._space_for, self._caps = space_for, Caps(program)
        self._part: Slice | None = None
        self._size: int | None = None

    def solve(self, part: Slice, size: int, conflicts: int = 0) -> Solution | None:
        """A simple model of the goal. None is a proof that there is none, whatever the caps."""
        if part is not self._part:
            self._part, self.space, self._size = part, self._space_for(part), None
            self.grounding = Grounding(self.space, self._caps)
        while True:
            if size != self._size:
                self._ground(size)
            found = self._solve([], conflicts)
            if found and "_overflow" in found.rows:
                passed = [cap for (cap,) in found.rows["_overflow"]]
                if not (found := self._solve(["within_caps"], conflicts)):
                    self._caps.raise_all(passed)
                    self.grounding, self._size = Grounding(self.space, self._caps), None
                    continue
            return found and self._simplest(found)

    def _ground(self, size: int) -> None:
        room, questions = 0, self.grounding.theory.questions
        while room <= len(questions):  # Grounding may raise more questions than have atoms.
            room = 2 * len(questions) + 200
            self._control, self._size = clingo.Control(_OPTIONS), size
            given = [f"_blocks({size}). _room({room}).", *self.space.lines]
            self.grounding.ground(self._control, given, _AIMS)
        self._asked = self.grounding.theory.connect(self._control)
        with self._control.backend() as backend:
            backend.add_minimize(6, [(a, 1) for q, a in self._asked.items() if q.operator == "=="])

    def _solve(self, aims: list[str], conflicts: int, tidy: bool = False) -> Solution | None:
        settings = self._control.configuration.solve
        assert isinstance(settings, clingo.Configuration)
        settings.opt_mode, settings.models = ("opt", 0) if tidy else ("ignore", 1)
        settings.solve_limit = conflicts or "umax"
        assumed = [(clingo.parse_term(f"_want({aim})"), True) for aim in aims]
        found = None
        with self._control.solve(assumed, yield_=True) as models:
            for model in models:
                answers = [each for each, atom in self._asked.items() if model.is_true(atom)]
                found = Solution({}, answers, list(model.symbols(shown=True)))
                if not model.cost:  # With nothing to improve, it would go on to list every model.
                    break
            if found is None and not models.get().unsatisfiable:
                raise GaveUp
        if found:
            for symbol in found.symbols:
                row = tuple(map(self.grounding.theory.read, symbol.arguments))
                found.rows.setdefault(symbol.name, []).append(row)
        return found

    def _simplest(self, best: Solution) -> Solution:
        """Spends a fixed effort on having the fewest references, and then the fewest oddities."""

        def attempt(spare: int) -> Solution | None:
            aims = ["within_caps", f"fewer({len(best.rows.get('_in_reference', ())) + spare})"]
            with suppress(GaveUp):
                return self._solve(aims, _TIDYING_CONFLICTS, tidy=spare > 0)
            return None

        while fewer := attempt(0):
            best = fewer
        return attempt(1) or best

    def rule_out(self, solution: Solution) -> None:
        """Forbids every model that has this one's choices and no other references."""
        listed = self._control.symbolic_atoms.by_signature("_in_reference", 3)
        others = {each.symbol for each in listed}.difference(solution.symbols)
        with self._control.backend() as backend:
            body = [backend.add_atom(symbol) for symbol in solution.symbols]
            backend.add_rule([], [*body, *(-backend.add_atom(symbol) for symbol in others)])
