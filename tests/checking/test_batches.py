"""A batch, a second core and a quotient change no result."""

import os
import random
import time
from pathlib import Path

import pytest
from kit import DEMO, FILE, STEP, chain, pipeline, write

from spade_logic.auditing.cases import Examples
from spade_logic.checking import batches
from spade_logic.checking.checker import check_pipeline
from spade_logic.checking.project import Project
from spade_logic.checking.settings import Options
from spade_logic.checking.subject import PipelineSubject
from spade_logic.cli import check
from spade_logic.datalog.engines import model as models
from spade_logic.documents.source import Source
from spade_logic.rulebook.rule_files import open_rulebook
from spade_logic.support import workers

pytestmark = pytest.mark.usefixtures("demo")


@pytest.fixture
def solved(monkeypatch):
    """The number of files in each batch that was solved without an error."""
    sizes = []

    def evaluate(subjects, wanted):
        real(subjects, wanted)
        sizes.append(len(subjects))

    real = batches._evaluate_together
    monkeypatch.setattr(batches, "_evaluate_together", evaluate)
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
    expected, real = run(*arguments), workers.spread

    def spread(work, jobs, *rest, **options):
        in_child = (lambda _: os._exit(9)) if child_fails else work
        return real(taking_turns(jobs[0], work, in_child), jobs, *rest, **options)

    monkeypatch.setattr(workers, "spread", spread)
    monkeypatch.setattr(workers, "cores", lambda: 2)
    monkeypatch.setattr(batches, "_WORTH_TWO_CORES", 0)
    assert run(*arguments) == expected
    assert '"crs-units"' in expected.out and '"unknown-key"' in expected.out
    assert Path("started").exists()


@pytest.mark.parametrize(
    "bindings", ['{"@a": 019cf4bc-0000-7000-8000-000000000001}', '{"@a": 12}', "{}", "[", "[a]"]
)
def test_a_lockfile_means_the_same_when_another_core_reads_it(run, monkeypatch, bindings):
    write("p.yaml", pipeline(FILE))
    write("p.lock.yaml", f"bindings: {bindings}")
    arguments = "check", "p.yaml", "--locked", "--format=json"
    expected, real = run(*arguments), check.sibling_lockfile

    def sibling_lockfile(path):
        Path("reader").write_text(str(os.getpid()))
        return real(path)

    monkeypatch.setattr(check, "sibling_lockfile", sibling_lockfile)
    monkeypatch.setattr(workers, "cores", lambda: 2)
    monkeypatch.setattr(check, "_LOCKFILE_BYTES_WORTH_A_WORKER", 0)
    assert run(*arguments) == expected
    assert Path("reader").read_text() != str(os.getpid())


def taking_turns(first, in_parent, in_child):
    """Work in which the parent waits, after the first job, until a child has taken one."""
    parent = os.getpid()

    def work(job):
        if os.getpid() != parent:
            Path("started").touch()
            return in_child(job)
        while job is not first and not Path("started").exists():
            time.sleep(0.01)
        return in_parent(job)

    return work


@pytest.mark.parametrize("jobs", [7, 5000])
def test_workers_give_results_in_order(monkeypatch, jobs):
    monkeypatch.setattr(workers, "cores", lambda: 3)
    assert workers.spread(taking_turns(0, str, str), range(jobs), 1) == [*map(str, range(jobs))]


def test_the_first_error_among_the_jobs_is_raised(monkeypatch):
    monkeypatch.setattr(workers, "cores", lambda: 3)
    with pytest.raises(ValueError, match="'b'"):
        workers.spread(taking_turns("1", int, int), [*"123b5cdef"], 1)


def test_the_jobs_are_done_where_no_process_can_start(monkeypatch):
    def refuse():
        raise BlockingIOError

    monkeypatch.setattr(workers, "cores", lambda: 2)
    monkeypatch.setattr(os, "fork", refuse)
    assert workers.spread(str, range(9), 1) == [*"012345678"]
    with workers.in_background(os.getpid) as result:
        assert result() is None


def test_a_killed_worker_is_an_error(monkeypatch):
    monkeypatch.setattr(workers, "cores", lambda: 2)
    with pytest.raises(OSError, match="a worker process was killed"):
        workers.spread(taking_turns(0, str, os._exit), range(9), 1)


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


def example_subjects(project):
    examples = Examples(project)
    subjects = (examples.case(example).subject for example in project.book.examples)
    return [each for each in subjects if isinstance(each, PipelineSubject)]


def assert_same_rows(one, other, relations):
    for name in relations:
        assert sorted(map(repr, one[name])) == sorted(map(repr, other[name])), name


@pytest.mark.slow
@pytest.mark.parametrize(("files", "blocks"), [(50, 0), (50, 10**6), (3, 10**6)])
def test_every_relation_of_every_example(files, blocks):
    project, by_types = Project(Options(), open_rulebook()), {}
    for subject in example_subjects(project):
        by_types.setdefault(id(subject.model.parent), []).append(subject.model)
    assert max(map(len, by_types.values())) > 100
    solvers = project.book.batch_solvers
    relations = [name for name in reversed(project.book.relations) if name in solvers]
    for own in by_types.values():
        for singles in (own[at : at + files] for at in range(0, len(own), files)):
            filled = [models.Model({}, each.read, each.parent) for each in singles]
            joint = models.JointModel(filled, solvers, singles[0].parent, models.Limits())
            project.tune(joint, blocks, types=1)
            joint.hand_out(relations)
            for one, other in zip(singles, filled, strict=True):
                assert_same_rows(one, other, relations)


@pytest.mark.slow
def test_the_quotient_changes_no_relation_of_any_example():
    project = Project(Options(), open_rulebook())
    relations = sorted(project.book.quotient.worth_trying)
    for subject in example_subjects(project):
        model = project.model(subject.model.read, subject.model.parent)
        project.tune(model, 10**6, types=1)
        assert_same_rows(subject.model, model, relations)


def known_blocks(*blocks):
    write("p.yaml", pipeline(*blocks))
    folders = [DEMO, *(DEMO.parent / "knowledge").glob("*.blocks.yaml")]
    project = Project(Options(blocks=tuple(map(str, folders))), open_rulebook())
    return check_pipeline(project, Source.read("p.yaml"))


@pytest.mark.parametrize(("source", "wrong"), [("metres", 0), ("degrees", 400)])
def test_a_large_pipeline_follows_traits_only_if_its_quotient_has_a_finding(source, wrong):
    shade = '{{id: "@b{}", name: known.shade, inputs: ["@a"], args: {{scale: 1, z_factor: 1}}}}'
    read = f'{{id: "@a", name: known.read, args: {{uri: memory:///{source}.tif, label: x}}}}'
    verdict = known_blocks(read, *map(shade.format, range(400)))
    assert [hit.form.relation for hit in verdict.hits] == ["wrong_scale"] * wrong
    assert ("height_scale" in verdict.subject.model) == bool(wrong)
