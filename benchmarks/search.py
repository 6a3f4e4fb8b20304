"""Time the search on the installed block types, and print the tables of docs/performance.md.

usage: python benchmarks/search.py [--large] [OPTION of find ...]

With --large, the theorems are also tried on 8 blocks of 3 references, for two minutes each.
"""

import resource
import subprocess
import sys

from timing import row, shown, table

from spade_logic.rulebook.rule_files import open_rulebook

WITNESSES = [
    'spade_accepts() & finding("overwritten-input", B)',
    'valid() & upstream(Z, A) & block(A, "data.usgs_3dep") & block(Z, "gdal.contour")',
    'spade_accepts() & finding("format-mismatch", B)',
    "valid() & map_depth(B, 2)",
    "valid() & map_depth(B, 2) & wire(_, _, B, One) & wire(_, _, B, Other) & (One != Other)",
    'finding("nesting-depth", B)',
    'spade_accepts() & finding("cache-twins", B)',
]
LARGE = ["--max-blocks=8", "--max-references=3"]


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def searched(goal: str, options: list[str]) -> tuple[str, str]:
    """The outcome, and the processor time of the whole command."""
    command = [sys.executable, "-m", "spade_logic", "find", goal, *options]
    before = processor_seconds()
    done = subprocess.run(command, capture_output=True, text=True)
    outcome = {0: f"{done.stdout.count('- id:')} blocks", 1: "none"}.get(done.returncode)
    return outcome or "undecided", shown(processor_seconds() - before)


def main(arguments: list[str]) -> None:
    options = [each for each in arguments if each != "--large"]
    sizes = {"6 blocks of 2": options}
    if "--large" in arguments:
        sizes["8 blocks of 3"] = [*options, *LARGE]
    searched("valid()", options)  # Warms the caches.
    table("Witnesses", "Goal", "Witness", "Time")
    for goal in WITNESSES:
        row(f"`{goal}`", *searched(goal, options))
    table("Theorems", "Theorem", *sizes)
    for theorem in open_rulebook().theorems:
        if not theorem.counterexample:
            results = (searched(theorem.never, each) for each in sizes.values())
            row(theorem.name, *(time if what == "none" else what for what, time in results))


if __name__ == "__main__":
    main(sys.argv[1:])
