"""Lazy constraints. A goal such as `valid()` forbids many findings, and few of them matter.

The search starts without those findings, and adds one when a candidate pipeline has it. Leaving out
what a goal only forbids can only add models, so "none" stays true.
"""

from collections.abc import Callable, Iterable, Set

from spade_logic.checking.subject import PipelineSubject
from spade_logic.datalog.language.dependencies import reached
from spade_logic.rulebook.interface import AIMED, EXPLICIT, FAULT
from spade_logic.searching.deciding.programs import Program
from spade_logic.searching.deciding.space import STRUCTURE

# A finding is simple if it adds at most this many relations to the slice.
_SIMPLE = 32


class LazyConstraints:
    """`part` is the slice with the findings that have been added so far."""

    def __init__(self, program: Program) -> None:
        self._whole = whole = program.slice()
        findings = {name for name, each in program.relations.items() if each.role == "finding"}
        named = {
            name: str(pattern[0]) if relation == FAULT else relation
            for name, (relation, pattern) in whole.uses.items()
        }
        self._left_out = {
            clause: named[atom.relation]
            for name, signs in whole.signs().items()
            for clause in (whole.clauses.get(name, ()) if signs == {False} else ())
            for atom in clause.atoms
            if not atom.negated and named[atom.relation] in findings
        }
        reads = {
            name: {a.relation for c in own for a in c.atoms} for name, own in whole.clauses.items()
        }
        self._needs: dict[str, set[str]] = {}
        """The relations that each left-out finding rests on."""
        for clause, finding in self._left_out.items():
            needs = reached((atom.relation for atom in clause.atoms), reads)
            self._needs.setdefault(finding, set()).update(needs)
        self._waiting = frozenset(self._needs)
        self.part = whole.without(self._left_out)
        self._add({named[name] for name in self.part.clauses})

    def add_violated(self, subject: PipelineSubject, thorough: bool) -> bool:
        """Adds the simplest finding that this candidate has. Returns whether there was one."""
        violated = next((name for name in self._next(thorough) if subject.model.rows(name)), None)
        if violated:
            self._add({violated})
            # Each addition means grounding again, so the simple findings on the graph come along.
            graph = STRUCTURE - ({EXPLICIT, AIMED} - self._inputs(self.part.inputs))
            self._add({n for n in self._next(False) if self._inputs(self._needs[n]) <= graph})
        return bool(violated)

    def add_readers(self, is_free: Callable[[str], bool], thorough: bool) -> bool:
        """Adds the findings that read a free input in use. No candidate could bring those in."""
        free = set(filter(is_free, self._inputs(self.part.inputs)))
        return self._add({n for n in self._next(thorough) if self._inputs(self._needs[n]) & free})

    def add_from(self, other: "LazyConstraints", thorough: bool) -> bool:
        """Adds the findings that `other` has added."""
        return self._add(set(self._next(thorough)) - other._waiting)

    def _next(self, thorough: bool) -> list[str]:
        """The waiting findings, the simplest first. Unless `thorough`, only simple ones."""
        absent = self._whole.clauses.keys() - self.part.clauses.keys()
        costs = sorted((len(self._needs[name] & absent), name) for name in self._waiting)
        return [name for cost, name in costs if thorough or cost <= _SIMPLE]

    def _add(self, findings: Set[str]) -> bool:
        if self._waiting.isdisjoint(findings):
            return False
        self._waiting -= findings
        left_out = {clause for clause, name in self._left_out.items() if name in self._waiting}
        self.part = self._whole.without(left_out)
        return True

    def _inputs(self, relations: Iterable[str]) -> set[str]:
        return {self._whole.inputs[name][0] for name in relations if name in self._whole.inputs}
