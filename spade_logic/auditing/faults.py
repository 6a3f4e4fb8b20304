"""What can be said about rules without running them."""

from collections.abc import Iterator
from typing import NamedTuple

from spade_logic.datalog.language.dependencies import underlying
from spade_logic.datalog.language.lowering import lone_variables
from spade_logic.datalog.language.syntax import shown_name
from spade_logic.datalog.passes.strata import stratify
from spade_logic.querying.notes import doubts
from spade_logic.rulebook.book import Rulebook
from spade_logic.rulebook.interface import INTERFACE
from spade_logic.support.errors import Place
from spade_logic.support.nearest import did_you_mean


class Fault(NamedTuple):
    kind: str
    message: str
    place: Place
    details: tuple[str, ...] = ()


def visible_relations(book: Rulebook) -> list[str]:
    """The relations whose rows reach a user."""
    shown = [name for name, each in book.relations.items() if each.role in ("public", "finding")]
    hints = [
        hint.relation for rule in book.rules.values() for form in rule.forms for hint in form.hints
    ]
    return [*shown, *filter(None, hints), *INTERFACE]


def static_faults(book: Rulebook) -> Iterator[Fault]:
    used = underlying(visible_relations(book), [*book.clauses, *book.generated])
    defined = {clause.head.relation for clause in (*book.clauses, *book.generated)}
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
    shown = {(example.rule, example.kind) for example in book.examples}
    for rule in book.rules.values():
        for kind, word in ("fails", "failing"), ("passes", "passing"):
            if (rule.name, kind) not in shown:
                yield Fault("no-example", f"rule {rule.name} has no {word} example", rule.place)


def _unknown_names(book: Rulebook) -> Iterator[Fault]:
    """Names of rules and findings that do not exist. They load, so that a file can be deleted."""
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
    return {name for rule in book.rules.values() for name in (rule.name, *rule.groups)}


def strata_by_level(book: Rulebook) -> list[list[str]]:
    """Derived relations, each above everything that it negates or aggregates."""
    level_of: dict[str, int] = {}
    levels: dict[int, list[str]] = {}
    for stratum in stratify(book.clauses):
        level = max(
            (
                level_of[atom.relation] + (atom.negated or clause.aggregate is not None)
                for clause in stratum.clauses
                for atom in clause.atoms
                if atom.relation in level_of
            ),
            default=0,
        )
        level_of.update(dict.fromkeys(stratum.relations, level))
        levels.setdefault(level, []).extend(stratum.relations)
    return [sorted(levels[level]) for level in sorted(levels)]
