"""`find`: a search with limits on time and memory.

It runs in a process of its own, because nothing else can stop clingo while it grounds.
"""

import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from threading import Thread

from spade_logic.checking.project import Project
from spade_logic.querying.goals import ANSWER, Question
from spade_logic.querying.notes import constants
from spade_logic.searching.bounds import Bounds, Effort
from spade_logic.searching.deciding.programs import Goal
from spade_logic.searching.search import Search
from spade_logic.support.errors import UndecidedError, UsageError
from spade_logic.support.nearest import did_you_mean
from spade_logic.support.text import counted, quote
from spade_logic.support.workers import progress

_TICK = 0.2
_MOST_GIBIBYTES = 4


def find(project: Project, question: Question, effort: Effort) -> str | None:
    """A small pipeline in which the goal holds, or None if there is none within the bounds."""
    check_names(project, question)
    return search_within(project, goal_of(question), effort)


def none_within(project: Project, bounds: Bounds) -> str:
    return f"none: no pipeline of {bounds.in_words(project)}, meets the goal"


def goal_of(question: Question) -> Goal:
    question.require_goal()
    head = next(each.head for each in question.clauses if each.head.relation == ANSWER)
    return Goal(head, question.clauses, question.relations)


def check_names(project: Project, question: Question) -> None:
    """Refuses a misspelt rule or type. Nothing would meet the goal, which would read as a proof."""
    rules, types = project.book.rules, project.catalog.everything
    for sort, name in constants(question):
        if sort == "rule" and name not in rules:
            raise UndecidedError(f"no rule is called {name}{did_you_mean(name, rules)}")
        if sort == "type" and name not in types:
            raise UndecidedError(f"{quote(name)} is no known block type{did_you_mean(name, types)}")


def search_within(
    project: Project, goal: Goal, effort: Effort, any_type: bool = False
) -> str | None:
    """`Search.run`, which also raises UndecidedError at a limit."""
    bounds, seconds, label = effort
    bounds.check()
    if not seconds > 0:
        raise UsageError("a timeout is a number of seconds above 0")
    deadline, size = time.monotonic() + seconds, 0

    def work(report: Callable[[int], None]) -> str | None:
        return Search(project, goal, bounds, any_type).run(report)

    layout = "{unit}: trying {n} of up to {total} blocks [{elapsed}]"
    bar = progress(bounds.blocks, label, bar_format=layout, miniters=0)
    with _running(work) as messages, bar as show:
        while (left := deadline - time.monotonic()) > 0:
            if messages.poll(min(left, _TICK)):
                try:
                    message: int | str | Exception | None = messages.recv()
                except EOFError:
                    message = UndecidedError("the search was killed, perhaps for want of memory")
                if isinstance(message, Exception):
                    raise message
                if not isinstance(message, int):
                    return message
                size = message
            show(size)
    reason = f"the search ran out of time after {seconds:g} s, among pipelines of"
    advice = "allow more time, or narrow the bounds"
    raise UndecidedError(f"{reason} {counted(size, 'block')}; {advice}")


@contextmanager
def _running(work: Callable[[Callable[[int], None]], str | None]) -> Iterator[Connection]:
    """Starts `work`. The connection brings each size that it reports, then its result or error."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    parent = os.getpid()

    def run(forked: bool) -> None:
        if forked:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            Thread(target=_watch, args=[parent, sender], daemon=True).start()
        try:
            sender.send(work(sender.send))
        except Exception as error:
            sender.send(error)

    if not hasattr(os, "fork"):  # A thread cannot be stopped, but it ends with the program.
        Thread(target=run, args=[False], daemon=True).start()
        yield receiver
        return
    sys.stdout.flush()
    child = multiprocessing.get_context("fork").Process(target=run, args=[True])
    child.start()
    try:
        sender.close()
        yield receiver
    finally:
        child.kill()
        child.join()
        receiver.close()


def _watch(parent: int, sender: Connection) -> None:
    """Ends a forked search if its parent is gone, and reports it if it takes too much memory."""
    import resource

    def gibibytes() -> float:
        unit = 2**30 if sys.platform == "darwin" else 2**20
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit

    at_first = gibibytes()
    while gibibytes() - at_first < _MOST_GIBIBYTES:
        time.sleep(_TICK)
        if os.getppid() != parent:
            os._exit(1)
    reason = f"the search is past the limit of {_MOST_GIBIBYTES} GiB of memory; narrow the bounds"
    sender.send(UndecidedError(reason))
