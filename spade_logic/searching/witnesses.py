"""From the solver's model to pipelines that an author could start from."""

from collections.abc import Iterator

from spade_logic.checking.project import Project
from spade_logic.checking.subject import PipelineSubject
from spade_logic.rulebook.interface import POSITION
from spade_logic.searching.drafts import Draft, loaded
from spade_logic.searching.space import Chosen, Space


def witnesses(project: Project, space: Space, chosen: Chosen) -> Iterator[PipelineSubject]:
    """The best first. A later one keeps more of the model, in case the goal depends on it."""
    draft = space.draft(chosen)
    codes = draft.readable_codes(space.given)
    readable = draft.renamed(codes)
    mended = _mended(project, space, readable)
    drafts = [mended, readable]
    if "_precedes" in chosen:
        later = [name for _, name in chosen["_precedes"]]
        ordered = enumerate(codes[name] for name in sorted(codes, key=later.count))
        drafts += [mended.renamed({old: f"@{chr(ord('a') + n)}_{old[1:]}" for n, old in ordered})]
    drafts.append(mended.renamed({new: old for old, new in codes.items()}))
    return (loaded(project, text) for text in dict.fromkeys(each.text() for each in drafts))


def _mended(project: Project, space: Space, draft: Draft) -> Draft:
    """Where a rule finds fault with an arg, tries the values that the goal cannot tell from it."""
    faults = _faulty_args(loaded(project, draft.text()))
    for at, name in sorted(faults):
        block = draft.blocks[at]
        if name in block.args and (at, name) in faults:
            for value in space.args.alternatives(block.type, name, block.args[name]):
                changed = draft.with_args(at, {**block.args, name: value})
                if (left := _faulty_args(loaded(project, changed.text()))) < faults:
                    draft, faults = changed, left
                    break
    return draft


def _faulty_args(subject: PipelineSubject) -> set[tuple[int, str]]:
    """Each by its block's place in the list, and its name."""
    positions = {row[0]: int(row[1]) - 1 for row in subject.model.rows(POSITION)}
    forms = (form for rule in subject.project.book.rules.values() for form in rule.forms)
    return {
        (positions[row[kinds.index("block")]], str(row[kinds.index("arg")]))
        for form in forms
        if {"block", "arg"} <= set(kinds := list(form.columns.values()))
        for row in subject.model.rows(form.relation)
        if row[kinds.index("block")] in positions
    }
