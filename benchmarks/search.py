"""The tables on the search, over the installed block types."""

import subprocess
import time

from timing import COMMAND, Bench, Rows, Timing, shown

WITNESSES = [
    'spade_accepts() & finding("overwritten-input", B)',
    'valid() & upstream(Z, A) & block(A, "data.usgs_3dep") & block(Z, "gdal.contour")',
    'spade_accepts() & finding("format-mismatch", B)',
    "valid() & map_depth(B, 2)",
    "valid() & map_depth(B, 2) & wire(_, _, B, One) & wire(_, _, B, Other) & (One != Other)",
    'finding("nesting-depth", B)',
    'spade_accepts() & finding("cache-twins", B)',
]


def witnesses(_: Bench) -> Rows:
    yield "Goal", "Witness", "Time"
    for goal in WITNESSES:
        yield f"`{goal}`", *_searched(goal)


def theorems(_: Bench) -> Rows:
    """The built-in ones that state no bounds of their own, without the test for vacuity."""
    from spade_logic.rulebook.rule_files import open_rulebook

    yield "Theorem", "Counterexample", "Time"
    for theorem in open_rulebook().theorems:
        if not theorem.counterexample and not theorem.bounds:
            yield theorem.name, *_searched(theorem.never)


def _searched(goal: str) -> tuple[str, str]:
    start = time.perf_counter()
    done = subprocess.run([COMMAND, "find", goal], capture_output=True, text=True)
    timing = Timing(time.perf_counter() - start)
    if done.returncode not in (0, 1) and "ran out of time" not in done.stderr:
        raise SystemExit(f"{done.stderr}exit {done.returncode} from find {goal}")
    outcomes = {0: f"{done.stdout.count('- id:')} blocks", 1: "none"}
    return outcomes.get(done.returncode, "out of time"), shown(timing)
