"""The `rules` command."""

import os
import shutil
import sys

from spade_logic.auditing.faults import selectable
from spade_logic.auditing.reference import (
    clingo_lines,
    relation_lines,
    relation_records,
    rule_lines,
    rule_record,
    rule_summary,
)
from spade_logic.cli.arguments import Parser, open_workspace
from spade_logic.cli.output import write_data, write_lines
from spade_logic.reports.tables import table_text
from spade_logic.rulebook.book import Rulebook
from spade_logic.support.errors import UsageError
from spade_logic.support.nearest import did_you_mean
from spade_logic.support.resources import BUILT_IN_RULES
from spade_logic.support.text import to_json


def run_rules(parser: Parser) -> int:
    """List the rules, show a rule or a relation, copy the built-in rules, or export them."""
    parser.add_argument(
        "name", nargs="?", metavar="NAME", help="a rule or a relation to show, or a group to list"
    )
    parser.shared("--rules", "--select", "--ignore")
    parser.formats("text", "json")
    parser.add_argument("--copy", metavar="FOLDER", help="write the built-in rules here, to edit")
    parser.add_argument("--export", choices=["clingo"], help="print the rules in another language")
    parsed = parser.read()
    if parsed.copy:
        _copy(parsed.copy)
        return 0
    project = open_workspace(parsed).project_in(os.curdir)
    book, rules = project.book, project.rules
    if parsed.name and parsed.name not in selectable(book) and not parsed.export:
        _show_relations(parsed.name, book, parsed.format)
        return 0
    if parsed.name:
        rules = [book.rules[name] for name in sorted(book.named([parsed.name]))]
    if parsed.export:
        write_data("".join(line + "\n" for line in clingo_lines(book, rules)))
    elif parsed.name in book.rules:
        record = rule_record(book.rules[parsed.name], book)
        write_lines(
            to_json(record, 2) if parsed.format == "json" else "\n".join(rule_lines(record, book))
        )
    elif parsed.format == "json":
        print(to_json(list(map(rule_summary, rules)), 2))
    else:
        rows = [tuple(rule_summary(rule).values()) for rule in rules]
        sys.stdout.write(table_text(("Rule", "Group", "Level", "Summary"), rows))
    return 0


def _show_relations(name: str, book: Rulebook, form: str) -> None:
    records = relation_records(name, book)
    if not records:
        advice = did_you_mean(name, [*selectable(book), *book.relations])
        reason = f"no rule, group or relation is called {name or 'nothing'}"
        raise UsageError(reason + (advice or "; see spade-logic rules"))
    texts = ("\n".join(relation_lines(record, book)) for record in records)
    write_lines(to_json(records, 2) if form == "json" else "\n\n".join(texts))


def _copy(folder: str) -> None:
    if os.path.lexists(folder) and (not os.path.isdir(folder) or os.listdir(folder)):
        raise UsageError(f"{folder} is not empty; name a new folder")
    apart = shutil.ignore_patterns("comparison")  # The program of diff, which no copy replaces.
    shutil.copytree(BUILT_IN_RULES, folder, False, apart, shutil.copyfile, dirs_exist_ok=True)
    write_lines(f"Wrote {folder}. With --rules {folder}, it takes the place of the built-in rules.")
