"""The tables of docs/performance.md. Each function yields the headings, and then the rows.

They run in a folder that has the inputs from workloads.py and inputs.py.
"""

import shutil
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import shapes
from editing import editing
from search import theorems, witnesses
from timing import (
    INVALID,
    VALID,
    Bench,
    Rows,
    Timing,
    call,
    command,
    memory,
    process,
    shown,
)

SIZES = {"small": "small", "thousand": "1,000 blocks", "large": "large"}
JOIN = "block(B, _) & ~depends_on(_, B)"


def check(bench: Bench) -> Rows:
    yield "Input", "Floor", "check", "Ratio", "Target", "Spade", "Peak memory"
    for title, options, name, target, spade in [
        ("small", "", "small.yaml", 2.0, 0.17),
        ("small, first run", "", "small.yaml", 2.0, 0.17),
        ("batch", "", "batch", 2.8, 15),
        ("batch, a typo in each", "", "batch-typos", "", ""),
        ("large", "", "large.yaml", 2.5, 5.4),
        ("large, one typo", "--format full", "large-typo.yaml", 2.7, 4.6),
        ("huge", "", "huge.yaml", 3.0, 52),
    ]:
        run = command(f"check {options} {name}", INVALID if "typo" in name else VALID)
        run = partial(_uncached, run) if "first" in title else run
        floor, ours = bench.for_ratios.in_turns(_floor(bench, Path(name)), run)
        ratio = f"{ours.seconds / floor.seconds:.2f}"
        yield title, shown(floor), shown(ours), ratio, target, spade, memory(ours)


def _floor(bench: Bench, path: Path) -> Callable[[], Timing]:
    files = sorted(path.iterdir()) if path.is_dir() else [path, path.with_suffix(".lock.yaml")]
    return partial(process, [sys.executable, bench.floor, *files], VALID)


def _uncached(run: Callable[..., Timing]) -> Timing:
    with tempfile.TemporaryDirectory() as empty:
        return run(XDG_CACHE_HOME=empty)


def commands(bench: Bench) -> Rows:
    yield "Command", "small", "large"
    for title, line, code in [
        ("`check --format sarif`, a typo", "check --format sarif {name}-typo.yaml", INVALID),
        ("`check --fix`, every block", "check --fix --unsafe-fixes {copy}-keys.yaml", VALID),
        ("`check --inspect`", "check --inspect {name}-local.yaml", VALID),
        ("`add`", "add {copy}.yaml gdal.tpi --from @step_0", VALID),
        ("`query`, a closure", """query 'upstream(B, "@step_0")' {name}.yaml""", VALID),
        ("`query`, a join", f"query '{JOIN}' {{name}}.yaml", VALID),
        ("`explain`, a typo", "explain {name}-typo.yaml", VALID),
        ("`facts`", "facts {name}.yaml", VALID),
        ("`graph`", "graph {name}.yaml", VALID),
        ("`diff`, a typo", "diff {name}.yaml {name}-typo.yaml", INVALID),
        ("`rename`", "rename {copy}.yaml @step_1 @renamed", VALID),
        ("`lock`", "lock {copy}-unlocked.yaml", VALID),
        ("`convert`", "convert --to uuids {name}.yaml", VALID),
    ]:
        timings = []
        for size in "small", "large":
            run = command(line.format(name=size, copy=f"copy/{size}"), code)
            timings.append(bench.repeats.median(partial(_on_copies, size, run)))
        yield title, *map(shown, timings)


def _on_copies(size: str, run: Callable[[], Timing]) -> Timing:
    """A command that rewrites its input must find the same work to do each time."""
    shutil.rmtree("copy", ignore_errors=True)
    Path("copy").mkdir()
    for path in Path().glob(f"{size}*.yaml"):
        shutil.copy(path, "copy")
    shutil.copy(f"copy/{size}.yaml", f"copy/{size}-unlocked.yaml")
    return run()


def growth(bench: Bench) -> Rows:
    yield "Shape", "Size", "Time", "Growth"
    for title, (shape, size) in shapes.SHAPES.items():
        timings = []
        for each in size // 10, size:
            path = shapes.write(shape, each, Path(f"{shape.__name__}{each}"))
            code = VALID if shape in shapes.VALID else INVALID
            timings.append(bench.timed(f"check --no-write --format json {path}", code))
        tenth, whole = timings
        yield title, f"{size:,}", shown(whole), f"{whole.seconds / tenth.seconds:.1f}"


def others(bench: Bench) -> Rows:
    yield "Command", "Time"
    shutil.copytree(shapes.COLLECTION.with_name("policies"), "policies")
    alike = 'block(F, B, T) & uses_network(T) & block(G, _, T) & (G == "batch/p0.yaml")'
    for title, line in {
        "`query` on batch": f"query '{JOIN}' batch",
        "`query --corpus` on batch": f"query --corpus '{alike}' batch",
        "`facts --format sqlite` on batch": "facts --format sqlite -o facts.db batch",
        "`check --engine pydatalog` on small": "check --engine pydatalog small.yaml",
        "`audit`": "audit",
        "`audit --mutate` of examples/policies": "audit --rules policies --mutate",
    }.items():
        yield title, shown(bench.timed(line))
    first_run = partial(_uncached, command("check --rules policies small.yaml", INVALID))
    yield "`check --rules`, first run", shown(bench.repeats.median(first_run))


def editor(bench: Bench) -> Rows:
    yield "Input", "Findings", "Edit to diagnostics", "First code action"
    for size, title in SIZES.items():
        for mistakes in "typo", "mistakes":
            with editing(Path(f"{size}-{mistakes}.yaml")) as client:
                timings = map(bench.repeats.median, (client.edit, client.first_code_action))
                yield title, f"{len(client.diagnostics):,}", *map(shown, timings)


def python(bench: Bench) -> Rows:
    import spade_logic

    yield "Call", *SIZES.values()
    paths = [f"{size}.yaml" for size in SIZES]
    checker = spade_logic.Checker()
    for title, function, arguments in [
        ("`check(path)`", spade_logic.check, paths),
        ("`Checker.check(path)`", checker.check, paths),
        ("`load(path)`", spade_logic.load, paths),
        (
            "`query`, once loaded",
            lambda p: p.query(JOIN),
            map(spade_logic.load, paths),
        ),
    ]:
        timings = (bench.repeats.median(partial(call, function, each)) for each in arguments)
        yield title, *map(shown, timings)


# Memory is measured first, while this process is still small.
SECTIONS = {
    each.__name__: each
    for each in (check, growth, commands, witnesses, theorems, editor, python, others)
}
