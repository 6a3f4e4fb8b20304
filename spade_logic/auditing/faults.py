"""What can be said about rules without running them."""

from collections.abc import Iterator
from typing import NamedTuple

from spade_logic.datalog.language.validation import lone_variables
from spade_logic.datalog.passes.strata import beneath, stratify
from spade_logic.rulebook.book import Rulebook
from spade_logic.support.errors import Place

# The checker itself reads these.
INTERFACE = ("batch_line", "consequence", "withholds_lockfile")


class Fault(NamedTuple):
    kind: str
    message: str
    place: Place


def visible_relations(book: Rulebook) -> list[str]:
    """The relations whose rows reach a user."""
    shown = [name for name, each in book.relations.items() if each.role in ("public", "finding")]
    hints = [
        hint.relation for rule in book.rules.values() for form in rule.forms for hint in form.hints
    ]
    return [*shown, *filter(None, hints), *INTERFACE]


def static_faults(book: Rulebook) -> Iterator[Fault]:
    used = beneath(visible_relations(book), stratify([*book.clauses, *book.generated]))
    defined = {clause.head.relation for clause in (*book.clauses, *book.generated)}
    for name, relation in book.relations.items():
        if relation.role != "input" and name not in used:
            yield Fault("unused-relation", f"no rule uses {name}", relation.place)
        elif relation.role != "input" and name not in defined:
            yield Fault("empty-relation", f"{name} has no clause", relation.place)
    for clause in book.clauses:
        for variable in lone_variables(clause):
            message = f"variable {variable.name} is used once; write _ if that is meant"
            yield Fault("lone-variable", message, clause.place)
    shown = {(example.rule, example.fails) for example in book.examples}
    for rule in book.rules.values():
        for fails, word in (True, "failing"), (False, "passing"):
            if (rule.name, fails) not in shown:
                yield Fault("no-example", f"rule {rule.name} has no {word} example", rule.place)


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
