"""The commands that ask about pipelines: `query`, `explain`, `graph`, `facts` and `find`."""

import os
import sys
from argparse import SUPPRESS, Namespace
from collections.abc import Iterable

from spade_logic.checking.batches import Deferred
from spade_logic.checking.discovery import named
from spade_logic.checking.project import Project
from spade_logic.checking.settings import names
from spade_logic.checking.subject import CollectionSubject, PipelineSubject, Subject
from spade_logic.cli.arguments import Parser, open_workspace, whole_number
from spade_logic.cli.output import note, write_data, write_lines
from spade_logic.cli.pipelines import Pipelines
from spade_logic.datalog.language.values import in_order
from spade_logic.documents.reader import Document, read_document
from spade_logic.documents.recognition import is_collection
from spade_logic.querying.answers import Answer, FileRows, Inquiry, load_for_questions
from spade_logic.querying.goals import Question
from spade_logic.querying.graph import DRAWINGS, Graph
from spade_logic.reports.tables import csv_text, json_text, table_text
from spade_logic.searching.bounds import Bounds, Effort
from spade_logic.support.errors import UsageError
from spade_logic.support.text import to_json

CORPUS_HELP = "ask all files together; a relation about a pipeline starts with its file"
_WRITERS = {"table": table_text, "json": json_text, "csv": csv_text}


def run_query(parser: Parser) -> int:
    """Answer a goal over the facts of pipelines. Example: spade-logic query 'block(B, T)'
    p.yaml. spade-logic facts --schema lists the relations."""
    parser.add_argument("goal", metavar="GOAL", help="conditions joined by &, after any clauses")
    parser.add_argument("paths", nargs="*", metavar="PATH", help="none, to ask about block types")
    parser.shared("--blocks", "--inspect", "--rules")
    parser.engine("auto")
    parser.formats(*_WRITERS)
    parser.flag("--corpus", CORPUS_HELP)
    parser.flag("--count", "print only the number of rows")
    parser.flag("--fail-if-any", "exit 1 if there is a row")
    parsed = parser.read()
    pipelines = Pipelines(parsed)
    inquiry = Inquiry(parsed.goal, parsed.engine, parsed.corpus)

    def start(project: Project, document: Document) -> Deferred[FileRows]:
        all_types = inquiry.question(project).needs_all_types
        return inquiry.start(load_for_questions(project, document, all_types), pipelines.several)

    parts: Iterable[FileRows] = pipelines.each(start, in_workers=True) if parsed.paths else ()
    answer = inquiry.conclude(parts, pipelines.workspace, pipelines.several)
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


def _one_pipeline(parsed: Namespace, all_types: bool) -> PipelineSubject:
    if os.path.isdir(parsed.path):
        raise UsageError(f"{parsed.path} is a folder; name one pipeline")
    document = read_document(named(parsed.path).read())
    workspace = open_workspace(parsed, for_queries=True, one_file=True)
    return load_for_questions(workspace.project_of(document.source.path), document, all_types)


def run_explain(parser: Parser) -> int:
    """Prove each finding of a pipeline or a collection. With a goal, prove that, or say why it
    does not hold."""
    from spade_logic.querying.explanation import NO_CORPUS_PROOFS, Explanation, explanation_record
    from spade_logic.querying.explanation_text import explanation_text

    parser.add_argument("path", metavar="PATH")
    parser.add_argument("goal", nargs="?", metavar="GOAL")
    parser.shared("--blocks", "--inspect", "--rules", "--select", "--ignore")
    parser.engine()
    parser.formats("text", "json")
    purpose = "show N levels, bookkeeping included; 0 shows all"
    parser.add_argument("--depth", type=whole_number, metavar="N", help=purpose)
    parser.flag("--corpus", SUPPRESS)
    parsed = parser.read()
    if parsed.corpus:
        raise UsageError(NO_CORPUS_PROOFS)
    subject: Subject
    if is_collection(parsed.path):
        project = open_workspace(parsed, for_queries=True).project_in(parsed.path)
        subject = CollectionSubject(project, parsed.path)
    else:
        subject = _one_pipeline(parsed, all_types=parsed.goal is not None)
    question = None if parsed.goal is None else Question(parsed.goal, subject.project.book)
    explanation = Explanation(subject, question, parsed.depth)
    for text in explanation.notes:
        note(text)
    if parsed.format == "json":
        print(to_json(explanation_record(explanation)))
    else:
        sys.stdout.write(explanation_text(explanation))
    return 0


