"""A rule set described: one rule in full, or all of it for clingo."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

from spade_logic.datalog.engines import clingo
from spade_logic.datalog.language.lowering import helper_role
from spade_logic.datalog.language.syntax import Clause
from spade_logic.datalog.passes.strata import beneath, stratify
from spade_logic.documents.source import Source
from spade_logic.rulebook.book import Rulebook
from spade_logic.rulebook.definitions import Relation, Rule, Template
from spade_logic.rulebook.interface import FINDING, IGNORED
from spade_logic.support.resources import shown_path


def rule_summary(rule: Rule) -> dict[str, Any]:
    return {
        "name": rule.name,
        "group": rule.groups[0],
        "level": rule.level,
        "summary": rule.summary,
    }


def rule_record(rule: Rule, book: Rulebook) -> dict[str, Any]:
    reported = [form.relation for form in rule.forms]
    return {
        **rule_summary(rule),
        "groups": rule.groups,
        "explanation": rule.explanation,
        "path": rule.place.path,
        "messages": [_template_text(form.message) for form in rule.forms],
        **_definition(reported, book),
        "examples": [
            {
                "kind": each.kind,
                "fails": each.fails,
                "title": each.title,
                "text": each.pipeline or each.files.rstrip() + "\n",
                "lockfile": each.lockfile,
            }
            for each in book.examples
            if each.rule == rule.name
        ],
    }


def relation_record(relation: Relation, book: Rulebook) -> dict[str, Any]:
    users = (c for c in book.clauses if any(atom.relation == relation.name for atom in c.atoms))
    return {
        "name": relation.name,
        "signature": relation.signature,
        "role": relation.role,
        "meaning": relation.meaning,
        "path": relation.place.path,
        **_definition([relation.name], book),
        "used_by": sorted(set(map(_author_of, users)) - {relation.name}),
    }


def _definition(relations: Sequence[str], book: Rulebook) -> dict[str, Any]:
    """The clauses of these relations as written, and the relations beneath them."""
    own = [clause for clause in book.clauses if _author_of(clause) in relations]
    others = book.relations.keys() - set(relations)
    return {
        "clauses": [
            {"path": each.place.path, "line": each.place.line, "text": _source_text(*each.place)}
            for each in own
            if not helper_role(each.head.relation)
        ],
        "uses": sorted({atom.relation for each in own for atom in each.atoms} & others),
        "rests_on": sorted(beneath(relations, stratify(book.clauses)) & others),
    }


def _author_of(clause: Clause) -> str:
    """The relation that a clause was written for, if it is a helper made from another."""
    relation = clause.head.relation
    while helper_role(relation):
        relation = relation.rpartition("#")[0]
    return relation


def _template_text(template: Template) -> str:
    fields = ((text, f"{name}:{style}" if style else name) for text, name, style in template)
    return "".join(text + (f"{{{field}}}" if field else "") for text, field in fields)


def _source_text(path: str, line: int, column: int, end_line: int, end_column: int) -> str:
    source = Source.read(path)
    text = source.text[source.offset(line, column) : source.offset(end_line, end_column)]
    return "\n".join(text.splitlines())


def rule_lines(record: dict[str, Any], book: Rulebook) -> Iterator[str]:
    yield f"{record['name']} ({record['level']}, group {', '.join(record['groups'])})"
    yield f"\n{record['explanation']}\n\nMessage:"
    yield from (f"  {message}" for message in record["messages"])
    yield from _definition_lines(record, book)
    for example in record["examples"]:
        yield f"\n{example['kind'].capitalize()}: {example['title']}"
        lockfile = f"# its lockfile\n{example['lockfile']}" if example["lockfile"] else ""
        yield textwrap.indent(example["text"] + lockfile, "  ").rstrip()


def relation_lines(record: dict[str, Any], book: Rulebook) -> Iterator[str]:
    yield record["signature"]
    yield from _filled(record["meaning"])
    if record["role"] == "input":
        yield "\nAn input: its rows are read from files."
    yield from _definition_lines(record, book)
    if record["used_by"]:
        yield "\nUsed by:"
        yield from _filled(", ".join(record["used_by"]))


def _definition_lines(record: dict[str, Any], book: Rulebook) -> Iterator[str]:
    if record["clauses"]:
        yield "\nClauses:"
    for clause in record["clauses"]:
        yield f"  # {shown_path(clause['path'])}:{clause['line']}"
        yield textwrap.indent(clause["text"], "  ")
    if record["uses"]:
        yield "\nRests on:"
    for relation in (book.relations[name] for name in record["uses"]):
        yield f"  {relation.signature}\n      {relation.meaning}"
    if further := [name for name in record["rests_on"] if name not in record["uses"]]:
        yield from _filled(f"and through those: {', '.join(further)}")


def _filled(text: str) -> list[str]:
    return textwrap.wrap(text, 100, initial_indent="  ", subsequent_indent="  ")


def clingo_lines(book: Rulebook, rules: Sequence[Rule]) -> Iterator[str]:
    """Closures are left out unless a rule needs them: clingo would ground their every pair."""
    reported = [form.relation for rule in rules for form in rule.forms]
    ignored = [name for name in book.rules if name not in {rule.name for rule in rules}]
    clauses = [
        clause
        for clause in (*book.clauses, *book.generated)
        if clause.head.relation != FINDING or clause.head.terms[0] not in ignored
    ]
    public = (name for name, each in book.relations.items() if each.role == "public")
    wanted = [*reported, *(name for name in public if name not in book.closures)]
    needed = beneath(wanted, stratify(clauses))
    yield "% Run with the output of: spade-logic facts --format clingo PIPELINE"
    arities = {name: len(relation.columns) for name, relation in book.relations.items()}
    yield from (f"#defined {name}/{arity}." for name, arity in arities.items())
    yield from (clingo.fact(IGNORED, (name,)) for name in ignored)
    yield from clingo.rules([clause for clause in clauses if clause.head.relation in needed])
    yield from (f"#show {name}/{arities[name]}." for name in (FINDING, *reported))
