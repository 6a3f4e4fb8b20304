"""Leaving out the findings that can only spoil a goal, until one spoils a witness.

Most goals ask that many rules find nothing, and few of those rules matter. Without a spoiler there
are only more witnesses, so "none" stays true.
"""

from collections.abc import Collection, Iterable, Set

from spade_logic.checking.subject import PipelineSubject
from spade_logic.rulebook.interface import AIMED, EXPLICIT
from spade_logic.searching.slicing import Slice
from spade_logic.searching.space import ALWAYS_CHOSEN

# Each round grounds afresh, so a finding about the graph is taken in early if it adds at most this
# many relations.
_LITTLE = 30


class Spoilers:
    def __init__(self, whole: Slice, findings: Collection[str]) -> None:
        self._whole = whole
        self._left_out = {
            clause: whole.originals[atom.relation]
            for name, signs in whole.signs().items()
            for clause in (whole.clauses.get(name, ()) if signs == {False} else ())
            for atom in clause.atoms
            if not (atom.negated or clause.aggregate) and whole.originals[atom.relation] in findings
        }
        self._needs: dict[str, set[str]] = {}
        for clause, finding in self._left_out.items():
            beneath = (whole.beneath(atom.relation) for atom in clause.atoms)
            self._needs.setdefault(finding, set()).update(*beneath)
        self.part = whole.without(self._left_out.__contains__)

    def learn_from(self, subject: PipelineSubject, unwritten: Set[str]) -> bool:
        """Takes in the simplest finding that spoils this witness, if any does.

        The witness's text lacks the `unwritten` inputs, so a finding about them may spoil it too.
        """
        spoiling = [
            finding
            for finding, needed in self._needs.items()
            if subject.model.rows(finding) or unwritten & self._inputs(needed)
        ]
        if spoiling:
            self._take_in([min(spoiling, key=self._cost)])
            read = self._inputs(self.part.inputs) & {EXPLICIT, AIMED} | ALWAYS_CHOSEN
            cheap = (finding for finding in self._needs if self._cost(finding) <= _LITTLE)
            self._take_in([each for each in cheap if self._inputs(self._needs[each]) <= read])
        return bool(spoiling)

    def _take_in(self, findings: Collection[str]) -> None:
        self._needs = {name: each for name, each in self._needs.items() if name not in findings}
        self.part = self._whole.without(lambda clause: self._left_out.get(clause) in self._needs)

    def _cost(self, finding: str) -> int:
        return len(self._needs[finding] & self._whole.clauses.keys() - self.part.clauses.keys())

    def _inputs(self, relations: Iterable[str]) -> set[str]:
        return {self._whole.inputs[name][0] for name in relations if name in self._whole.inputs}
