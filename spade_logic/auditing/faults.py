"""Static faults: the mistakes in rule files that show without running the rules."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from spade_logic.datalog.language.dependencies import underlying
from spade_logic.datalog.language.lowering import lone_variables
from spade_logic.datalog.language.syntax import shown_name
from spade_logic.querying.notes import doubts
from spade_logic.rulebook.book import Rulebook
from spade_logic.rulebook.definitions import Rule
from spade_logic.rulebook.interface import INTERFACE
from spade_logic.support.errors import Place
from spade_logic.support.nearest import did_you_mean

Record = dict[str, Any]
"""A part of a command's output, as `--format json` prints it."""


class Fault(NamedTuple):
    kind: str
    message: str
    place: Place
    details: tuple[str, ...] = ()


def static_faults(book: Rulebook) -> Iterator[Fault]:
    clauses = [*book.clauses, *book.generated]
    shown = [name for name, each in book.relations.items() if each.role in ("public", "finding")]
    used = underlying([*shown, *shown_relations(book, book.rules.values()), *INTERFACE], clauses)
    defined = {clause.head.relation for clause in clauses}
    for name, relation in book.relations.items():
        if relation.role != "input" and name not in used:
            yield Fault("unused-relation", f"no rule uses {shown_name(name)}", relation.place)
        elif relation.role != "input" and name not in defined:
            yield Fault("empty-relation", f"{shown_name(name)} has no clause", relation.place)
    for clause in book.clauses:
        for variable in lone_variables(clause):
            message = f"variable {variable.name} is used once; write _ if that is meant"
            yield Fault("lone-variable", message, clause.place)
    yield from (Fault("doubt", *each) for each in doubts(book.clauses, book.relations))
    yield from _unknown_names(book)
    tested = {(example.rule, example.kind) for example in book.examples}
    for rule in book.rules.values():
        for kind, word in ("fails", "failing"), ("passes", "passing"):
            if (rule.name, kind) not in tested:
                yield Fault("no-example", f"rule {rule.name} has no {word} example", rule.place)


def _unknown_names(book: Rulebook) -> Iterator[Fault]:
    """Uses of a rule or a finding that does not exist.

    Loading allows them, so that a user can delete a rule's file from a copy of the rules.
    """
    names = {
        "rule": set(book.rules),
        "finding": {form.relation for rule in book.rules.values() for form in rule.forms},
        "rule or group": selectable(book),
    }
    uses = [
        (kind, term, atom.place)
        for clause in book.clauses
        for atom in (clause.head, *clause.atoms)
        if atom.relation in book.relations
        for term, kind in zip(
            atom.terms, book.relations[atom.relation].columns.values(), strict=True
        )
        if kind in names and isinstance(term, str)
    ]
    for example in book.examples:
        uses += [("rule or group", name, example.place) for name in example.select + example.ignore]
    for kind, name, place in uses:
        if name not in names[kind]:
            message = f"no {kind} is called {name}{did_you_mean(name, names[kind])}"
            yield Fault("unknown-name", message, place)


def selectable(book: Rulebook) -> set[str]:
    """The names that `--select` takes: those of rules and of groups."""
    return {name for rule in book.rules.values() for name in (rule.name, *rule.groups)}


def shown_relations(book: Rulebook, rules: Iterable[Rule]) -> list[str]:
    """The relations whose rows are these rules' findings and hints."""
    findings = [form.relation for rule in rules for form in rule.forms]
    return findings + [hint.relation for name in findings for hint in book.hints[name]]
