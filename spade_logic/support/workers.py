"""Spreading independent jobs over the cores, with results in order."""

import os
import pickle
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import takewhile
from typing import Any, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")
_work: list[Any] = []
_SIGKILL = 9
_PIPE_BYTES = 4096


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def spread(work: Callable[[Job], Result], jobs: Sequence[Job], worth: int) -> Iterator[Result]:
    """`work` for each job, with one process for every `worth` jobs and at most one a core.

    Workers are forked, so they inherit `work`, the jobs and all that is loaded; only results are
    pickled. The first job runs here, which loads what the others share.
    """
    count = min(cores(), len(jobs) // worth)
    if count < 2 or not hasattr(os, "fork"):
        yield from map(work, jobs)
        return
    import multiprocessing
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    yield work(jobs[0])
    sys.stdout.flush()
    _work[:] = work, jobs
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("fork"), become_worker)
    try:
        yield from pool.map(_do, range(1, len(jobs)), chunksize=max(1, min(32, worth // 2)))
    except BrokenExecutor:
        raise OSError("a worker process was killed, perhaps for want of memory") from None
    finally:
        for worker in multiprocessing.active_children():
            worker.terminate()
        pool.shutdown(cancel_futures=True)


def from_both_ends(work: Callable[[Job], Result], jobs: Sequence[Job]) -> dict[Job, Result]:
    """Works through the jobs from the front, while a forked process does so from the back.

    If that process fails, its jobs are missing from the results. A pool would take a tenth of a
    large check's time to import and start.
    """
    if cores() < 2 or not hasattr(os, "fork") or len(jobs) > _PIPE_BYTES:
        return {}
    # Each job costs one byte from this pipe, so the two processes stop where they meet.
    tickets, filling = os.pipe()
    with open(tickets, "rb", buffering=0) as ticket:
        with open(filling, "wb") as stream:
            stream.write(bytes(len(jobs)))

        def share(ordered: Iterable[Job]) -> dict[Job, Result]:
            return {job: work(job) for job in takewhile(lambda _: ticket.read(1), ordered)}

        reading, writing = os.pipe()
        if not (child := os.fork()):
            try:
                os.close(reading)
                with open(writing, "wb") as stream:
                    pickle.dump(share(reversed(jobs)), stream)
            finally:
                os._exit(0)
        os.close(writing)
        try:
            with open(reading, "rb") as received:
                results = share(jobs)
                with suppress(EOFError, pickle.UnpicklingError):
                    results |= pickle.load(received)
        finally:
            os.kill(child, _SIGKILL)
            os.waitpid(child, 0)
    return results


def become_worker() -> None:
    import multiprocessing
    import signal
    import threading

    def follow_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow_parent, daemon=True).start()


def _do(index: int) -> Any:
    work, jobs = _work
    return work(jobs[index])


def with_progress(results: Iterable[Result], total: int, unit: str) -> Iterable[Result]:
    """Shows a bar on a terminal, once the wait is long enough to notice."""
    if not sys.stderr.isatty():
        return results
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # Its thread must not be running when workers are forked.
    return tqdm(results, total=total, unit=unit, leave=False, delay=0.2)
