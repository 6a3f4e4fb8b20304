"""Likely slips in a query, which would otherwise only show as an empty answer."""

from collections.abc import Iterable, Iterator, Sequence, Set

from spade_logic.checking.collection_subject import CollectionSubject
from spade_logic.checking.project import Project
from spade_logic.checking.subject import PipelineSubject, Subject
from spade_logic.datalog.language.syntax import (
    Atom,
    Test,
    Var,
    operands,
)
from spade_logic.querying.doubts import doubts
from spade_logic.querying.goals import Question
from spade_logic.rulebook.definitions import Relation
from spade_logic.support.nearest import did_you_mean
from spade_logic.support.text import quote

Name = tuple[str, str]
"""A sort of thing, such as "rule", and a name for one."""
_NOUNS = {"type": "block type", **{s: s for s in ("input", "output", "kind", "port type")}}


def sorts_named(question: Question) -> set[str]:
    return {sort for sort, _ in constants(question)}


def constants(question: Question) -> list[Name]:
    """The texts that the query gives where the name of something belongs."""
    found: list[Name] = []
    for clause in question.written:
        held = [
            (sort, term)
            for atom in clause.conditions
            if isinstance(atom, Atom) and atom.relation in question.book.relations
            for sort, term in zip(
                _sorts(question.relations[atom.relation]), atom.terms, strict=True
            )
            if sort
        ]
        for test in clause.conditions:
            if isinstance(test, Test) and test.operator in ("==", "!="):
                for one, other in operands(test), operands(test)[::-1]:
                    if isinstance(one, Var) and isinstance(other, str):
                        found += [(sort, other) for sort, term in held if term == one][:1]
        found += [(sort, term) for sort, term in held if isinstance(term, str)]
    return [name for name in dict.fromkeys(found) if name[1]]


def _sorts(relation: Relation) -> Iterator[str]:
    """Ports and rules are plain text, so the column's name says what it holds."""
    for column, kind in relation.columns.items():
        if kind in ("block", "type", "arg", "file", "rule"):
            yield kind
        elif column in ("Rule", "Input", "Output") or (relation.name, column) == ("kind", "Kind"):
            yield column.lower()
        elif column == "PortType":
            yield "port type"
        elif column == "Name":
            yield next((side for side in ("input", "output") if side in relation.name), "")
        else:
            yield ""


def names_in(subject: Subject, sorts: Set[str]) -> set[Name]:
    if isinstance(subject, CollectionSubject):
        return {("type", name) for name in subject.manifests}
    assert isinstance(subject, PipelineSubject)
    pipeline = subject.pipeline
    named: dict[str, Iterable[str]] = {
        "file": [subject.path],
        "block": (block[1] for block in pipeline.blocks),
        "type": (block[2] for block in pipeline.blocks),
        "arg": (name for args in pipeline.args.values() for name in args),
    }
    return {
        (sort, subject.source.mask.text(name)) for sort in sorts for name in named.get(sort, ())
    }


def _names_known_to(project: Project, sort: str) -> Iterable[str]:
    if sort == "rule":
        return project.book.rules
    if sort in ("file", "block") or not project.has_blocks:
        return ()
    if sort == "type":
        return project.catalog.names
    manifests = project.catalog.everything.values()
    if sort == "kind":
        return (each.kind for each in manifests)
    if sort == "port type":
        return (port.type for each in manifests for port in (*each.inputs, *each.outputs))
    ports = (each.outputs if sort == "output" else each.inputs for each in manifests)
    return (port.name for listed in ports for port in listed)


def _unknown_names(
    asked: Iterable[Name], seen: Set[Name], projects: Sequence[Project]
) -> Iterator[str]:
    for sort, name in (each for each in asked if each not in seen):
        known = {other for its_sort, other in seen if its_sort == sort}
        known.update(other for project in projects for other in _names_known_to(project, sort))
        if name not in known and not (sort == "block" and name[0] == "#"):
            noun = f"known {_NOUNS[sort]}" if sort in _NOUNS else sort
            yield f"{quote(name)} names no {noun}{did_you_mean(name, known)}"


def notes_on(
    question: Question, seen: Set[Name], projects: Sequence[Project], empty: bool
) -> list[str]:
    """`seen` has the names in the pipelines, and `empty` says that the answer has no row."""
    unknown = _unknown_names(constants(question), seen, projects)
    misused = (doubt for doubt, _ in doubts(question.written, question.relations, empty))
    return [f"Note: {text}" for text in dict.fromkeys([*unknown, *misused])]
