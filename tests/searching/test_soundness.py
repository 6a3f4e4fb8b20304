"""Whatever a real file does, the search never says that no file does it."""

import json
import random
from contextlib import suppress
from functools import cache, partial

import pytest
from kit import DEMO, UUID_A, seeds, write

from spade_logic.auditing.cases import Examples
from spade_logic.auditing.differences import separating
from spade_logic.auditing.other_rules import other_rules
from spade_logic.checking.project import Project
from spade_logic.checking.settings import Options
from spade_logic.checking.subject import PipelineSubject
from spade_logic.datalog.language.syntax import show_expression
from spade_logic.datalog.language.values import in_order
from spade_logic.querying.goals import Question
from spade_logic.rulebook.rule_files import open_rulebook
from spade_logic.searching.bounds import Bounds, Effort
from spade_logic.searching.deciding.abstraction import Abstraction
from spade_logic.searching.deciding.programs import Program
from spade_logic.searching.deciding.solving import Solver
from spade_logic.searching.deciding.space import STRUCTURE
from spade_logic.searching.finding import goal_of
from spade_logic.searching.search import Search
from spade_logic.searching.witnesses.drafts import loaded
from spade_logic.support.errors import RuleError, UndecidedError

OPTIONS = Options(blocks=(str(DEMO), str(DEMO.parent / "knowledge" / "examples.blocks.yaml")))
TYPES = {
    "demo.tuned": ["size", "label", "fast"],
    "demo.join": [],
    "demo.range": [],
    "known.pick": ["strict", "loose"],
    "known.read": ["uri"],
    "known.bumped": ["method", "size"],
}
IDS = ["@a", "@zebra", "@no-good", UUID_A, UUID_A.upper(), None]
VALUES = [
    *("13", "0x1F", "017", "4.25", "1e9", ".inf", '"13"', "Quux", '" 10m"', "10m", "~", "True"),
    *("2031-05-06", '""', "[4, {red: 13}]", "{k: v}", '"s3://b/x/y.tif"', '"a, 2,c"', "é✓"),
    """'[{"p": 3}]'""",
]
# The facts of a file, and relations of each kind that rest on them.
RELATIONS = [
    *("block", "arg", "arg_item", "argument", "position", "written", "uuid", "binding"),
    *("reference", "explicit", "aimed", "upstream", "dangling", "stray_arg", "repeats", "wire"),
    *("map_depth", "block_key", "pin", "secret_entry", "numeral", "uri", "list_item", "trimmed"),
    *("json_field", "canonical_arg", "unlisted", "mistyped", "missing_arg", "unknown_choice"),
    "malformed_code",
]


@cache
def project():
    return Project(OPTIONS, open_rulebook())


def seeded_pipeline(rng):
    """Up to two blocks with two references each, and much that no rule mentions."""

    def reference():
        target = rng.choice([*IDS, "@gone", "@lost"])
        ports = {"output": rng.choice(["out", "each", "odd"]), "as": rng.choice(["a", "", "size"])}
        return rng.choice([target, {"block": target, **ports}])

    lines = ["name: p", "blocks:"]
    for _ in range(rng.randint(1, 2)):
        name = rng.choice(list(TYPES))
        args = [*TYPES[name], *rng.sample(["zeta", "bands", "size"], rng.randint(0, 2))]
        lines += [f"  - id: {json.dumps(rng.choice(IDS))}", f"    name: {name}"]
        lines += [f"    inputs: {json.dumps([reference() for _ in range(rng.randint(0, 2))])}"]
        lines += rng.sample(["    note: x", "    version: 9.9.9", "    secrets: {k: v, l: w}"], 1)
        lines += [
            "    args:",
            *(f"      {arg}: {rng.choice(VALUES)}" for arg in dict.fromkeys(args)),
        ]
    return loaded(project(), "\n".join(lines))


