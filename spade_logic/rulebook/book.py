"""A rule set, ready to evaluate."""

import pickle
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from spade_logic.datalog.engines.model import Solver
from spade_logic.rulebook.definitions import Relation, Rule
from spade_logic.support.errors import Place, UsageError
from spade_logic.support.resources import prebuilt

if TYPE_CHECKING:
    from spade_logic.datalog.engines.quotient import QuotientProgram
    from spade_logic.datalog.language.syntax import Clause
    from spade_logic.datalog.language.values import Row
    from spade_logic.datalog.passes.sizes import Sizes
    from spade_logic.datalog.passes.strata import Stratum
    from spade_logic.rulebook.examples import Example, Theorem
    from spade_logic.rulebook.scopes import RuleFile


class Rulebook:
    """The rules and their solvers. The parts that a check does not need stay pickled until used."""

    def __init__(
        self,
        rules: dict[str, Rule],
        compiled: dict[str, Solver],
        static: frozenset[str],
        seeing_unused_types: frozenset[str],
        selective: frozenset[str],
        closures: dict[str, str],
        parts: dict[str, object],
    ) -> None:
        self.rules = rules
        self.compiled = compiled
        self.static = static
        """The relations that rest on manifests alone."""
        self.seeing_unused_types = seeing_unused_types
        """The relations that need the manifests of every known type."""
        self.selective = selective
        """The relations that depend on which rules are selected."""
        self.closures = closures
        self.pickled_parts = {name: pickle.dumps(part, 5) for name, part in parts.items()}
        """What a check does not need. The wheel's rulebook keeps each in a file instead."""
        self.built_in_only = True
        self.example_blocks: list[str] = []
        """The snapshots that supply block types to the examples."""

    def _part(self, name: str) -> Any:
        return pickle.loads(self.pickled_parts.get(name) or prebuilt(name) or b"")

    @property
    def files(self) -> "list[RuleFile]":
        """The rule files, as parsed."""
        return list(self._part("files"))

    @cached_property
    def relations(self) -> dict[str, Relation]:
        return dict(self._part("relations"))

    @cached_property
    def users_facts(self) -> "list[tuple[Relation, Row, Place]]":
        """The facts that a user's files add to the built-in tables."""
        return list(self._part("users_facts"))

    @cached_property
    def examples(self) -> "list[Example]":
        return list(self._part("examples"))

    @cached_property
    def theorems(self) -> "list[Theorem]":
        return list(self._part("theorems"))

    @cached_property
    def clauses(self) -> "list[Clause]":
        """The clauses as the rule files write them."""
        return list(self._part("clauses"))

    @cached_property
    def generated(self) -> "list[Clause]":
        """The clauses that are generated from headers: for hints, and to gather the findings."""
        return list(self._part("generated"))

    @cached_property
    def strata(self) -> "list[Stratum]":
        """The clauses as they are evaluated, after the passes."""
        return list(self._part("strata"))

    @cached_property
    def sizes(self) -> "Sizes":
        """What the join planner expects of each relation."""
        return dict(self._part("sizes"))

    @cached_property
    def batch_solvers(self) -> dict[str, Solver]:
        """The solvers of the relations that are not static, compiled with a file column."""
        return dict(self._part("batch_solvers"))

    @cached_property
    def quotient(self) -> "QuotientProgram":
        program: QuotientProgram = self._part("quotient")
        return program

    @cached_property
    def related_findings(self) -> list[set[str]]:
        """Groups of findings that share so much work that one process should derive each."""
        return list(self._part("related_findings"))

    def solvers(self, engine: str) -> tuple[dict[str, Solver], dict[str, Solver]]:
        """The solvers of the static relations, and those of the rest."""
        every = self.compiled
        if engine != "compiled":
            from spade_logic.datalog.engines.solvers import solvers

            every = solvers(self.strata, engine)
        static = {name: solver for name, solver in every.items() if name in self.static}
        return static, {name: solver for name, solver in every.items() if name not in static}

    def named(self, names: Iterable[str]) -> set[str]:
        """The rules that these names of rules and groups stand for."""
        chosen: set[str] = set()
        for name in names:
            members = {
                rule.name for rule in self.rules.values() if name in (rule.name, *rule.groups)
            }
            if not members:
                from spade_logic.support.nearest import did_you_mean

                groups = {group for rule in self.rules.values() for group in rule.groups}
                advice = did_you_mean(name, [*self.rules, *groups]) or "; see spade-logic rules"
                raise UsageError(f"no rule or group is called {name or 'nothing'}{advice}")
            chosen |= members
        return chosen
