"""What `spade-logic rules` prints: a rule or a relation in full, or all the rules for clingo."""

import textwrap
from collections.abc import Iterator, Sequence

from spade_logic.auditing.faults import Record
from spade_logic.datalog.engines import clingo
from spade_logic.datalog.language.dependencies import underlying
from spade_logic.datalog.language.lowering import helper_role
from spade_logic.datalog.language.syntax import Clause, shown_name
from spade_logic.documents.source import Source
from spade_logic.querying.exports import beyond_clingo
from spade_logic.rulebook.book import Rulebook
from spade_logic.rulebook.definitions import Relation, Rule, Template
from spade_logic.rulebook.interface import FINDING, HIDDEN, IGNORED
from spade_logic.support.resources import is_built_in, shown_path


def rule_summary(rule: Rule) -> Record:
    return {
        "name": rule.name,
        "group": rule.groups[0],
        "level": rule.level,
        "summary": rule.summary,
    }


def rule_record(rule: Rule, book: Rulebook) -> Record:
    reported = [form.relation for form in rule.forms]
    return {
        **rule_summary(rule),
        "groups": rule.groups,
        "explanation": rule.explanation,
        "path": rule.place.path,
        "messages": [_template_text(form.message) for form in rule.forms],
        **_definition(reported, book),
        "hidden_by": [
            _clause_record(each)
            for each in book.clauses
            if each.head.relation == HIDDEN and each.head.terms[0] in reported
        ],
        "examples": [
            {
                "kind": each.kind,
                "fails": each.fails,
                "title": each.title,
                "text": each.pipeline or each.files.rstrip() + "\n",
                "lockfile": each.lockfile,
                "manifests": each.files if each.pipeline else "",
                "select": each.select,
                "ignore": each.ignore,
            }
            for each in book.examples
            if each.rule == rule.name
        ],
    }


def relation_records(name: str, book: Rulebook) -> list[Record]:
    """The relations with this name. Several files may each have a private one."""
    named = (each for key, each in book.relations.items() if shown_name(key) == name)
    return [_relation_record(relation, book) for relation in named]


def _relation_record(relation: Relation, book: Rulebook) -> Record:
    users = (c for c in book.clauses if any(atom.relation == relation.name for atom in c.atoms))
    return {
        "name": shown_name(relation.name),
        "signature": relation.signature,
        "role": relation.role,
        "private": relation.private,
        "generated": any(clause.head.relation == relation.name for clause in book.generated),
        "meaning": relation.meaning,
        "path": relation.place.path,
        **_definition([relation.name], book),
        "used_by": sorted(set(map(_author_of, users)) - {relation.name}),
    }


def _definition(relations: Sequence[str], book: Rulebook) -> Record:
    """The clauses of these relations as written, and the relations beneath them."""
    own = [clause for clause in book.clauses if _author_of(clause) in relations]
    others = book.relations.keys() - set(relations)
    return {
        "clauses": [_clause_record(each) for each in own if not helper_role(each.head.relation)],
        "uses": sorted({atom.relation for each in own for atom in each.atoms} & others),
        "rests_on": sorted(underlying(relations, book.clauses) & others),
    }


def _clause_record(clause: Clause) -> Record:
    place = clause.place
    source = Source.read(place.path)
    start, end = source.offset(*place[1:3]), source.offset(*place[3:])
    text = "\n".join(source.text[start:end].splitlines())
    return {"path": place.path, "line": place.line, "text": text}


def _author_of(clause: Clause) -> str:
    """The clause's relation or, for a helper that lowering made, the relation that it serves."""
    relation = clause.head.relation
    while helper_role(relation):
        relation = relation.rpartition("#")[0]
    return relation


def _template_text(template: Template) -> str:
    fields = ((text, f"{name}:{style}" if style else name) for text, name, style in template)
    return "".join(text + (f"{{{field}}}" if field else "") for text, field in fields)


