"""Files that are checked in one model, or on two cores, get the results that they get alone."""

import random
import sys
from contextlib import contextmanager

import pytest
from kit import DEMO, FILE, STEP, chain, pipeline, write

from spade_logic.checking import batches
from spade_logic.datalog.engines import model as models
from spade_logic.rulebook.rule_files import open_rulebook
from spade_logic.support import workers

pytestmark = pytest.mark.usefixtures("demo")


@pytest.fixture
def solved(monkeypatch):
    """The number of files in each batch that was solved without an error."""
    sizes = []

    def solve(files, *rest):
        models.solve_together(files, *rest)
        sizes.append(len(files))

    monkeypatch.setattr(batches, "solve_together", solve)
    return sizes


def alone(run, monkeypatch, *arguments):
    with monkeypatch.context() as patch:
        patch.setattr(batches, "FEWEST_FILES", 10**9)
        return run(*arguments)


def faulty_block(rng):
    name = rng.choice(["file", "file", "step", "step", "triple", "map", "reduce", "nope"])
    inputs = ", ".join(f'"@{code}"' for code in rng.choices("abcde", k=rng.randrange(3)))
    extra = rng.choice(["", "", "", ", note: x", ", args: {n: null}", ', version: "9"'])
    return f'{{id: "@{rng.choice("abcd")}", name: demo.{name}, inputs: [{inputs}]{extra}}}'


@pytest.mark.parametrize(
    "options", ["--format=json", "--select=spade", "--format=full --ignore=cycle,duplicate-code"]
)
def test_a_faulty_batch(run, monkeypatch, solved, options):
    rng = random.Random(options)
    for number in range(30):
        write(f"p{number}.yaml", pipeline(*(faulty_block(rng) for _ in range(rng.randint(1, 5)))))
    write("p1-valid.yaml", pipeline(FILE, STEP))
    write("p2-nameless.yaml", f"blocks: [{FILE}]")
    write("p3-broken.yaml", pipeline('{id: "@a", name: ['))
    arguments = "check", ".", "--no-write", *options.split()
    assert run(*arguments) == alone(run, monkeypatch, *arguments)
    assert solved == [32]


@pytest.mark.parametrize("child_fails", [False, True])
def test_a_pipeline_gets_the_same_findings_on_two_cores(run, monkeypatch, child_fails):
    blocks = pipeline(
        '{id: "@a", name: known.read, args: {uri: memory:///degrees.tif}}',
        '{id: "@b", name: known.shade, inputs: ["@a"], args: {scale: 1, z_factor: 1}, note: x}',
    )
    write("p.yaml", blocks)
    known = [f"--blocks={path}" for path in (DEMO.parent / "knowledge").glob("*.blocks.yaml")]
    arguments = "check", "p.yaml", "--no-write", "--format=json", *known
    expected, outcomes = run(*arguments), []

    @contextmanager
    def in_background(work):
        with real(sys.exit if child_fails else work) as outcome:
            yield lambda: outcomes.append(outcome()) or outcomes[-1]

    real = workers.in_background
    monkeypatch.setattr(workers, "in_background", in_background)
    monkeypatch.setattr(workers, "cores", lambda: 2)
    monkeypatch.setattr(batches, "_WORTH_TWO_CORES", 0)
    assert run(*arguments) == expected
    assert '"crs-units"' in expected.out and '"unknown-key"' in expected.out
    assert [bool(each and each["wrong_scale"]) for each in outcomes] == [not child_fails]


def test_one_file_past_a_limit_fails_alone(run, monkeypatch, solved):
    rule = """
        # rule: grows
        # group: policy
        # level: error
        # message: {Block} grows
        # at: Block
        #
        # Counts past every limit at a block with a pin.
        grows(Block) <= pin(Block, _) & position(Block, At) & (At * 1e299 * 1e299 > 0)
    """
    write("rules/grows.dl", rule)
    for number in range(10):
        write(f"p{number}.yaml", pipeline(FILE, STEP))
    write("p5.yaml", pipeline('{id: "@a", name: demo.file, version: "1"}'))
    arguments = "check", ".", "--no-write", "--rules=rules"
    result = run(*arguments)
    assert result == alone(run, monkeypatch, *arguments)
    assert "past the limit" in result.err
    assert "10 pipelines checked: 1 invalid" in result.err
    assert solved == []
    write("p5.yaml", pipeline(FILE, STEP))
    assert (run(*arguments).code, solved) == (0, [10])


def test_batches_are_bounded(run, monkeypatch, solved):
    monkeypatch.setattr(batches, "MOST_FILES", 10)
    for number in range(20):
        write(f"p{number:02}.yaml", chain(1000 if number == 3 else 2))
    assert run("check", ".", "--no-write").code == 0
    assert solved == [9, 10]


@pytest.mark.slow
def test_every_relation_of_every_example():
    from spade_logic.auditing.cases import Examples
    from spade_logic.checking.project import Project
    from spade_logic.checking.settings import Options
    from spade_logic.checking.subject import PipelineSubject

    book = open_rulebook()
    examples = Examples(Project(Options(), book))
    by_types = {}
    for example in book.examples:
        subject = examples.case(example).subject
        if isinstance(subject, PipelineSubject):
            by_types.setdefault(id(subject.model.parent), []).append(subject.model)
    assert max(map(len, by_types.values())) > 100
    for singles in (
        own[at : at + 50] for own in by_types.values() for at in range(0, len(own), 50)
    ):
        filled = [models.Model({}, each.read, each.parent) for each in singles]
        models.solve_together(
            filled, book.batch_solvers, book.batch_solvers, singles[0].parent, models.Limits()
        )
        for name in book.relations.keys() & book.batch_solvers.keys():
            for one, other in zip(singles, filled, strict=True):
                assert sorted(map(repr, one[name])) == sorted(map(repr, other[name])), name
