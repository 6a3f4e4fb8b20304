"""Answer a goal over the facts of pipelines. Example: spade-logic query 'block(B, T)' p.yaml.
spade-logic facts --schema lists the relations."""

import sys
from argparse import Namespace
from typing import NamedTuple

from spade_logic.checking.project import Project
from spade_logic.cli.arguments import Parser
from spade_logic.cli.output import note, write_data
from spade_logic.cli.pipelines import Pipelines
from spade_logic.datalog.engines.model import DEFAULT_LIMITS
from spade_logic.datalog.language.values import Row, in_order
from spade_logic.documents.reader import Document
from spade_logic.querying.answers import answer, load_for_questions, unknown_codes
from spade_logic.querying.goals import Question
from spade_logic.reports.tables import csv_text, json_text, table_text
from spade_logic.support.errors import LimitError

_WRITERS = {"table": table_text, "json": json_text, "csv": csv_text}


class _Answer(NamedTuple):
    path: str
    columns: list[str]
    rows: list[Row]
    notes: dict[str, str]


def declare(parser: Parser) -> None:
    parser.add_argument("goal", metavar="GOAL", help="conditions joined by &, after any clauses")
    parser.add_argument("paths", nargs="+", metavar="PATH")
    parser.blocks()
    parser.rules()
    parser.engine("auto")
    parser.formats(*_WRITERS)
    parser.flag("--count", "print only the number of rows")
    parser.flag("--fail-if-any", "exit 1 if there is a row")


def execute(parsed: Namespace) -> int:
    pipelines = Pipelines(parsed)
    engine = "compiled" if parsed.engine == "auto" and pipelines.several else parsed.engine
    questions: dict[Project, Question] = {}

    def ask(project: Project, document: Document) -> _Answer:
        if project not in questions:
            questions[project] = Question(parsed.goal, project.book)
        question = questions[project]
        subject = load_for_questions(project, document, question.needs_all_types)
        rows = answer(question, subject, engine)
        return _Answer(subject.path, question.columns, rows, unknown_codes(question, subject))

    answers, count = [], 0
    for each in pipelines.each(ask, in_workers=True):
        answers.append(each)
        count += len(each.rows)
        if count > DEFAULT_LIMITS.rows:
            raise LimitError(f"stopped at the limit of {DEFAULT_LIMITS.rows:,} rows in one answer")
    for code, text in answers[0].notes.items():
        if all(code in each.notes for each in answers):
            note(text)
    if parsed.count:
        print(count)
    else:
        _print_rows(answers, parsed.format, pipelines.several)
    return pipelines.exit_code or int(parsed.fail_if_any and count > 0)


def _print_rows(answers: list[_Answer], format_name: str, several: bool) -> None:
    columns, rows = answers[0].columns, answers[0].rows
    yes_or_no = not columns and format_name != "json"
    if yes_or_no and not several:
        sys.stdout.write("yes\n" if rows else "no\n")
        return
    if yes_or_no:
        columns = ["file", "answer"]
        rows = in_order((each.path, "yes" if each.rows else "no") for each in answers)
    elif several:
        columns = ["file", *columns]
        rows = in_order((each.path, *row) for each in answers for row in each.rows)
    write_data(_WRITERS[format_name](columns, rows))
