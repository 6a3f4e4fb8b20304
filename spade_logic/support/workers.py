"""Spreading independent jobs over the cores.

A process pool would take a twentieth of a large check's time to import and start, so the workers
are plain forks. They inherit the jobs and all that is loaded, and only results are pickled.
"""

import os
import pickle
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from io import BufferedReader
from typing import Any, TypeVar, cast

Job = TypeVar("Job")
Result = TypeVar("Result")
_Work = Callable[[Callable[[int], None]], object]
"""What a worker runs. It is given a function to call between jobs, which ends an orphan."""
_SIGKILL = 9
# The tickets, of two bytes each, must all fit into a pipe.
_MOST_TICKETS = 2000


def cores() -> int:
    """How many processes can run at once. That is one where they cannot be forked."""
    if not hasattr(os, "fork"):
        return 1
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def spread(
    work: Callable[[Job], Result], jobs: Sequence[Job], worth: int, unit: str = "", most: int = 0
) -> list[Result]:
    """`work` for each job, with one process for every `worth` jobs and at most one a core.

    The first job runs before the others start, and so loads what they share. With a `unit`, a
    terminal shows a progress bar. `most` limits the processes further.
    """
    count = min(cores(), len(jobs) // worth, most or len(jobs))
    with ExitStack() as stack:
        show = stack.enter_context(progress(len(jobs), unit))
        results = [work(job) for job in jobs[:1]]
        size = max(min(32, worth // 2), len(jobs) // _MOST_TICKETS + 1)
        starts = range(1, len(jobs), size)
        # A process takes its next chunk of jobs by reading a ticket from a pipe that all share.
        reading, writing = os.pipe()
        tickets = stack.enter_context(open(reading, "rb", buffering=0))
        with open(writing, "wb") as stream:
            stream.writelines(number.to_bytes(2) for number in range(len(starts)))

        def take_turns(before_each: Callable[[int], object]) -> dict[int, Any]:
            outcomes: dict[int, Any] = {}
            while ticket := tickets.read(2):
                before_each(start := starts[int.from_bytes(ticket)])
                try:
                    outcomes[start] = [work(job) for job in jobs[start : start + size]]
                except Exception as error:
                    outcomes[start] = error
                    tickets.readall()
            return outcomes

        workers = _workers(take_turns, count - 1, stack)
        outcomes = take_turns(show)
        try:
            for worker in workers:
                outcomes |= pickle.load(worker)
        except (EOFError, pickle.UnpicklingError):
            raise OSError("a worker process was killed, perhaps for want of memory") from None
    for start in starts:
        if isinstance(outcomes[start], Exception):
            raise outcomes[start]
        results += outcomes[start]
    return results


@contextmanager
def in_background(work: Callable[[], Result]) -> Iterator[Callable[[], Result | None]]:
    """Starts `work` on another core, and yields a function that waits for its result, once.

    The result is None if there is no other core or the work fails. The caller then does it itself.
    """

    def result() -> Result | None:
        for stream in workers:
            with suppress(EOFError, pickle.UnpicklingError):
                return cast(Result, pickle.load(stream))
        return None

    with ExitStack() as stack:
        workers = _workers(lambda _: work(), min(1, cores() - 1), stack)
        yield result


def _workers(work: _Work, count: int, stack: ExitStack) -> list[BufferedReader]:
    """Starts this many processes, or as many as the system allows. `stack` stops them."""
    workers = []
    with suppress(OSError):
        for _ in range(count):
            workers.append(stack.enter_context(_forked(work)))
    return workers


@contextmanager
def _forked(work: _Work) -> Iterator[BufferedReader]:
    """Runs `work` in a new process, and yields the stream of its pickled result."""
    parent, (reading, writing) = os.getpid(), os.pipe()

    def stop_if_orphaned(_done: int) -> None:
        if os.getppid() != parent:
            os._exit(1)

    if not (child := os.fork()):
        try:
            os.close(reading)
            with open(writing, "wb") as stream:
                pickle.dump(work(stop_if_orphaned), stream)
        finally:
            os._exit(0)
    os.close(writing)
    try:
        with open(reading, "rb") as received:
            yield received
    finally:
        os.kill(child, _SIGKILL)
        os.waitpid(child, 0)


@contextmanager
def progress(total: int, unit: str, **style: Any) -> Iterator[Callable[[int], object]]:
    """Yields a function that is told how many units are done. With a `unit`, a terminal shows a
    bar after a moment. `style` is passed to tqdm.
    """
    if not (unit and sys.stderr.isatty()):
        yield lambda _done: None
        return
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # Its thread must not be running when workers are forked.
    with tqdm(total=total, unit=unit, leave=False, delay=0.2, **style) as bar:
        yield lambda done: bar.update(done - bar.n)
