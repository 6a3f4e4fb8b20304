"""For a mutant that no example catches, an example that would, or that no small one can."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from spade_logic.auditing.comparison import searched
from spade_logic.auditing.mutation import Mutator
from spade_logic.auditing.observation import row_lines
from spade_logic.auditing.other_rules import OtherRules, differs
from spade_logic.checking.project import Project
from spade_logic.checking.subject import PipelineSubject
from spade_logic.datalog.engines.model import Limits, Model
from spade_logic.datalog.language.mutants import Mutant
from spade_logic.datalog.language.syntax import shown_name
from spade_logic.rulebook.interface import INTERFACE
from spade_logic.searching.bounds import Effort
from spade_logic.support.workers import spread, with_progress

# Far more than a pipeline of a search needs, and quick for a mutant that runs away to reach.
_LIMITS = Limits(rows=100_000, steps=2_000_000)


def survivor_records(
    survivors: Sequence[Mutant], projects: Sequence[Project], effort: Effort
) -> list[dict[str, Any]]:
    mutator = Mutator(projects[0].book)

    def examined(mutant: Mutant) -> dict[str, Any]:
        mutated = mutator.apply(mutant)

        def other_for(project: Project) -> OtherRules:
            every = (*project.book.clauses, *project.book.generated)
            clauses = [mutant.changed if each == mutant.original else each for each in every]
            types = Model(mutated.solvers, parent=project.all_types, limits=_LIMITS)
            twin = partial(mutated.subject, limits=_LIMITS)
            return OtherRules(project, list(filter(None, clauses)), types, twin)

        search, found = searched(projects, other_for, effort._replace(label=""))
        details = [f"no example exists among pipelines of {each}" for each in search["bounds"]]
        if found:
            details = [f"# shows: catches {mutant.description}"]
            details += _example(found, other_for(found.project))
        elif search["reason"]:
            details = [f"undecided: {search['reason']}"]
        text = "".join(f"{line}\n" for line in details) if found else ""
        return {"search": search, "example": text, "details": details}

    return list(with_progress(spread(examined, survivors, 2), len(survivors), "survivor"))


def _example(subject: PipelineSubject, other: OtherRules) -> Iterator[str]:
    """It states the rows that the mutant changes or, failing that, what the rules report."""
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