def true_conditions(subject, rng):
    """Rows that the pipeline has or lacks, some of their values as variables with true tests."""
    rows = {name: in_order(subject.model.rows(name)) for name in RELATIONS}
    variables, conditions = {}, []

    def term(value):
        if rng.random() < 0.3:
            return show_expression(value)
        return variables.setdefault(value, f"V{len(variables)}")

    for name in rng.sample([name for name in RELATIONS if rows[name]], 3):
        for row in rng.sample(rows[name], min(2, len(rows[name]))):
            conditions.append(f"{name}({', '.join(map(term, row))})")
    for name in rng.sample(RELATIONS, 3):
        width = len(project().book.relations[name].columns)
        at, value = rng.randrange(width), rng.choice(list(variables))
        if all(row[at] != value for row in rows[name]):
            terms = (variables[value] if column == at else "_" for column in range(width))
            conditions.append(f"~{name}({', '.join(terms)})")
    for value, name in rng.sample(list(variables.items()), min(3, len(variables))):
        other, its_name = rng.choice(list(variables.items()))
        tests = [f"({name} {'==' if value == other else '!='} {its_name})"]
        if isinstance(value, str):
            tests += [f"length({name}, {len(value)})", f'~ends_with({name}, "qq")']
            tests += [f"lower({name}, {show_expression(value.lower())})"]
            tests += [f"starts_with({name}, {show_expression(value[:2])})"]
        else:
            tests += [f"({name} < {value + 1})", f"({name} * 2 == {value * 2})"]
        conditions.append(rng.choice(tests))
    return conditions


def seeded_goal(seed, verdict=False):
    """A pipeline, and a goal that it meets. Conditions that mix kinds of value are left out."""
    rng = random.Random(seed)
    subject, kept = seeded_pipeline(rng), []
    conditions = true_conditions(subject, rng)
    conditions += ["valid()" if subject.model.rows("valid") else "~valid()"] * verdict
    for condition in conditions:
        with suppress(RuleError):
            Question(" & ".join([*kept, condition]), project().book)
            kept.append(condition)
    text = " & ".join(kept)
    assert goal_of(Question(text, project().book)).confirms(subject), text
    return subject, text


def bounds_of(subject):
    types = {name for _, name in subject.model.rows("has_type")}
    return Bounds(len(subject.model.rows("has_type")), 2, tuple(sorted(types)))


@pytest.mark.parametrize("seed", seeds(4, 120))
def test_the_abstraction_has_a_model_for_any_real_pipeline(seed):
    subject, text = seeded_goal(seed)
    program = Program(project(), goal_of(Question(text, project().book)), bounds_of(subject))
    solver = Solver(program, partial(Abstraction, program))
    assert solver.solve(program.slice(), program.bounds.blocks), f"{subject.source.text}\n{text}"


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(200, 210))
def test_a_goal_that_a_pipeline_meets_is_never_none(seed):
    subject, text = seeded_goal(seed, verdict=True)
    search = Search(project(), goal_of(Question(text, project().book)), bounds_of(subject))
    with suppress(UndecidedError):
        assert search.run(), f"{subject.source.text}\n{text}"


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(300, 308))
def test_rule_sets_that_differ_on_a_pipeline_are_never_equal(seed):
    subject, text = seeded_goal(seed)
    public = [name for name, each in project().book.relations.items() if not each.private]
    conditions = [each for each in text.split(" & ") if each.strip("~").split("(")[0] in public]
    header = "# public: odd()\n# The pipeline is odd.\nodd() <= pipeline(_, _)"
    write("ours.dl", f"{header}\n")
    write(
        "theirs.dl",
        f"{header} & ~met()\n# relation: met()\n# Met.\nmet() <= {' & '.join(conditions)}\n",
    )
    ours = Project(OPTIONS, open_rulebook(["ours.dl"]))
    other = other_rules(open_rulebook(["theirs.dl"]), {}, ours)
    assert other.apart(loaded(ours, subject.source.text))
    with suppress(UndecidedError):
        assert separating(ours, other, Effort(bounds_of(subject))), text


@pytest.mark.slow
def test_a_free_input_has_blocks_in_a_first_column_called_block():
    """The one thing that the abstraction assumes of an input that it does not model."""
    book, examples = project().book, Examples(project())
    names = [
        name
        for name, each in book.relations.items()
        if each.role == "input" and name not in STRUCTURE
        if list(each.columns.items())[:1] == [("Block", "block")]
    ]
    subjects = (examples.case(each).subject for each in book.examples)
    for subject in (each for each in subjects if isinstance(each, PipelineSubject)):
        blocks = {row[0] for row in subject.model.rows("has_type")}
        assert {row[0] for name in names for row in subject.model.rows(name)} <= blocks
