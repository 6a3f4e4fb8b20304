"""The `audit` command."""

import gc
import os

from spade_logic.auditing.audit import Audit, audit_lines
from spade_logic.auditing.cases import Case, Examples
from spade_logic.auditing.comparison import comparison_lines, comparison_record
from spade_logic.auditing.generator import generate
from spade_logic.auditing.mutation import mutate, mutation_record
from spade_logic.auditing.proving import theorems_record
from spade_logic.auditing.scope import Scope
from spade_logic.checking.loading import load_pipeline
from spade_logic.checking.project import Project
from spade_logic.cli.arguments import Parser, whole_number
from spade_logic.cli.output import write_lines
from spade_logic.cli.pipelines import Pipelines
from spade_logic.cli.questions import declare_bounds, effort
from spade_logic.documents.reader import Document
from spade_logic.rulebook.examples import Example
from spade_logic.rulebook.rule_files import open_rulebook
from spade_logic.searching.witnesses.drafts import loaded
from spade_logic.support.errors import Place, UsageError
from spade_logic.support.text import to_json

_MOST_GENERATED = 10_000
# The cases' models stay in memory. By default, scanning them for garbage is a fifth of an audit.
_GC_THRESHOLDS = 5000, 20, 100


def run_audit(parser: Parser) -> int:
    """Test the rules on their examples and on any given pipelines. Exits 1 on a failure."""
    parser.add_argument("paths", nargs="*", metavar="PATH")
    parser.shared("--blocks", "--rules", "--select", "--ignore")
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
    declare_bounds(parser, "also search every pipeline of up to N blocks", None)
    parsed = parser.read()
    if parsed.against and (parsed.mutate or parsed.update):
        raise UsageError("--against is an audit of its own; run it without --mutate and --update")
    if parsed.max_blocks is None and parsed.types:
        raise UsageError("--types narrows a search; give --max-blocks too")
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
    if parsed.generate:
        source = project if project.has_blocks else examples.demo_project
        texts = generate(source, parsed.generate, parsed.seed)
        cases += (Case(f"generated-{n}", loaded(source, text)) for n, text in enumerate(texts))
    gc.freeze()
    gc.set_threshold(*_GC_THRESHOLDS)
    bounded = None if parsed.max_blocks is None else effort(parsed)
    searched = _searched(project, examples, narrowed=bool(parsed.types))
    if other:
        record = comparison_record(cases, other, searched, bounded)
        undecided = bounded and record["search"]["result"] == "undecided"
        failed = bool(record["differences"])
    else:
        audit = Audit(scope, cases, parsed.update)
        record = audit.record()
        theorems = theorems_record(scope.theorems, searched[0], examples.demo_project, bounded)
        record |= {"theorems": theorems, "passed": record["passed"] and theorems["passed"]}
        if parsed.mutate:
            judged = mutate(project.book, scope.clauses_to_mutate, audit.expectations)
            # The examples' block types come first, as an example on them runs anywhere.
            record["mutation"] = mutation_record(judged, parsed.min_caught, searched[::-1], bounded)
            record["passed"] &= record["mutation"]["passed"]
        undecided, failed = not theorems["decided"], not record["passed"]
    code = 1 if failed or pipelines.exit_code else 2 if undecided else 0
    record["passed"] = not code
    lines = comparison_lines(record) if other else audit_lines(record)
    write_lines(to_json(record) if parsed.format == "json" else "\n".join(lines))
    return code


def _searched(project: Project, examples: Examples, narrowed: bool) -> list[Project]:
    """The block types to search: the project's, and the examples', which are more varied."""
    demo = Project(project.options, project.book, examples.demo_project.catalog)
    return [demo] if not project.has_blocks else [project] if narrowed else [project, demo]


def _distinct(examples: list[Example]) -> list[Example]:
    """The examples without repeats, since a copy of the rules has all of them again."""
    by_input: dict[Example, Example] = {}
    for each in examples:
        by_input.setdefault(each._replace(answers=(), place=Place("")), each)
    return list(by_input.values())


def _given(audited: Project, own: Project, document: Document) -> Case:
    if own.options.rules != audited.options.rules:
        raise UsageError(f"{document.source.path} has other rules in its settings; audit it apart")
    return Case(document.source.path, load_pipeline(own, document, all_types=True))