def rule_lines(record: Record, book: Rulebook) -> Iterator[str]:
    yield f"{record['name']} ({record['level']}, group {', '.join(record['groups'])})"
    yield f"\n{record['explanation']}\n\nMessage:"
    yield from (f"  {message}" for message in record["messages"])
    yield from _clause_lines("Clauses", record["clauses"])
    yield from _clause_lines("Hidden by other findings", record["hidden_by"])
    yield from _basis_lines(record, book)
    for example in record["examples"]:
        yield f"\n{example['kind'].capitalize()}: {example['title']}"
        lockfile = f"# its lockfile\n{example['lockfile']}" if example["lockfile"] else ""
        manifests = f"# its manifests\n{example['manifests']}" if example["manifests"] else ""
        yield textwrap.indent(example["text"] + lockfile + manifests, "  ").rstrip()
        for option in "select", "ignore":
            if example[option]:
                yield f"  # with --{option} {','.join(example[option])}"


def relation_lines(record: Record, book: Rulebook) -> Iterator[str]:
    yield record["signature"]
    yield from _filled(record["meaning"])
    if record["private"]:
        yield f"  Private to {shown_path(record['path'])}."
    if record["generated"]:
        yield "  Its clauses are made from the headers of the rules."
    if record["role"] == "input":
        yield "  An input: no clause derives its rows."
    yield from _clause_lines("Clauses", record["clauses"])
    yield from _basis_lines(record, book)
    if record["used_by"]:
        yield "\nUsed by:"
        yield from _filled(", ".join(map(shown_name, record["used_by"])))


def _clause_lines(heading: str, clauses: Sequence[Record]) -> Iterator[str]:
    """Clauses on consecutive lines share one place, so that a table reads as one."""
    if clauses:
        yield f"\n{heading}:"
    following = None
    for clause in clauses:
        if (clause["path"], clause["line"]) != following:
            yield f"  # {shown_path(clause['path'])}:{clause['line']}"
        yield textwrap.indent(clause["text"], "  ")
        following = clause["path"], clause["line"] + clause["text"].count("\n") + 1


def _basis_lines(record: Record, book: Rulebook) -> Iterator[str]:
    if record["uses"]:
        yield "\nRests on:"
    for relation in (book.relations[name] for name in record["uses"]):
        yield f"  {relation.signature}\n      {relation.meaning}"
    if further := [shown_name(name) for name in record["rests_on"] if name not in record["uses"]]:
        yield from _filled(f"and through those: {', '.join(further)}")


def _filled(text: str) -> list[str]:
    return textwrap.wrap(text, 100, initial_indent="  ", subsequent_indent="  ")


def clingo_lines(book: Rulebook, rules: Sequence[Rule]) -> Iterator[str]:
    """The rules as a clingo program. It omits unused built-in closures, which are very large."""
    reported = [form.relation for rule in rules for form in rule.forms]
    ignored = [name for name in book.rules if name not in {rule.name for rule in rules}]
    clauses = [
        clause
        for clause in (*book.clauses, *book.generated)
        if clause.head.relation != FINDING or clause.head.terms[0] not in ignored
    ]
    public = [each for each in book.relations.values() if each.role == "public"]
    own = [each.name for each in public if not is_built_in(each.place.path)]
    wanted = [*reported, *own, *(each.name for each in public if each.name not in book.closures)]
    needed = underlying(wanted, clauses)
    yield "% Run with the output of: spade-logic facts --format clingo PIPELINE"
    arities = {name: len(relation.columns) for name, relation in book.relations.items()}
    yield from (f"#defined {name}/{arity}." for name, arity in arities.items())
    yield from (clingo.fact(IGNORED, (name,)) for name in ignored)
    exported = [clause for clause in clauses if clause.head.relation in needed]
    yield from clingo.rules(exported, beyond_clingo(book))
    yield from (f"#show {name}/{arities[name]}." for name in (FINDING, *reported, *own))
