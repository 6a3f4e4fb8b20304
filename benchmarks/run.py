"""Time the installed spade-logic, and write the tables of docs/performance.md.

Run it with the Python of an environment that has the wheel and its extras `lsp` and `data`.
"""

import argparse
import os
import platform
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from sections import SECTIONS
from timing import Bench, Repeats, Rows
from workloads import BLOCKS_HELP

HERE = Path(__file__).resolve().parent
PAGE = HERE.parent / "docs" / "performance.md"


def table(rows: Rows) -> str:
    """In Markdown, and printed as it grows."""
    lines = []
    for cells in rows:
        for each in [cells] if lines else [cells, ["---"] * len(cells)]:
            lines.append(f"| {' | '.join(map(str, each))} |\n")
            print(lines[-1], end="", flush=True)
    return "".join(lines)


def with_region(page: str, name: str, text: str) -> str:
    region = re.compile(rf"(<!-- measured: {name} -->\n).*?(<!-- end -->)", re.S)
    page, found = region.subn(lambda marks: marks[1] + text + marks[2], page)
    if found != 1:
        raise SystemExit(f"{PAGE} needs one region that starts with <!-- measured: {name} -->")
    return page


def conditions(seed: str) -> str:
    machine = f"{platform.system()} on {os.cpu_count()} {platform.machine()} cores"
    return f"Seed {seed}, {machine}, Python {platform.python_version()}."


def prepare(folder: Path, blocks: Path, seed: str) -> None:
    """Write the inputs, and keep the user's own blocks, cache and checkout out of the runs."""
    os.chdir(folder)
    os.environ.update(SPADE_DIR=str(folder / "spade"), XDG_CACHE_HOME=str(folder / "cache"))
    for name in "PYTHONPATH", "PYTHONDONTWRITEBYTECODE":
        os.environ.pop(name, None)
    workloads = [HERE / "workloads.py", ".", "--blocks", blocks, "--seed", seed]
    subprocess.run([sys.executable, *workloads], check=True)
    subprocess.run([sys.executable, HERE / "inputs.py", "."], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=SECTIONS, help="may be repeated")
    parser.add_argument("--quick", action="store_true", help="few repeats, and write nothing")
    parser.add_argument("--seed", default="0", help="for the workloads")
    parser.add_argument("--blocks", type=Path, required=True, help=BLOCKS_HELP)
    options = parser.parse_args()
    blocks = options.blocks.resolve()
    ratios, others = (Repeats(1, 0),) * 2 if options.quick else (Repeats(3, 2), Repeats(1, 0.6))
    bench = Bench(HERE / "floor.py", ratios, others)
    with tempfile.TemporaryDirectory() as folder:
        prepare(Path(folder), blocks, options.seed)
        for name in (name for name in SECTIONS if name in (options.only or SECTIONS)):
            start = time.perf_counter()
            text = table(SECTIONS[name](bench))
            text += f"\n{conditions(options.seed)}\n" if name == "check" else ""
            print(f"{name} took {time.perf_counter() - start:.0f} s\n")
            if not options.quick:
                PAGE.write_text(with_region(PAGE.read_text("utf-8"), name, text), "utf-8")
        os.chdir(HERE)


if __name__ == "__main__":
    main()
