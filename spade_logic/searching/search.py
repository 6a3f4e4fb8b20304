"""The smallest pipeline that meets a goal, or that there is none within the bounds."""

from collections.abc import Callable, Sequence

from spade_logic.checking.project import Project
from spade_logic.datalog.language.syntax import show
from spade_logic.datalog.passes.strata import stratify
from spade_logic.datalog.passes.transitivity import find_closures
from spade_logic.rulebook.interface import HAS_TYPE, WRITTEN
from spade_logic.searching.arg_choices import Args
from spade_logic.searching.bounds import Bounds
from spade_logic.searching.caps import Caps
from spade_logic.searching.domains import Domains
from spade_logic.searching.grounding import Grounding
from spade_logic.searching.programs import Goal, Program
from spade_logic.searching.solving import Solver
from spade_logic.searching.space import Space
from spade_logic.searching.spoilers import Spoilers
from spade_logic.searching.witnesses import witnesses
from spade_logic.support.errors import UndecidedError

_MOST_UNCONFIRMED = 12
_SHOWN_BEYOND = {HAS_TYPE: "a block of an unknown type", WRITTEN: "one UUID under two names"}


class _Learnt(Exception):
    """An attempt has shown that the program must be grounded again, with more in it."""


class Search:
    def __init__(
        self, project: Project, goal: Goal, bounds: Bounds, any_type: bool = False
    ) -> None:
        """Without `any_type`, a block of an unknown type is used only if nothing else will do."""
        self._project = project
        self._goal = goal
        self._most = bounds.blocks
        program = Program(project, goal)
        self._domains = Domains(program, bounds, any_type)
        findings = [name for name, each in project.book.relations.items() if each.role == "finding"]
        self._spoilers = Spoilers(self._domains.slice(), findings)
        self._closures = find_closures(stratify(program.clauses)).keys()
        self._caps = Caps(program, max(1, bounds.references * self._domains.most_outputs - 1))
        self._args = Args.SEEN
        self._last_resort: str | None = None
        self._doubt: UndecidedError | None = None

    def run(self, report: Callable[[int], None] = lambda size: None) -> str | None:
        """The witness's text. Raises UndecidedError where "none" might be wrong."""
        size, spaces = 0, self._spaces()
        while size <= self._most:
            report(size)
            try:
                if witness := self._glance(spaces[0], size) or self._attempt(spaces[1], size):
                    return witness
                size += 1
            except _Learnt:
                spaces = self._spaces()
        if self._doubt and not self._last_resort:
            raise self._doubt
        return self._last_resort

    def _spaces(self) -> list[Space]:
        return [Space(self._domains, self._spoilers.part, each) for each in (Args.GOOD, self._args)]

    def _grounded(self, space: Space, size: int) -> tuple[Grounding, Solver]:
        self._caps.size = len(space.names(size))
        grounding = Grounding(space.part, space.sorts, self._caps, self._closures)
        choices = space.lines(size, grounding.compares_names, grounding.orders_names)
        return grounding, Solver(grounding, choices)

    def _glance(self, space: Space, size: int) -> str | None:
        """Most witnesses need only good args, and those ground far smaller. This proves nothing."""
        if not space.args.reads_texts:
            return None
        chosen = self._grounded(space, size)[1].smallest(may_go_beyond=False)
        tried = list(witnesses(self._project, space, chosen)) if chosen else []
        if subject := next(filter(self._goal.confirms, tried), None):
            return subject.source.text
        if tried and self._spoilers.learn_from(tried[0], set()):
            raise _Learnt
        return None

    def _attempt(self, space: Space, size: int) -> str | None:
        grounding, solver = self._grounded(space, size)
        if witness := self._witness(space, solver):
            return witness
        if not self._caps.suffice(solver.overflows, grounding.capped):
            raise _Learnt
        if test := grounding.name_test:
            reason = f"{show(test)} depends on how blocks are named, which the search does not vary"
            self._doubt = self._doubt or UndecidedError(reason, test.place)
        if size == self._most and not solver.is_groundable and (test := grounding.unmet_test()):
            reason = f"no value that the search tries meets {show(test)}; mention one that does"
            self._doubt = self._doubt or UndecidedError(reason, test.place)
        return None

    def _witness(self, space: Space, solver: Solver) -> str | None:
        """Replays the solver's models. One beyond the space is only noted, while no other is."""
        for _ in range(_MOST_UNCONFIRMED):
            chosen = solver.smallest(may_go_beyond=not self._last_resort)
            if chosen is None:
                break
            beyond = sorted(str(what) for (what,) in chosen.get("_beyond", ()))
            unconfirmed = []
            for subject in witnesses(self._project, space, chosen):
                if self._goal.confirms(subject):
                    self._last_resort = subject.source.text
                    return None if beyond else self._last_resort
                unconfirmed.append(subject)
            if self._spoilers.learn_from(unconfirmed[0], set(beyond) - _SHOWN_BEYOND.keys()):
                raise _Learnt
            if beyond:
                self._doubt = self._doubt or self._left_out(beyond)
                break
            if space.args.supposes_texts:
                self._args = Args.ALL
                raise _Learnt
            self._doubt = UndecidedError(
                "the search finds only pipelines that a check does not bear out"
            )
            solver.rule_out_last()
        return None

    def _left_out(self, beyond: Sequence[str]) -> UndecidedError:
        relations = self._project.book.relations
        listed = (_SHOWN_BEYOND.get(n) or f"{n}({', '.join(relations[n].columns)})" for n in beyond)
        return UndecidedError(
            f"the goal depends on what the search does not vary: {', '.join(listed)}"
        )
