"""For a mutant that no example catches, an example that would, or that no small one can."""

from collections.abc import Iterator, Sequence
from typing import Any

from spade_logic.auditing.comparison import search_record
from spade_logic.auditing.mutation import Mutator
from spade_logic.auditing.observation import row_lines
from spade_logic.auditing.rivals import Rival, Sides, differs, mutant_rival
from spade_logic.auditing.separation import separate
from spade_logic.checking.project import Project
from spade_logic.checking.subject import PipelineSubject
from spade_logic.datalog.language.mutants import Mutant
from spade_logic.datalog.language.syntax import shown_name
from spade_logic.rulebook.interface import INTERFACE
from spade_logic.searching.bounds import Effort
from spade_logic.support.workers import spread, with_progress


def survivor_records(
    survivors: Sequence[Mutant], projects: Sequence[Project], effort: Effort
) -> list[dict[str, Any]]:
    mutator = Mutator(projects[0].book)

    def examined(mutant: Mutant) -> dict[str, Any]:
        mutated = mutator.apply(mutant)

        def rival_of(project: Project) -> Rival:
            return mutant_rival(project, mutant, mutated)

        found = separate(projects, rival_of, effort._replace(label=""))
        example = []
        if found.subject and found.sides:
            example = list(_example(found.subject, rival_of(found.subject.project), found.sides))
            details = [f"# shows: catches {mutant.description}", *example]
        elif found.doubt:
            details = [f"undecided: {found.doubt}"]
        else:
            details = [f"no example exists among pipelines of {each}" for each in found.searched]
        text = "".join(f"{line}\n" for line in details) if example else ""
        return {"search": search_record(found), "example": text, "details": details}

    return list(with_progress(spread(examined, survivors, 2), len(survivors), "survivor"))


def _example(subject: PipelineSubject, rival: Rival, sides: Sides) -> Iterator[str]:
    """It states the rows that the mutant changes or, failing that, what the rules report."""
    yield from (f"#   {line}" for line in subject.source.text.splitlines())
    book, twin = subject.project.book, rival.twin(subject)
    for role in "finding", "public", "":
        for name, relation in book.relations.items():
            is_next = relation.role == role if role else name in INTERFACE
            if is_next and differs(name, subject, twin):
                yield f"# answers: {shown_name(name)}({', '.join(relation.columns)})"
                yield from (f"#   {line}" for line in row_lines(subject.model.rows(name)))
                return
    topics = {topic for side in sides for topic, _ in side}
    yield f"# select: {' '.join(sorted(topics & book.rules.keys()))}"
