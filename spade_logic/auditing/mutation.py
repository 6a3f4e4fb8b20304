"""Whether some example fails under each small change to a clause."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from typing import NamedTuple, TypeVar

from spade_logic.auditing.expectations import Expectation
from spade_logic.checking.subject import Subject
from spade_logic.datalog.engines.model import DEFAULT_LIMITS, Limits, Model, Solver
from spade_logic.datalog.engines.solvers import solvers
from spade_logic.datalog.language.lowering import validate
from spade_logic.datalog.language.mutants import Mutant, mutants_of
from spade_logic.datalog.language.syntax import Clause
from spade_logic.datalog.passes.arranging import arrange
from spade_logic.datalog.passes.strata import stratify
from spade_logic.rulebook.book import Rulebook
from spade_logic.rulebook.definitions import column_names
from spade_logic.support.errors import LimitError, RuleError
from spade_logic.support.workers import spread, with_progress

AnySubject = TypeVar("AnySubject", bound=Subject)
_MUTANTS_WORTH_A_WORKER = 64


class Score(NamedTuple):
    caught: int
    runaway: int
    """How many of the caught mutants took an example past a limit."""
    invalid: int
    survivors: list[Mutant]

    @property
    def percent(self) -> float:
        valid = self.caught + len(self.survivors)
        return 100 * self.caught / valid if valid else 100.0


def mutate(book: Rulebook, clauses: Sequence[Clause], expectations: Sequence[Expectation]) -> Score:
    mutants = [mutant for clause in clauses for mutant in mutants_of(clause)]
    judged = spread(_Judge(book, expectations).fate, mutants, _MUTANTS_WORTH_A_WORKER)
    fates = list(with_progress(judged, len(mutants), "mutant"))
    survivors = [mutant for mutant, fate in zip(mutants, fates, strict=True) if fate == "survived"]
    runaway = fates.count("runaway")
    return Score(fates.count("caught") + runaway, runaway, fates.count("invalid"), survivors)


class Mutated(NamedTuple):
    """The rules under one mutant."""

    changed: Sequence[str]
    """The relations of the mutated stratum."""
    solvers: Mapping[str, Solver]
    """The solvers of those relations, and of all that rest on them."""

    def subject(self, subject: AnySubject, limits: Limits = DEFAULT_LIMITS) -> AnySubject:
        """A copy of the subject under the mutant, with the rows that the mutant cannot affect."""
        twin, model = copy(subject), subject.model
        twin.project = copy(subject.project)
        twin.project.book = book = copy(subject.project.book)
        # The engine's helpers have other names here, and may rest on the selection too.
        book.selective |= {name for name in self.solvers if name not in book.relations}
        twin.model = Model({**model.solvers, **self.solvers}, model.read, model.parent, limits)
        unaffected = (model.keys() & model.solvers) - self.solvers.keys()
        twin.model.update({name: model[name] for name in unaffected})
        return twin

    def alters(self, subject: Subject, limits: Limits) -> bool:
        """Whether the mutated stratum has other rows. If not, nothing else can differ either."""
        book = subject.project.book
        if len(subject.project.rules) < len(book.rules) and book.selective & set(self.changed):
            return True  # Under a selection, these have other rows than the subject's.
        model = Model(self.solvers, parent=subject.model, limits=limits)
        try:
            return any(set(model.rows(n)) != set(subject.model.rows(n)) for n in self.changed)
        except LimitError:
            return True


class Mutator:
    """Applies mutants. Each stratum compiles alone, so no rewrite relies on a mutated clause."""

    def __init__(self, book: Rulebook) -> None:
        self._columns = column_names(book.relations)
        self._strata = stratify([*book.clauses, *book.generated])
        self._solvers: dict[int, dict[str, Solver]] = {}

    def apply(self, mutant: Mutant) -> Mutated:
        """Raises RuleError if the mutant is unsafe or cannot be stratified."""
        relation = mutant.original.head.relation
        at = next(n for n, stratum in enumerate(self._strata) if relation in stratum.relations)
        home = self._strata[at]
        if mutant.changed:
            validate(mutant.changed, self._columns)
        clauses = [mutant.changed if each == mutant.original else each for each in home.clauses]
        # A relation that has lost its only clause must not fall back to the original rows.
        changed: dict[str, Solver] = {relation: lambda _: {relation: ()}}
        changed |= _compiled(filter(None, clauses))
        for number, stratum in enumerate(self._strata[at + 1 :], at + 1):
            if not stratum.reads.isdisjoint(changed):
                if number not in self._solvers:
                    self._solvers[number] = _compiled(stratum.clauses)
                changed |= self._solvers[number]
        return Mutated(home.relations, changed)


def _compiled(clauses: Iterable[Clause]) -> dict[str, Solver]:
    """Compiles without sharing, whose cached answers would pass from one mutant to the next."""
    return solvers([stratum._replace(sharing=None) for stratum in arrange(clauses)], "compiled")


class _Judge:
    def __init__(self, book: Rulebook, expectations: Sequence[Expectation]) -> None:
        self._mutator = Mutator(book)
        # An example that fails already would catch every mutant.
        sound = [each for each in expectations if not any(each.failures(each.case.subject))]
        self._trials = [(each, _limits(each.case.subject.model)) for each in sound]
        self._path = ""
        """The file of the last mutant, whose own examples are tried first."""

    def fate(self, mutant: Mutant) -> str:
        try:
            mutated = self._mutator.apply(mutant)
        except RuleError:
            return "invalid"
        if mutant.place.path != self._path:
            self._path = mutant.place.path
            self._trials.sort(key=lambda trial: trial[0].example.place.path != self._path)
        for at, (expectation, limits) in enumerate(self._trials):
            subject = expectation.case.subject
            if mutated.alters(subject, limits):
                for failure in expectation.failures(mutated.subject(subject, limits)):
                    # What caught this mutant is likely to catch its neighbour.
                    self._trials.insert(0, self._trials.pop(at))
                    return "runaway" if failure.kind == "limit" else "caught"
        return "survived"


def _limits(model: Model) -> Limits:
    """Limits far above what the unmutated rules need, which a runaway mutant soon reaches."""
    rows = max(map(len, [*model.values(), *(model.parent or {}).values()]), default=0)
    return Limits(rows=1000 + 20 * rows, steps=100_000 + 200 * rows + 20 * model.steps)
