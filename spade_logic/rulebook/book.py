"""A rule set, ready to evaluate."""

import pickle
from collections.abc import Iterable
from typing import TYPE_CHECKING

from spade_logic.datalog.engines.model import Solver
from spade_logic.rulebook.definitions import Hint, Relation, Rule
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
    """The rules and their solvers. Most commands need few of the parts that are annotated
    here, so each stays pickled until it is first used.
    """

    files: "list[RuleFile]"
    relations: dict[str, Relation]
    hints: dict[str, list[Hint]]
    """The hints of each finding, by its relation."""
    users_facts: "list[tuple[Relation, Row, Place]]"
    """The facts that a user's files add to the built-in tables."""
    examples: "list[Example]"
    theorems: "list[Theorem]"
    clauses: "list[Clause]"
    """The clauses as the rule files write them."""
    generated: "list[Clause]"
    """The clauses that are generated from headers: for hints, and to gather the findings."""
    strata: "list[Stratum]"
    """The clauses as they are evaluated, after the passes."""
    sizes: "Sizes"
    """What the join planner expects of each relation."""
    batch_solvers: dict[str, Solver]
    """The solvers of the relations that are not static, compiled with a file column."""
    quotient: "QuotientProgram"
    related_findings: list[set[str]]
    """Groups of findings that share so much work that one process should derive each."""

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
        """The wheel's rulebook keeps each part in a file instead."""
        self.built_in_only = True
        self.example_blocks: list[str] = []
        """The snapshots that supply block types to the examples."""

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> object:
            if name not in Rulebook.__annotations__:
                raise AttributeError(name)
            setattr(self, name, pickle.loads(self.pickled_parts.get(name) or prebuilt(name)))
            return getattr(self, name)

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
