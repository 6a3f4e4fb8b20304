"""`audit --against`: where two rule sets differ, on the cases and on every small pipeline."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

from spade_logic.auditing.cases import Case, over_cases
from spade_logic.auditing.differences import separating
from spade_logic.auditing.faults import Record
from spade_logic.auditing.other_rules import OtherRules, Sides, other_rules
from spade_logic.checking.project import Project
from spade_logic.checking.subject import PipelineSubject
from spade_logic.rulebook.book import Rulebook
from spade_logic.searching.bounds import Bounds, Effort
from spade_logic.support.errors import UndecidedError
from spade_logic.support.text import counted

# Without --max-blocks, a short search still looks for a difference that no example shows.
_SHORT_SEARCH = Effort(Bounds(blocks=3), seconds=10)
_MOST_SHOWN = 8
_LONGEST_SHOWN = 40


def comparison_record(
    cases: Sequence[Case], other: Rulebook, projects: Sequence[Project], effort: Effort | None
) -> Record:
    """`projects` have the block types to search. Without an `effort`, equality is not claimed."""
    other_for = cache(partial(other_rules, other, {}))
    compared = over_cases(lambda case: other_for(case.subject.project).apart(case.subject), cases)
    differing = [(case, sides) for case, sides in zip(cases, compared, strict=True) if sides]
    is_shown = not effort and any(case.example for case, _ in differing)
    search, found = searched([] if is_shown else projects, other_for, effort or _SHORT_SEARCH)
    differences = _by_topics(differing)
    if found and (sides := other_for(found.project).apart(found)):
        differences.insert(0, _difference(found.source.text, sides))
    return {
        "version": 1,
        "passed": not differences,
        "inputs": len(cases),
        "search": search,
        "differences": differences,
    }


def searched(
    projects: Sequence[Project], other_for: Callable[[Project], OtherRules], effort: Effort
) -> tuple[Record, PipelineSubject | None]:
    """Tries each project's block types in turn, until a pipeline separates the rule sets."""
    record: Record = {"result": "equal" if projects else "not tried", "bounds": [], "reason": ""}
    for project in projects:
        record["bounds"].append(effort.bounds.in_words(project))
        try:
            if found := separating(project, other_for(project), effort):
                return {"result": "differ", "bounds": record["bounds"][-1:], "reason": ""}, found
        except UndecidedError as error:
            record |= {"result": "undecided", "reason": record["reason"] or error.reason}
    return record, None


def _by_topics(differing: Sequence[tuple[Case, Sides]]) -> list[Record]:
    """Groups the cases that differ in the same rules and relations. Each shows its shortest."""
    groups: dict[frozenset[str], Record] = {}
    for case, sides in sorted(differing, key=lambda each: len(_text(each[0]))):
        topics = frozenset(topic for side in sides for topic, _ in side)
        if topics not in groups:
            groups[topics] = _difference(_text(case), sides)
        groups[topics]["inputs"].append(case.name)
    return list(groups.values())


def _text(case: Case) -> str:
    if isinstance(case.subject, PipelineSubject):
        return case.subject.source.mask.starred()
    return case.example.files if case.example else ""


def _difference(example: str, sides: Sides) -> Record:
    ours, theirs = ([text for _, text in side] for side in sides)
    return {"inputs": [], "example": example, "only_ours": ours, "only_theirs": theirs}


def comparison_lines(record: Record) -> Iterator[str]:
    differences, search = record["differences"], record["search"]
    differing = sum(len(each["inputs"]) for each in differences)
    cases = f"{differing or 'none'} of {counted(record['inputs'], 'input')}"
    if search["result"] == "differ":
        yield f"The rule sets differ on a pipeline that a search found, and on {cases}."
    else:
        yield f"The rule sets differ on {cases}."
    if search["result"] == "equal":
        yield from (f"They are equal on every pipeline of {each}." for each in search["bounds"])
    elif search["result"] == "undecided":
        yield f"A search could not decide: {search['reason']}."
    for each in differences[:_MOST_SHOWN]:
        first, *more = each["inputs"] or ["this pipeline, which the search found"]
        yield from ("", f"Differ on {first}" + (f" and {len(more)} more" if more else ""))
        lines = each["example"].splitlines()
        yield from (
            f"    {line}" for line in lines if len(lines) <= _LONGEST_SHOWN or not each["inputs"]
        )
        yield from _side("only these rules: ", each["only_ours"])
        yield from _side("only the others:  ", each["only_theirs"])
    if len(differences) > _MOST_SHOWN:
        yield from ("", f"--format json lists {len(differences) - _MOST_SHOWN} more.")


def _side(label: str, texts: Sequence[str]) -> Iterator[str]:
    for text in texts[:_MOST_SHOWN]:
        first, *rest = text.split("\n")
        yield from (f"  {label}{first}", *(f"  {' ' * len(label)}{line}" for line in rest))
    if len(texts) > _MOST_SHOWN:
        yield f"  {label}{len(texts) - _MOST_SHOWN} more"
