"""Whether some case tells each mutant from the rules as written."""

from collections.abc import Sequence
from typing import NamedTuple

from spade_logic.auditing.cases import Case
from spade_logic.auditing.faults import visible_relations
from spade_logic.checking.hits import batch_keys
from spade_logic.datalog.engines.model import Limits, Model
from spade_logic.datalog.engines.solvers import solvers
from spade_logic.datalog.language.mutants import Mutant, mutants_of
from spade_logic.datalog.language.syntax import Clause
from spade_logic.datalog.language.validation import validate
from spade_logic.datalog.language.values import Row
from spade_logic.datalog.passes.strata import stratify
from spade_logic.rulebook.book import Rulebook
from spade_logic.rulebook.definitions import column_names
from spade_logic.support.errors import LimitError, RuleError
from spade_logic.support.workers import spread, with_progress

_MUTANTS_WORTH_A_WORKER = 16


class Score(NamedTuple):
    caught: int
    runaway: int
    """Of those caught, the ones that were stopped at a limit."""
    invalid: int
    survivors: list[Mutant]

    @property
    def percent(self) -> float:
        valid = self.caught + len(self.survivors)
        return 100 * self.caught / valid if valid else 100.0


def mutate(book: Rulebook, clauses: Sequence[Clause], cases: Sequence[Case]) -> Score:
    mutants = [mutant for clause in clauses for mutant in mutants_of(clause)]
    judged = spread(_Judge(book, cases).fate, mutants, _MUTANTS_WORTH_A_WORKER)
    fates = list(with_progress(judged, len(mutants), "mutant"))
    survivors = [mutant for mutant, fate in zip(mutants, fates, strict=True) if fate == "survived"]
    runaway = fates.count("runaway")
    return Score(fates.count("caught") + runaway, runaway, fates.count("invalid"), survivors)


class _Judge:
    """Only the mutated stratum is compiled, and what lies above it runs only if it changed."""

    def __init__(self, book: Rulebook, cases: Sequence[Case]) -> None:
        self._columns = column_names(book.relations)
        self._strata = stratify([*book.clauses, *book.generated])
        self._solvers = solvers(self._strata, "compiled")
        self._visible = visible_relations(book)
        self._findings = {name for name, each in book.relations.items() if each.role == "finding"}
        self._cases = [(case, self._limits(case)) for case in cases]

    def _limits(self, case: Case) -> Limits:
        """Far more than the rules as written need, and yet quick to reach."""
        model = case.subject.model
        rows = max(len(model.rows(name)) for name in self._solvers if case.affordable(name))
        return Limits(rows=1000 + 20 * rows, steps=100_000 + 200 * rows + 20 * model.steps)

    def fate(self, mutant: Mutant) -> str:
        relation = mutant.original.head.relation
        at = next(n for n, stratum in enumerate(self._strata) if relation in stratum.relations)
        home = self._strata[at]
        clauses = [mutant.changed if each is mutant.original else each for each in home.clauses]
        try:
            if mutant.changed:
                validate(mutant.changed, self._columns)
            changed = solvers(stratify(filter(None, clauses)), "compiled")
        except RuleError:
            return "invalid"
        affected = set(home.relations)
        for stratum in self._strata[at + 1 :]:
            if not affected.isdisjoint(stratum.reads):
                affected.update(stratum.relations)
                changed.update({name: self._solvers[name] for name in stratum.relations})
        visible = [name for name in self._visible if name in affected]
        # A relation that has lost its only clause must not fall back to the original rows.
        emptied = dict.fromkeys(home.relations, ()).get
        try:
            for case, limits in self._cases:
                original = case.subject.model
                model = Model(changed, emptied, original, limits)
                if self._differ(case, model, home.relations) and self._shows(case, model, visible):
                    return "caught"
        except LimitError:
            return "runaway"
        return "survived"

    def _differ(self, case: Case, model: Model, names: Sequence[str]) -> bool:
        original = case.subject.model
        return any(
            set(model.rows(n)) != set(original.rows(n)) for n in filter(case.affordable, names)
        )

    def _shows(self, case: Case, model: Model, names: Sequence[str]) -> bool:
        """Row numbers and spare rows of `batch_line` and `consequence` never reach a user."""
        indirect = ("batch_line", "consequence")
        if self._differ(case, model, [name for name in names if name not in indirect]):
            return True
        return self._effect(model) != self._effect(case.subject.model)

    def _effect(self, model: Model) -> tuple[list[Row], set[Row]]:
        def exists(key: Row) -> bool:
            return key[0] in self._findings and any(
                row[:2] == key[1:] for row in model.rows(str(key[0]))
            )

        printed = batch_keys(model)
        return list(filter(exists, printed)), set(filter(exists, model.rows("consequence")))