def run_graph(parser: Parser) -> int:
    """Draw which output feeds which input, with maps as boxes and faulty blocks marked."""
    parser.add_argument("path", metavar="PATH")
    parser.shared("--blocks", "--inspect", "--rules", "--select", "--ignore")
    parser.engine()
    parser.formats(*DRAWINGS)
    parsed = parser.read()
    print("\n".join(DRAWINGS[parsed.format](Graph(_one_pipeline(parsed, all_types=False)))))
    return 0


def run_facts(parser: Parser) -> int:
    """Export the facts of pipelines, or print the schema of all relations."""
    from spade_logic.querying import exports

    parser.add_argument("paths", nargs="*", metavar="PATH")
    parser.shared("--blocks", "--inspect", "--rules")
    parser.engine()
    parser.formats("datalog", "json", "csv", "sqlite", "clingo")
    parser.add_argument("-o", "--output", metavar="PATH", help="the csv folder or sqlite file")
    parser.repeated("--relation", "NAMES", "only these relations, separated by commas")
    parser.flag("--schema", "print each relation with its columns and meaning")
    parsed = parser.read()
    pipelines = Pipelines(parsed)
    if parsed.schema:
        relations = pipelines.workspace.project_in(os.curdir).book.relations.values()
        fields = ("name", "columns", "role", "meaning")
        described = [{field: getattr(each, field) for field in fields} for each in relations]
        is_json = parsed.format == "json"
        write_lines(to_json(described) if is_json else exports.schema_text(relations))
        return 0
    stored = parsed.format in ("csv", "sqlite")
    if not parsed.paths:
        raise UsageError("name a pipeline or a folder, or pass --schema")
    if stored != bool(parsed.output):
        raise UsageError("--output goes with --format csv or sqlite; the others go to stdout")
    if parsed.format == "clingo":
        if pipelines.several or parsed.relation:
            raise UsageError("--format clingo takes one pipeline, and exports every input relation")
        lines, exact = exports.clingo_facts(next(pipelines.each(load_for_questions)))
        if not exact:
            note('Note: clingo cannot aggregate fractions and large numbers; they are real("...")')
        write_data("".join(line + "\n" for line in lines))
        return 0
    export = exports.Export(names(parsed.relation), with_file=stored or pipelines.several)
    subjects: Iterable[PipelineSubject] = pipelines.each(export.load)
    for subject in subjects:
        export.add(subject)
    for name in sorted(export.left_out):
        limit = f"{exports.MOST_BLOCKS_FOR_CLOSURES} blocks"
        note(f"Note: {name} is left out for pipelines of over {limit}; ask with --relation {name}")
    if stored:
        (export.write_csv if parsed.format == "csv" else export.write_sqlite)(parsed.output)
        note(f"Wrote {parsed.output}")
    else:
        sys.stdout.writelines([export.json()] if parsed.format == "json" else export.datalog())
    return pipelines.exit_code


def run_find(parser: Parser) -> int:
    """Print a small pipeline in which a goal holds. Exits 1 if there is none within the
    bounds."""
    from spade_logic.searching.finding import find, none_within

    parser.add_argument("goal", metavar="GOAL", help="as for query; clauses may come before it")
    declare_bounds(parser, "default: %(default)s", Bounds().blocks)
    parser.shared("--blocks", "--rules")
    parsed = parser.read()
    project = open_workspace(parsed, for_queries=True).project_in(os.curdir)
    question = Question(parsed.goal, project.book)
    witness = find(project, question, effort(parsed))
    if witness is None:
        write_lines(none_within(project, effort(parsed).bounds))
        return 1
    write_data(witness)
    return 0


def declare_bounds(parser: Parser, purpose: str, blocks: int | None) -> None:
    """The options that bound a search, which `audit` has too."""
    add = parser.add_argument
    add("--max-blocks", type=whole_number, default=blocks, metavar="N", help=purpose)
    purpose, default = "in each block; default: %(default)s", Bounds().references
    add("--max-references", type=whole_number, default=default, metavar="K", help=purpose)
    parser.repeated("--types", "PATTERN", "search only these block types, such as 'gdal.*'")
    purpose = "for each search; default: %(default)s"
    add("--timeout", type=float, default=Effort().seconds, metavar="SECONDS", help=purpose)


def effort(parsed: Namespace) -> Effort:
    bounds = Bounds(parsed.max_blocks, parsed.max_references, names(parsed.types))
    return Effort(bounds, parsed.timeout, label="Searching")
