"""Answer a goal over the facts of pipelines. Example: spade-logic query 'block(B, T)' p.yaml.
spade-logic facts --schema lists the relations."""

import sys
from argparse import Namespace
from collections.abc import Iterable

from spade_logic.checking.batches import Deferred
from spade_logic.checking.project import Project
from spade_logic.cli.arguments import Parser
from spade_logic.cli.output import note, write_data
from spade_logic.cli.pipelines import Pipelines
from spade_logic.datalog.language.values import in_order
from spade_logic.documents.reader import Document
from spade_logic.querying.answers import Answer, Inquiry, Manner, Share, load_for_questions
from spade_logic.reports.tables import csv_text, json_text, table_text

CORPUS_HELP = "ask all files together; a relation about a pipeline starts with its file"
_WRITERS = {"table": table_text, "json": json_text, "csv": csv_text}


def declare(parser: Parser) -> None:
    parser.add_argument("goal", metavar="GOAL", help="conditions joined by &, after any clauses")
    parser.add_argument("paths", nargs="*", metavar="PATH", help="none, to ask about block types")
    parser.shared("--blocks", "--inspect", "--rules")
    parser.engine("auto")
    parser.formats(*_WRITERS)
    parser.flag("--corpus", CORPUS_HELP)
    parser.flag("--count", "print only the number of rows")
    parser.flag("--fail-if-any", "exit 1 if there is a row")


def execute(parsed: Namespace) -> int:
    pipelines = Pipelines(parsed)
    inquiry = Inquiry(parsed.goal, Manner(parsed.engine, pipelines.several, parsed.corpus))

    def share(project: Project, document: Document) -> Deferred[Share]:
        all_types = inquiry.question(project).needs_all_types
        return inquiry.start(load_for_questions(project, document, all_types))

    shares: Iterable[Share] = pipelines.each(share, in_workers=True) if parsed.paths else ()
    answer = inquiry.conclude(shares, pipelines.workspace)
    for text in answer.notes:
        note(text)
    if parsed.count:
        print(len(answer.rows))
    else:
        _print_rows(answer, parsed.format)
    return pipelines.exit_code or int(parsed.fail_if_any and bool(answer.rows))


def _print_rows(answer: Answer, format_name: str) -> None:
    columns, rows = answer.columns, answer.rows
    if not columns and format_name != "json":
        sys.stdout.write("yes\n" if rows else "no\n")
        return
    if columns == ["file"] and format_name != "json":
        holding = {row[0] for row in rows}
        columns = ["file", "answer"]
        rows = in_order((file, "yes" if file in holding else "no") for file in answer.files)
    write_data(_WRITERS[format_name](columns, rows))
