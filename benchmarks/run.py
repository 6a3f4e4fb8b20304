"""Time the installed spade-logic, and print the tables of docs/performance.md.

Run it with the Python of an environment that has the wheel and its `test` extra.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import shapes
from editing import edit_latency
from timing import once, row, shown, table, timed

COMMAND = Path(sys.executable).with_name("spade-logic")
ACROSS = (
    'arg(F, W, "uri", U) & block(F, W, "data.write")'
    ' & arg(G, R, "uri", U) & block(G, R, "data.read")'
)
JOIN = "block(B, _) & ~depends_on(_, B)"


class Benchmarks:
    def __init__(self, bench: Path) -> None:
        self.bench = bench

    def floor(self, name):
        files = sorted(Path("batch").iterdir()) if name == "batch" else Path().glob(f"{name}.*yaml")
        return timed([sys.executable, self.bench / "floor.py", *files]).seconds

    def check(self):
        table("check", "Input", "Floor", "check", "Ratio", "Target", "Spade", "Peak memory")
        goals = {"small": (2.0, 0.16), "batch": (6, 24.5), "large": (2.7, 5.5), "huge": (3.5, 49)}
        for name, (target, spade) in goals.items():
            floor, ours = self.floor(name), timed([COMMAND, "check", path_of(name)])
            ratio, memory = f"{ours.seconds / floor:.2f}", f"{ours.mebibytes:.0f} MiB"
            row(name, shown(floor), shown(ours.seconds), ratio, target, spade, memory)

    def shapes(self):
        table("Growth", "Shape", "Size", "At a tenth", "At that size", "Ratio (target 13)")
        for title, (shape, size) in shapes.SHAPES.items():
            paths = [
                shapes.write(shape, n, Path(f"{shape.__name__}{n}")) for n in (size // 10, size)
            ]
            small, big = (
                timed([COMMAND, "check", "--format=json", p], (0, 1)).seconds for p in paths
            )
            row(title, f"{size:,}", shown(small), shown(big), f"{big / small:.1f}")

    def commands(self):
        table("Other commands", "Command", "Input", "Time", "Ratio to check", "Target")
        checks = {
            n: timed([COMMAND, "check", path_of(n)]).seconds for n in ("small", "large", "batch")
        }
        lookup = 'upstream("@step_{}", B) & block(B, T) & uses_network(T)'.format
        for title, name, arguments, target in [
            ("query, upstream of a block", "small", ["query", lookup(5)], 3),
            ("query, all block types", "small", ["query", "declares_input(T, N, P)"], 3),
            ("query, upstream of a block", "large", ["query", lookup(9999)], 5),
            ("query, downstream of a block", "large", ["query", 'upstream(B, "@step_1")'], 5),
            *(("query, join with negation", name, ["query", JOIN], 3) for name in checks),
            ("query --corpus, join across files", "batch", ["query", "--corpus", ACROSS], 2),
            *(
                (" ".join(arguments), name, arguments, "")
                for arguments in (["explain"], ["facts"], ["graph"], ["check", "--fix"])
                for name in ("small", "large")
            ),
            ("facts, to SQLite", "batch", ["facts", "--format=sqlite", "-o", "facts.db"], ""),
        ]:
            seconds = timed([COMMAND, *arguments, path_of(name)]).seconds
            row(title, name, shown(seconds), f"{seconds / checks[name]:.1f}", target)
        chain = shapes.write(shapes.chain, 10_000, Path("proofs"))
        explain = timed([COMMAND, "explain", chain, 'upstream("@b9999", "@b0")'])
        row("explain, end to end", "a chain of 10,000", shown(explain.seconds), "", "")
        chain.write_text(chain.read_text().replace("units: x", "units: 1"))
        row(
            "check --fix, 9,999 fixes",
            "a chain of 10,000",
            shown(once([COMMAND, "check", "--fix", chain]).seconds),
            "",
            "",
        )

    def audits(self):
        table("Auditing", "Command", "Time")
        subprocess.run([COMMAND, "rules", "--copy", "copy"], check=True, capture_output=True)
        Path("copy/safety/null-arg.dl").unlink()
        for arguments in (
            "rules",
            "rules cycle",
            "rules --export clingo",
            "audit",
            "audit --generate 100",
            "audit --mutate",
            "audit --against copy --generate 100",
            "audit thousand.yaml",
        ):
            row(f"`{arguments}`", shown(once([COMMAND, *arguments.split()], (0, 1)).seconds))

    def interfaces(self):
        import spade_logic

        table("Python and the language server", "Call", "small", "1,000 blocks", "large")
        paths = [Path(f"{name}.yaml").resolve() for name in ("small", "thousand", "large")]
        checker, loaded = spade_logic.Checker(), {path: spade_logic.load(path) for path in paths}
        for title, call in {
            "`check(path)`": spade_logic.check,
            "`Checker.check(path)`": checker.check,
            "`query`, once loaded": lambda path: loaded[path].query(JOIN),
        }.items():
            row(
                title, *(shown(sorted(_seconds(call, path) for _ in range(5))[2]) for path in paths)
            )
        floor = self.floor("small")
        for broken, title in (False, "valid"), (True, "one mistake"):
            server = [str(COMMAND), "lsp"]
            small, *rest = (edit_latency(server, path, dict(os.environ), broken) for path in paths)
            ratio = f"{shown(small)} ({small / floor:.2f} of the floor)"
            row(f"edit to diagnostics, {title}", ratio, *map(shown, rest))

    def engines(self):
        table("The same rules on three engines", "Input", "compiled", "pyDatalog", "clingo")
        _save([COMMAND, "rules", "--export", "clingo"], "rules.lp")
        solve = "import clingo; c = clingo.Control(); c.load('rules.lp'); c.load('facts.lp'); "
        solve += "c.ground([('base', [])]); assert c.solve().satisfiable"
        for name, title in ("small", "small"), ("thousand", "1,000 blocks"), ("large", "large"):
            _save([COMMAND, "facts", "--format", "clingo", path_of(name)], "facts.lp")
            checks = [
                [COMMAND, "check", f"--engine={e}", path_of(name)]
                for e in ("compiled", "pydatalog")
            ]
            row(
                title,
                *(shown(timed(each).seconds) for each in [*checks, [sys.executable, "-c", solve]]),
            )


def path_of(name):
    return name if name == "batch" else f"{name}.yaml"


def _seconds(call, argument):
    start = time.perf_counter()
    call(argument)
    return time.perf_counter() - start


def _save(command, path):
    Path(path).write_bytes(subprocess.run(command, check=True, capture_output=True).stdout)


def _write_thousand():
    """The first 1,000 blocks of large.yaml, or the few fewer that leave no map open."""
    head, *blocks = Path("large.yaml").read_text().split("  - id: ")
    size = 1000
    while any("map_files" in block for block in blocks[size - 2 : size]):
        size -= 1
    Path("thousand.yaml").write_text("  - id: ".join([head, *blocks[:size]]))
    lines = Path("large.lock.yaml").read_text().splitlines(keepends=True)
    Path("thousand.lock.yaml").write_text("".join(lines[: size + 1]))


def main():
    sections = ["check", "shapes", "commands", "audits", "interfaces", "engines"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=sections)
    parser.add_argument("--seed", default="0", help="for the workloads")
    default = Path(__file__).resolve().parents[2] / "shared" / "bench"
    parser.add_argument("--bench", type=Path, default=default, help="has floor.py and workloads.py")
    options = parser.parse_args()
    bench = options.bench.resolve()
    folder = tempfile.mkdtemp()
    try:
        subprocess.run([sys.executable, bench / "workloads.py", folder, options.seed], check=True)
        os.chdir(folder)
        os.environ["SPADE_DIR"] = os.path.join(folder, "spade")
        _write_thousand()
        for section in options.only or sections:
            getattr(Benchmarks(bench), section)()
    finally:
        shutil.rmtree(folder)


if __name__ == "__main__":
    main()
