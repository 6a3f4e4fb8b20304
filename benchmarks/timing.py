"""Timing whole processes."""

import os
import statistics
import subprocess
import time
from collections.abc import Sequence
from typing import NamedTuple


class Timing(NamedTuple):
    seconds: float
    mebibytes: float


def once(command: Sequence[object], exits: Sequence[int] = (0,)) -> Timing:
    start = time.perf_counter()
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    process = subprocess.Popen([str(word) for word in command], **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in exits:
        raise SystemExit(f"exit {process.returncode} from {' '.join(map(str, command[:8]))}")
    return Timing(seconds, usage.ru_maxrss / 1024)


def timed(command: Sequence[object], exits: Sequence[int] = (0,)) -> Timing:
    """The median of 3 to 21 runs, after one that warms caches. A slow command runs only once."""
    first = once(command, exits)
    if first.seconds > 8:
        return first
    runs = [once(command, exits) for _ in range(max(3, min(21, int(1.5 / first.seconds))))]
    return Timing(*(statistics.median(column) for column in zip(*runs, strict=True)))


def table(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def shown(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{seconds * 1000:.{int(seconds < 0.01)}f} ms"
