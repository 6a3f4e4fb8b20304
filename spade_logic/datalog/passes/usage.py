"""Which relations a usual input needs, and which only come into play once something rare does."""

from collections.abc import Sequence, Set

from spade_logic.datalog.language.syntax import Atom, Clause
from spade_logic.datalog.passes.strata import Stratum


class Usage:
    """`wanted` are the relations that are always asked for; `rare` ones are usually empty."""

    def __init__(self, strata: Sequence[Stratum], wanted: Set[str], rare: Set[str]) -> None:
        self._rare = set(rare)
        for stratum in strata:
            if all(map(self.rare_atoms, stratum.clauses)):
                self._rare.update(stratum.relations)
        self.everyday = set(wanted)
        for stratum in reversed(strata):
            if not self.everyday.isdisjoint(stratum.relations):
                for clause in stratum.clauses:
                    reached = self.rare_atoms(clause) or clause.atoms
                    self.everyday.update(atom.relation for atom in reached)

    def rare_atoms(self, clause: Clause) -> list[Atom]:
        """If there are any, the clause usually gets no further than them."""
        return [a for a in clause.atoms if a.relation in self._rare and not a.negated]
