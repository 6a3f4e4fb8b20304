"""Test the rules on their examples and on any given pipelines. Exits 1 on a failure."""

import gc
import os
from argparse import Namespace

from spade_logic.auditing.audit import Audit, comparison_record, mutation_record
from spade_logic.auditing.audit_text import audit_lines, comparison_lines
from spade_logic.auditing.cases import Case, Examples
from spade_logic.auditing.comparison import compare
from spade_logic.auditing.generator import generate
from spade_logic.auditing.scope import Scope
from spade_logic.checking.loading import STRING, load_pipeline
from spade_logic.checking.project import Project
from spade_logic.cli.arguments import Parser, whole_number
from spade_logic.cli.output import write_lines
from spade_logic.cli.pipelines import Pipelines
from spade_logic.documents.reader import Document, read_document
from spade_logic.documents.source import Source
from spade_logic.rulebook.definitions import Example
from spade_logic.rulebook.rule_files import open_rulebook
from spade_logic.support.errors import Place, UsageError
from spade_logic.support.text import to_json

_MOST_GENERATED = 10_000


def declare(parser: Parser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH")
    parser.blocks()
    parser.rules()
    parser.selection()
    parser.formats("text", "json")
    purpose = "add N generated pipelines, valid and broken"
    parser.add_argument("--generate", type=whole_number, default=0, metavar="N", help=purpose)
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="default: %(default)s")
    parser.flag("--update", "write what each example reports to a golden file beside its rule file")
    parser.flag("--mutate", "report each small change to a clause that makes no example fail")
    purpose = "with --mutate, fail if fewer mutants are caught; default: %(default)s"
    parser.add_argument("--min-caught", type=float, default=95, metavar="PERCENT", help=purpose)
    purpose = "instead, show the inputs on which these other rules differ"
    parser.add_argument("--against", metavar="OTHER_RULES", help=purpose)


def execute(parsed: Namespace) -> int:
    if parsed.against and (parsed.mutate or parsed.update):
        raise UsageError("--against is an audit of its own; run it without --mutate and --update")
    if parsed.generate > _MOST_GENERATED:
        raise UsageError(f"--generate is past the limit of {_MOST_GENERATED:,} pipelines")
    pipelines = Pipelines(parsed, for_queries=False)
    first = parsed.paths[0] if parsed.paths else os.curdir
    project = pipelines.workspace.project_in(
        first if os.path.isdir(first) else os.path.dirname(first)
    )
    other = open_rulebook([parsed.against]) if parsed.against else None
    examples = Examples(project)
    scope = Scope(project)
    written = _distinct([*project.book.examples, *other.examples]) if other else scope.examples
    cases = [examples.case(each) for each in written]
    if parsed.paths:
        cases += pipelines.each(lambda own, document: _given(project, own, document))
    cases += _generated(project, examples, parsed.generate, parsed.seed)
    gc.freeze()
    if other:
        record = comparison_record(compare(cases, other), len(cases))
    else:
        audit = Audit(scope, cases, parsed.update)
        record = audit.record()
        if parsed.mutate:
            record["mutation"] = mutation_record(audit.mutation_score(), parsed.min_caught)
            record["passed"] &= record["mutation"]["passed"]
    record["passed"] &= not pipelines.exit_code
    lines = comparison_lines(record) if other else audit_lines(record)
    write_lines(to_json(record) if parsed.format == "json" else "\n".join(lines))
    return int(not record["passed"])


def _distinct(examples: list[Example]) -> list[Example]:
    """The first of those that have the same input, as a copy of the rules repeats them all."""
    by_input: dict[Example, Example] = {}
    for each in examples:
        by_input.setdefault(each._replace(answers=(), place=Place("")), each)
    return list(by_input.values())


def _given(audited: Project, own: Project, document: Document) -> Case:
    if own.options.rules != audited.options.rules:
        raise UsageError(f"{document.source.path} has other rules in its settings; audit it apart")
    return Case(document.source.path, load_pipeline(own, document, all_types=True))


def _generated(project: Project, examples: Examples, count: int, seed: int) -> list[Case]:
    if not count:
        return []
    project = project if project.has_blocks else examples.demo_project
    documents = (read_document(Source.of_text(STRING, s)) for s in generate(project, count, seed))
    return [
        Case(f"generated-{number}", load_pipeline(project, document, all_types=True))
        for number, document in enumerate(documents)
    ]
