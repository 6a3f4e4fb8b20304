"""Prove each finding of a pipeline or a collection. With a goal, prove that, or say why it does
not hold."""

import sys
from argparse import SUPPRESS, Namespace

from spade_logic.checking.project import Workspace
from spade_logic.checking.subject import CollectionSubject, Subject
from spade_logic.cli.arguments import Parser, options, whole_number
from spade_logic.cli.output import note
from spade_logic.cli.pipelines import one_pipeline
from spade_logic.documents.recognition import is_collection
from spade_logic.querying.explanation import NO_CORPUS_PROOFS, Explanation, explanation_record
from spade_logic.querying.explanation_text import explanation_text
from spade_logic.querying.goals import Question
from spade_logic.support.errors import UsageError
from spade_logic.support.text import to_json


def declare(parser: Parser) -> None:
    parser.add_argument("path", metavar="PATH")
    parser.add_argument("goal", nargs="?", metavar="GOAL")
    parser.shared("--blocks", "--inspect", "--rules", "--select", "--ignore")
    parser.engine()
    parser.formats("text", "json")
    purpose = "show N levels, bookkeeping included; 0 shows all"
    parser.add_argument("--depth", type=whole_number, metavar="N", help=purpose)
    parser.flag("--corpus", SUPPRESS)


def execute(parsed: Namespace) -> int:
    if parsed.corpus:
        raise UsageError(NO_CORPUS_PROOFS)
    subject = _subject(parsed)
    question = None if parsed.goal is None else Question(parsed.goal, subject.project.book)
    explanation = Explanation(subject, question, parsed.depth)
    for text in explanation.notes:
        note(text)
    if parsed.format == "json":
        print(to_json(explanation_record(explanation)))
    else:
        sys.stdout.write(explanation_text(explanation))
    return 0


def _subject(parsed: Namespace) -> Subject:
    if is_collection(parsed.path):
        project = Workspace(options(parsed), for_queries=True).project_in(parsed.path)
        return CollectionSubject(project, parsed.path)
    return one_pipeline(parsed, all_types=parsed.goal is not None)
