"""Fills pipelines' models in advance: many small ones at once, or a large one on two cores.

Most of the time for a small pipeline goes on starting some hundreds of solvers, and a batch starts
each once. Whatever is not filled in, each model works out alone, so no result depends on this.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Generic, NamedTuple, TypeVar

from spade_logic.checking.subject import PipelineSubject
from spade_logic.datalog.engines.model import JointModel, Limits
from spade_logic.datalog.language.values import Rows
from spade_logic.support.errors import SpadeLogicError

Result = TypeVar("Result")

MOST_FILES = 250
FEWEST_FILES = 8
# Sizes are in bytes of YAML. A larger pipeline gains nothing from a batch.
_LARGEST_PIPELINE = 50_000
_LARGEST_BATCH = 500_000
_WORTH_TWO_CORES = 200_000
_BYTES_PER_REFERENCE = 10
# Far below those of one file, so that a file which is near its limits is always evaluated alone.
_LIMITS = Limits(rows=200_000, steps=1_000_000)


class Deferred(NamedTuple, Generic[Result]):
    """A job on a loaded pipeline that can wait for a batch. `finish` reads `wanted` relations."""

    subject: PipelineSubject | None
    wanted: Sequence[str]
    finish: Callable[[], Result]


def in_batches(
    jobs: Iterable[Result | Deferred[Result]], may_fork: bool = False
) -> Iterator[Result]:
    """The result of each job, in order. Jobs that are deferred wait until they fill a batch."""
    waiting: deque[Result | Deferred[Result]] = deque()
    size = 0
    for job in jobs:
        waiting.append(job)
        size += _size(job.subject) if isinstance(job, Deferred) and job.subject else 0
        del job  # A large pipeline must be freed before the next one loads.
        if not size or size > _LARGEST_BATCH or len(waiting) >= MOST_FILES:
            yield from _finished(waiting, may_fork)
            size = 0
    yield from _finished(waiting, may_fork)


def _size(subject: PipelineSubject) -> int:
    """A pipeline's weight in a batch. References count, as aliases make many from a short text."""
    text = len(subject.source.data) + len(subject.lockfile.source.data)
    return text + _BYTES_PER_REFERENCE * len(subject.pipeline.references)


def _finished(waiting: deque[Result | Deferred[Result]], may_fork: bool) -> Iterator[Result]:
    _evaluate([job for job in waiting if isinstance(job, Deferred)])
    while waiting:
        job = waiting.popleft()
        if may_fork and isinstance(job, Deferred) and job.subject:
            _on_two_cores(job.subject, job.wanted)
        yield job.finish() if isinstance(job, Deferred) else job


def _evaluate(jobs: Iterable[Deferred[Result]]) -> None:
    """Fill the pipelines' models, with one batch for those that share rules and block types."""
    batches: dict[object, tuple[Sequence[str], list[PipelineSubject]]] = {}
    for subject, wanted, _ in jobs:
        if subject and _size(subject) <= _LARGEST_PIPELINE:
            key = subject.project, id(subject.model.parent), id(wanted)
            batches.setdefault(key, (wanted, []))[1].append(subject)
    for wanted, subjects in batches.values():
        if len(subjects) >= FEWEST_FILES and subjects[0].project.options.engine != "pydatalog":
            # After an error, each file is evaluated alone, and only the one at fault fails.
            with suppress(SpadeLogicError):
                _evaluate_together(subjects, wanted)


def _evaluate_together(subjects: Sequence[PipelineSubject], wanted: Sequence[str]) -> None:
    project, models = subjects[0].project, [subject.model for subject in subjects]
    used = {name for subject in subjects for name in subject.pipeline.types}
    types, solvers = project.types_for_batch(used, wanted), project.book.batch_solvers
    joint = JointModel(models, solvers, types, _LIMITS)
    project.tune(joint, sum(len(subject.pipeline.blocks) for subject in subjects), len(used))
    names = [name for name in wanted if name in solvers and name not in models[-1]]
    if wanted is project.verdict_relations and any(joint[name] for name in names):
        names += filter(solvers.__contains__, project.relations_about_hits)
    joint.hand_out(names)


def _on_two_cores(subject: PipelineSubject, wanted: Sequence[str]) -> None:
    project, model = subject.project, subject.model
    large = _size(subject) >= _WORTH_TWO_CORES and project.options.engine == "compiled"
    if not large or wanted is not project.verdict_relations:
        return
    from spade_logic.support.workers import spread

    groups = project.book.related_findings
    jobs = [[], *([name for name in wanted if name in group] for group in groups)]
    jobs += ([name] for name in wanted if not any(name in group for group in groups))

    def solve(names: list[str]) -> dict[str, Rows]:
        before = len(model)
        found: dict[str, Rows] = {name: [*model[name]] for name in names}
        # The relations that turned out empty cost nothing to send, and `hidden` reads some.
        passed = islice(model.items(), before, None)
        return {key: () for key, rows in passed if key in model.solvers and not rows} | found

    with suppress(SpadeLogicError, OSError):  # The verdict then works out the rest alone.
        for solved in spread(solve, jobs, 1, most=2):
            model.update(solved)
