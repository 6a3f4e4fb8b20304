"""Export the facts of pipelines, or print the schema of all relations."""

import os
import sys
from argparse import Namespace

from spade_logic.cli.arguments import Parser, names
from spade_logic.cli.output import note, write_data, write_lines
from spade_logic.cli.pipelines import Pipelines
from spade_logic.querying.answers import load_for_questions
from spade_logic.querying.exports import MOST_BLOCKS_FOR_CLOSURES, Export, clingo_facts, schema_text
from spade_logic.support.errors import UsageError
from spade_logic.support.text import to_json


def declare(parser: Parser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH")
    parser.shared("--blocks", "--inspect", "--rules")
    parser.engine()
    parser.formats("datalog", "json", "csv", "sqlite", "clingo")
    parser.add_argument("-o", "--output", metavar="PATH", help="the csv folder or sqlite file")
    parser.repeated("--relation", "NAMES", "only these relations, separated by commas")
    parser.flag("--schema", "print each relation with its columns and meaning")


def execute(parsed: Namespace) -> int:
    pipelines = Pipelines(parsed)
    if parsed.schema:
        relations = pipelines.workspace.project_in(os.curdir).book.relations.values()
        fields = ("name", "columns", "role", "meaning")
        described = [{field: getattr(each, field) for field in fields} for each in relations]
        write_lines(to_json(described) if parsed.format == "json" else schema_text(relations))
        return 0
    stored = parsed.format in ("csv", "sqlite")
    if not parsed.paths:
        raise UsageError("name a pipeline or a folder, or pass --schema")
    if stored != bool(parsed.output):
        raise UsageError("--output goes with --format csv or sqlite; the others go to stdout")
    subjects = pipelines.each(lambda project, found: load_for_questions(project, found, True))
    if parsed.format == "clingo":
        if pipelines.several or parsed.relation:
            raise UsageError("--format clingo takes one pipeline, and exports every input relation")
        lines, exact = clingo_facts(next(subjects))
        if not exact:
            note('Note: clingo cannot aggregate fractions and large numbers; they are real("...")')
        write_data("".join(line + "\n" for line in lines))
        return 0
    export = Export(names(parsed.relation), with_file=stored or pipelines.several)
    for subject in subjects:
        export.add(subject)
    for name in sorted(export.left_out):
        limit = f"{MOST_BLOCKS_FOR_CLOSURES} blocks"
        note(f"Note: {name} is left out for pipelines of over {limit}; ask with --relation {name}")
    if stored:
        (export.write_csv if parsed.format == "csv" else export.write_sqlite)(parsed.output)
        note(f"Wrote {parsed.output}")
    else:
        sys.stdout.writelines([export.json()] if parsed.format == "json" else export.datalog())
    return pipelines.exit_code
