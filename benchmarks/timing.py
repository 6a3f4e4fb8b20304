"""Timing processes and calls."""

import os
import resource
import shlex
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

COMMAND = Path(sys.executable).with_name("spade-logic")
VALID, INVALID = 0, 1
Rows = Iterator[Sequence[object]]
"""A table: its headings, and then its rows."""
_SLOW_SECONDS = 0.5
_MOST_RUNS = 21


class Timing(NamedTuple):
    seconds: float
    mebibytes: float = 0


class Repeats(NamedTuple):
    """At least this many runs, and more until they have taken this long."""

    runs: int
    seconds: float

    def median(self, run: Callable[[], Timing]) -> Timing:
        return self.in_turns(run)[0]

    def in_turns(self, *runs: Callable[[], Timing]) -> list[Timing]:
        """The median of each. Taking turns lets a change in the machine's load hit all alike."""
        rounds = [[run() for run in runs]]
        if _seconds(rounds) < _SLOW_SECONDS:
            rounds.clear()  # It only warmed the caches.
        while len(rounds) < self.runs or (
            _seconds(rounds) < self.seconds and len(rounds) < _MOST_RUNS
        ):
            rounds.append([run() for run in runs])
        return [_median(timings) for timings in zip(*rounds, strict=True)]


def _seconds(rounds: list[list[Timing]]) -> float:
    return sum(timing.seconds for timings in rounds for timing in timings)


def _median(timings: Sequence[Timing]) -> Timing:
    return Timing(*map(statistics.median, zip(*timings, strict=True)))


class Bench(NamedTuple):
    floor: Path
    for_ratios: Repeats
    repeats: Repeats

    def timed(self, line: str, code: int = VALID) -> Timing:
        return self.repeats.median(command(line, code))


def command(line: str, code: int = VALID) -> Callable[..., Timing]:
    return partial(process, [COMMAND, *shlex.split(line)], code)


def process(command: Sequence[object], code: int, stdin: str = os.devnull, **env: str) -> Timing:
    """One run, which must end with this exit code and without a traceback."""
    words = [str(word) for word in command]
    with open(stdin) as given, open("stderr.txt", "w+b") as errors:
        start = time.perf_counter()
        child = subprocess.Popen(
            words, stdin=given, stdout=subprocess.DEVNULL, stderr=errors, env={**os.environ, **env}
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        errors.seek(max(0, errors.tell() - 4000))
        last = errors.read().decode(errors="replace")
    if child.returncode != code or "Traceback (most" in last:
        raise SystemExit(f"{last}exit {child.returncode}, not {code}, from {' '.join(words[:8])}")
    return Timing(seconds, usage.ru_maxrss / 1024)


def call(function: Callable[..., object], *arguments: object) -> Timing:
    start = time.perf_counter()
    function(*arguments)
    return Timing(time.perf_counter() - start)


def output(*arguments: object) -> str:
    """What spade-logic prints on stdout."""
    command = [COMMAND, *map(str, arguments)]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    return done.stdout


def shown(timing: Timing) -> str:
    seconds = timing.seconds
    return f"{seconds:.1f} s" if seconds >= 1 else f"{seconds * 1000:.{int(seconds < 0.01)}f} ms"


def memory(timing: Timing) -> str:
    """Linux counts this process's own peak in its child's, so a smaller one cannot be seen."""
    own = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return f"{'at most ' * (timing.mebibytes <= own)}{timing.mebibytes:.0f} MiB"
