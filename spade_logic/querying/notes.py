"""Notes on likely mistakes in a query, which would otherwise only show as an empty answer."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set

from spade_logic.checking.project import Project
from spade_logic.checking.subject import CollectionSubject, PipelineSubject, Subject
from spade_logic.datalog.language.syntax import (
    Arithmetic,
    Atom,
    Clause,
    Expression,
    Test,
    Var,
    operands,
)
from spade_logic.datalog.language.values import TEXT_FUNCTIONS
from spade_logic.querying.goals import Question
from spade_logic.rulebook.definitions import Columns, Relation
from spade_logic.rulebook.kinds import clause_kinds
from spade_logic.support.errors import Place
from spade_logic.support.nearest import did_you_mean
from spade_logic.support.text import quote

Name = tuple[str, str]
"""What is named and its name, as in ("rule", "cycle")."""
_NOUNS = {"type": "block type", **{s: s for s in ("input", "output", "kind", "port type")}}
_REGEX_SYNTAX = re.compile(r"^\^|^\.\*|\$$|\\|\||\.\+|[\])]\+|\{\d")
_NUMERAL = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_MAY_BE_NUMBERS = {"value", "number", "position", "index"}


def constants(question: Question) -> list[Name]:
    """The constants in a query that should name something, such as a block, a type or a rule."""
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
    """What each column names, or "". Where its kind is only text, its name decides."""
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


def names_in(subject: Subject, question: Question) -> set[Name]:
    """The names in a pipeline or a collection that the query's constants could mean."""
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
    mask, sorts = subject.source.mask, {sort for sort, _ in constants(question)}
    return {(sort, mask.text(name)) for sort in sorts for name in named.get(sort, ())}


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


def doubts(
    clauses: Iterable[Clause], relations: Mapping[str, Relation], empty: bool = False
) -> Iterator[tuple[str, Place]]:
    """Operations that are valid but likely mistakes. Some count only if the answer is `empty`."""
    for clause in clauses:
        for test in (each for each in clause.conditions if isinstance(each, Test)):
            kinds = clause_kinds(clause, relations)
            yield from ((doubt, test.place) for doubt in _doubts_on(test, kinds, empty))


def _doubts_on(test: Test, kinds: Columns, empty: bool) -> Iterator[str]:
    if test.operator == "matches" and isinstance(pattern := test.right, str):
        # "a.*f" is a valid shell pattern too, so it gets a note only if nothing matched.
        unclear = re.search(r"\.\*.", pattern)
        if _REGEX_SYNTAX.search(pattern) or (empty and unclear):
            yield (
                f"{quote(pattern)} looks like a regular expression, but matches takes a shell "
                "pattern; use regex(Text, Pattern)"
            )
    for side in operands(test) if empty and test.operator[0] in "<>" else ():
        if isinstance(side, str) and _NUMERAL.fullmatch(side):
            yield f"{quote(side)} is text; to compare numbers, leave out the quotes"
    for calculation in _calculations(operands(test)):
        if _is_on_text(calculation, kinds, empty):
            advice = "; concat(A, B, Joined) joins text" * (calculation.operator == "+")
            yield f"{calculation.operator} works only on numbers{advice}"


def _calculations(expressions: Iterable[Expression]) -> Iterator[Arithmetic]:
    for each in expressions:
        if isinstance(each, Arithmetic) and each.operator not in TEXT_FUNCTIONS:
            yield each
            yield from _calculations((each.left, each.right))


def _is_on_text(calculation: Arithmetic, kinds: Columns, empty: bool) -> bool:
    sides = [
        kinds.get(side.name, "value") if isinstance(side, Var) else "text"
        for side in (calculation.left, calculation.right)
        if isinstance(side, Var | str)
    ]
    adds_unknowns = calculation.operator == "+" and sides == ["value", "value"]
    return not _MAY_BE_NUMBERS.issuperset(sides) or (empty and adds_unknowns)
