"""A small pipeline that meets a goal, or a proof that there is none within the bounds.

Samples propose witnesses for each number of blocks in turn. A number is ruled out only if the
abstraction has no model of that size; a sample without one proves nothing.
"""

from collections.abc import Callable
from copy import copy
from functools import partial

from spade_logic.checking.project import Project
from spade_logic.datalog.language.lowering import helper_role
from spade_logic.datalog.language.syntax import Atom, as_written, show, variables
from spade_logic.rulebook.interface import HAS_TYPE
from spade_logic.searching.bounds import Bounds
from spade_logic.searching.deciding.abstraction import Abstraction, is_free
from spade_logic.searching.deciding.lazy import LazyConstraints
from spade_logic.searching.deciding.programs import Goal, Program
from spade_logic.searching.deciding.solving import GaveUp, Solution, Solver
from spade_logic.searching.witnesses.drafts import drafts
from spade_logic.searching.witnesses.sample import Sample
from spade_logic.searching.witnesses.values import Values
from spade_logic.support.errors import UndecidedError
from spade_logic.support.resources import is_built_in

_MOST_UNCONFIRMED = 12
_CONFLICTS = 2500
_FEW_BLOCKS = 2
_MOST_BLAMED = 4


class Search:
    """Without `any_type`, a block of an unknown type is used only if nothing else will do."""

    def __init__(
        self, project: Project, goal: Goal, bounds: Bounds, any_type: bool = False
    ) -> None:
        self._program = program = Program(project, goal, bounds)
        self._values = values = Values(program)
        self._any_type = any_type
        # Samples add any constraint that a candidate breaks. Proofs put off the costly ones.
        self._sampling = LazyConstraints(program)
        self._proving = copy(self._sampling)
        sample = partial(Sample, program, values, any_type and program.has_unknown_types)
        self._quick_sample = Solver(program, partial(sample, True))
        self._sample = Solver(program, partial(sample, False))
        self._abstraction = Solver(program, partial(Abstraction, program))
        self._gave_up: dict[Solver, int] = {}
        self._witness: str | None = None
        self._last_resort: str | None = None
        """A witness with a block of an unknown type."""

    def run(self, report: Callable[[int], None] = lambda size: None) -> str | None:
        """The witness's text, or None. Raises UndecidedError where "none" might be wrong."""
        sizes = range(self._program.bounds.blocks + 1)
        ruled_out: set[int] = set()
        for size in sizes:
            report(size)
            self._try(self._quick_sample, size, 3 * _CONFLICTS)
            # A proof saves trying the full sample. It pays above a few blocks, until one fails.
            is_worth_proving = size > _FEW_BLOCKS and ruled_out >= {*sizes[_FEW_BLOCKS + 1 : size]}
            if not self._witness and is_worth_proving and not self._model(size, thorough=False):
                ruled_out.add(size)
            elif size:
                self._try(self._sample, size, _CONFLICTS)
            if self._witness:
                return self._witness
        self._last_resort = None  # A smaller one may turn up.
        for size in (each for each in sizes if each not in ruled_out):
            report(size)
            if solution := self._model(size, thorough=True):
                for larger in sizes[max(size, self._gave_up.pop(self._sample, len(sizes))) :]:
                    report(larger)
                    self._try(self._sample, larger)
                if not self._witness and not self._last_resort:
                    raise UndecidedError(self._reason(solution))
                return self._witness or self._last_resort
        return None

    def _model(self, size: int, thorough: bool) -> Solution | None:
        """A model of the abstraction, once adding lazy constraints no longer rules it out."""
        program, lazy = self._program, self._proving
        lazy.add_from(self._sampling, thorough=False)
        while solution := self._abstraction.solve(lazy.part, size):
            candidates = drafts(program.project, solution, partial(self._values.like, solution))
            if subject := next(filter(program.goal.confirms, candidates), None):
                types = {name for _, name in subject.model.rows(HAS_TYPE)}
                self._last_resort = self._last_resort or subject.source.text
                if self._any_type or types.issubset(program.types):
                    self._witness = subject.source.text
                return solution
            if not (
                lazy.add_violated(candidates[0], thorough=False)
                or lazy.add_readers(partial(is_free, program), thorough)
                or lazy.add_from(self._sampling, thorough)
                or lazy.add_violated(candidates[0], thorough)
            ):
                return solution
        return None

    def _try(self, solver: Solver, size: int, conflicts: int = 0) -> None:
        """Looks for a witness in a sample, and gives that sample up at the limit of conflicts."""
        unconfirmed, lazy = 0, self._sampling
        while not self._witness and solver not in self._gave_up and unconfirmed < _MOST_UNCONFIRMED:
            try:
                solution = solver.solve(lazy.part, size, conflicts)
            except (GaveUp, UndecidedError):
                self._gave_up[solver] = size
                return
            if solution is None:
                return
            assert isinstance(solver.space, Sample)
            candidates = solver.space.candidates(solution)
            if subject := next(filter(self._program.goal.confirms, candidates), None):
                self._witness = subject.source.text
            elif not lazy.add_violated(candidates[0], thorough=True):
                unconfirmed += 1
                solver.rule_out(solution)

    def _reason(self, solution: Solution) -> str:
        """Why the goal is undecided, in terms of the user's own clauses."""
        program, solver = self._program, self._abstraction
        guessed = solver.grounding.guessed()
        own = [c for c in program.clauses if not is_built_in(c.place.path)]
        conditions = (x for c in own if helper_role(c.head.relation) != "split" for x in c.body)
        tests = dict.fromkeys(
            show(each)
            for each in sorted(conditions, key=lambda condition: condition.place)
            if each.place in guessed
            and not any("#" in v.name for v in variables(each))
            and (not isinstance(each, Atom) or as_written(each)[0] == "split")
        )
        folds = {c.aggregate.function for c in own if c.aggregate and c.place in guessed}
        free = [program.relations[name] for name in solver.space.read if is_free(program, name)]
        inputs = [f"{each.name}({', '.join(each.columns)})" for each in free[:_MOST_BLAMED]]
        reasons = {
            f"it tries only some values, and none of them meets {' & '.join(tests)}": tests,
            f"it cannot work out {' or '.join(sorted(folds))} for every value": folds,
            f"it does not vary {', '.join(inputs)}": inputs,
            "it never writes one UUID under two names": "_two_names" in solution.rows,
        }
        why = "; ".join(reason for reason, applies in reasons.items() if applies)
        why = why or "it tries only some of the args, values and names that a file can have"
        return f"the search finds no such pipeline, and cannot rule one out: {why}"
