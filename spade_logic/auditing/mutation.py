"""Mutation testing: whether some example fails under each small change to a clause."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from functools import partial
from typing import NamedTuple

from spade_logic.auditing.comparison import searched
from spade_logic.auditing.expectations import Expectation
from spade_logic.auditing.faults import Record
from spade_logic.auditing.observation import row_lines
from spade_logic.auditing.other_rules import OtherRules, differs
from spade_logic.checking.project import Project
from spade_logic.checking.subject import PipelineSubject, Subject
from spade_logic.datalog.engines.model import Limits, Model, Solver
from spade_logic.datalog.engines.solvers import solvers
from spade_logic.datalog.language.lowering import validate
from spade_logic.datalog.language.mutants import Mutant, mutants_of
from spade_logic.datalog.language.syntax import Clause, shown_name
from spade_logic.datalog.passes.arranging import arrange
from spade_logic.datalog.passes.strata import stratify
from spade_logic.rulebook.book import Rulebook
from spade_logic.rulebook.definitions import column_names
from spade_logic.rulebook.interface import INTERFACE
from spade_logic.searching.bounds import Effort
from spade_logic.support.errors import LimitError, RuleError
from spade_logic.support.workers import spread

_MUTANTS_WORTH_A_WORKER = 64
# Far more than a searched pipeline needs, and soon reached by a mutant that never ends.
_SEARCH_LIMITS = Limits(rows=100_000, steps=2_000_000)


def mutate(
    book: Rulebook, clauses: Sequence[Clause], expectations: Sequence[Expectation]
) -> list[tuple[Mutant, str]]:
    """Each mutant with its fate: "caught", "runaway" (at a limit), "invalid" or "survived"."""
    mutants = [mutant for clause in clauses for mutant in mutants_of(clause)]
    fates = spread(_Judge(book, expectations).fate, mutants, _MUTANTS_WORTH_A_WORKER, "mutant")
    return list(zip(mutants, fates, strict=True))


def mutation_record(
    judged: Sequence[tuple[Mutant, str]],
    threshold: float,
    projects: Sequence[Project],
    effort: Effort | None,
) -> Record:
    """With an `effort`, the block types of `projects` are searched for each survivor's example."""
    fates = [fate for _, fate in judged]
    survivors = [mutant for mutant, fate in judged if fate == "survived"]
    caught = fates.count("caught") + fates.count("runaway")
    percent = 100 * caught / (caught + len(survivors)) if survivors else 100.0
    records: list[Record] = [
        {"kind": kind, "message": change, "head": shown_name(clause.head.relation), **place.start()}
        for clause, _, kind, change, place in survivors
    ]
    if effort:
        search = partial(_search_example, Mutator(projects[0].book), projects, effort)
        found = spread(search, survivors, 2, "survivor")
        records = [record | more for record, more in zip(records, found, strict=True)]
    return {
        "passed": percent >= threshold,
        "caught": caught,
        "runaway": fates.count("runaway"),
        "invalid": fates.count("invalid"),
        "percent": round(percent, 2),
        "threshold": threshold,
        "survivors": records,
    }


class Mutated(NamedTuple):
    """The rules under one mutant."""

    changed: Sequence[str]
    """The relations of the mutated stratum."""
    solvers: Mapping[str, Solver]
    """The solvers of those relations, and of all that rest on them."""

    def subject(self, subject: Subject, limits: Limits = _SEARCH_LIMITS) -> Subject:
        """A copy of the subject under the mutant. It keeps the rows that cannot have changed."""
        twin, model = copy(subject), subject.model
        twin.project = copy(subject.project)
        twin.project.book = book = copy(subject.project.book)
        # The passes' helper relations get new names here, and may depend on the selection.
        book.selective |= {name for name in self.solvers if name not in book.relations}
        twin.model = Model({**model.solvers, **self.solvers}, model.read, model.parent, limits)
        unaffected = (model.keys() & model.solvers) - self.solvers.keys()
        twin.model.update({name: model[name] for name in unaffected})
        return twin

    def alters(self, subject: Subject, limits: Limits) -> bool:
        """Whether the mutated stratum has other rows. If not, nothing else can differ either."""
        book = subject.project.book
        if len(subject.project.rules) < len(book.rules) and book.selective & set(self.changed):
            return True  # The subject's model ignores the selection, so it cannot tell.
        model = Model(self.solvers, parent=subject.model, limits=limits)
        try:
            return any(set(model.rows(n)) != set(subject.model.rows(n)) for n in self.changed)
        except LimitError:
            return True


class Mutator:
    """Compiles mutants. Each stratum compiles alone, so no rewrite relies on a mutated clause."""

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
    """Runs the examples on a mutant until one fails, trying the likeliest first."""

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
    """Limits far above what the unmutated rules need, which an endless mutant soon reaches."""
    rows = max(map(len, [*model.values(), *(model.parent or {}).values()]), default=0)
    return Limits(rows=1000 + 20 * rows, steps=100_000 + 200 * rows + 20 * model.steps)


def _search_example(
    mutator: Mutator, projects: Sequence[Project], effort: Effort, mutant: Mutant
) -> Record:
    """Searches for an example that would catch a surviving mutant."""
    mutated = mutator.apply(mutant)

    def other_for(project: Project) -> OtherRules:
        every = (*project.book.clauses, *project.book.generated)
        clauses = [mutant.changed if each == mutant.original else each for each in every]
        types = Model(mutated.solvers, parent=project.all_types, limits=_SEARCH_LIMITS)
        return OtherRules(project, list(filter(None, clauses)), types, mutated.subject)

    search, found = searched(projects, other_for, effort._replace(label=""))
    details = [f"no example exists among pipelines of {each}" for each in search["bounds"]]
    if found:
        details = [f"# shows: catches {mutant.description}"]
        details += _example(found, other_for(found.project))
    elif search["reason"]:
        details = [f"undecided: {search['reason']}"]
    text = "".join(f"{line}\n" for line in details) if found else ""
    return {"search": search, "example": text, "details": details}


def _example(subject: PipelineSubject, other: OtherRules) -> Iterator[str]:
    """An example that asserts the rows which the mutant changes, or else selects the rules."""
    yield from (f"#   {line}" for line in subject.source.text.splitlines())
    book, twin = subject.project.book, other.twin(subject)
    for role in "finding", "public", "":
        for name, relation in book.relations.items():
            is_next = relation.role == role if role else name in INTERFACE
            if is_next and differs(name, subject, twin):
                yield f"# answers: {shown_name(name)}({', '.join(relation.columns)})"
                yield from (f"#   {line}" for line in row_lines(subject.model.rows(name)))
                return
    topics = {topic for side in other.apart(subject) or () for topic, _ in side}
    yield f"# select: {' '.join(sorted(topics & book.rules.keys()))}"
