"""The tables of docs/performance.md. Each function yields the headings, and then the rows.

They run in a folder that has the inputs under written/ and running/.
"""

import json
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
    output,
    process,
    shown,
)

SIZES = {"small": "small", "thousand": "1,000 blocks", "large": "large"}
JOIN = "block(B, _) & ~depends_on(_, B)"


def findings(path: object) -> int:
    counts = json.loads(output("check", "--statistics", "--format=json", path))["statistics"]
    return sum(each["count"] for each in counts)


def check(bench: Bench) -> Rows:
    yield "Input", "Args", "Findings", "Floor", "check", "Ratio", "Target", "Spade", "Peak memory"
    for title, name, options, target, spade in [
        ("small, first run after an install", "small.yaml", "", 1.7, 0.17),
        ("large, one mistyped reference", "large-typo.yaml", "--format full", "2.3, 70 MiB", 4.6),
        ("small", "small.yaml", "", 1.5, 0.17),
        ("batch", "batch", "", 2.3, 15),
        ("large", "large.yaml", "", 2.0, 5.4),
        ("huge", "huge.yaml", "", "2.6, 400 MiB", 49),
    ]:
        paths = {"that run": Path("running", name), "as written": Path("written", name)}
        runs = []
        for args, path in paths.items():
            code = VALID if args == "that run" and "typo" not in name else INVALID
            run = command(f"check {options} {path}", code)
            runs += [_floor(bench, path), partial(_uncached, run) if "first" in title else run]
        timings = bench.for_ratios.in_turns(*runs)
        for (args, path), floor, ours in zip(
            paths.items(), timings[::2], timings[1::2], strict=True
        ):
            ratio, count = f"{ours.seconds / floor.seconds:.2f}", f"{findings(path):,}"
            yield title, args, count, shown(floor), shown(ours), ratio, target, spade, memory(ours)


def _floor(bench: Bench, path: Path) -> Callable[[], Timing]:
    files = sorted(path.iterdir()) if path.is_dir() else [path, path.with_suffix(".lock.yaml")]
    return partial(process, [sys.executable, bench.floor, *files], VALID)


def _uncached(run: Callable[..., Timing]) -> Timing:
    with tempfile.TemporaryDirectory() as empty:
        return run(XDG_CACHE_HOME=empty)


def formats(bench: Bench) -> Rows:
    names = "spade", "full", "concise", "json", "sarif", "github"
    yield "Input", "Findings", *(f"`{name}`" for name in names)
    for title, path in {
        "small, as written": "written/small.yaml",
        "large, as written": "written/large.yaml",
    }.items():
        timings = (bench.timed(f"check --format {name} {path}", INVALID) for name in names)
        yield title, f"{findings(path):,}", *map(shown, timings)


def commands(bench: Bench) -> Rows:
    yield "Command", "small", "large", "Peak memory on large"
    lookup = """query 'upstream("@step_{last}", B) & block(B, T) & uses_network(T)' {name}.yaml"""
    for title, line, code in [
        ("`check`", "check {name}.yaml", VALID),
        ("`query`, upstream of the last block", lookup, VALID),
        (
            "`query`, downstream of the first",
            """query 'upstream(B, "@step_0")' {name}.yaml""",
            VALID,
        ),
        ("`query 'upstream(B, B)'`", "query 'upstream(B, B)' {name}.yaml", VALID),
        ("`query`, a join with negation", f"query '{JOIN}' {{name}}.yaml", VALID),
        ("`explain`, a mistyped reference", "explain {name}-typo.yaml", VALID),
        ("`facts`", "facts {name}.yaml", VALID),
        ("`graph`", "graph {name}.yaml", VALID),
        ("`diff`, a mistyped reference", "diff {name}.yaml {name}-typo.yaml", INVALID),
        ("`check --diff`, a guess", "check --diff --unsafe-fixes {name}-typo.yaml", INVALID),
        (
            "`check --fix`, a guess in every block",
            "check --fix --unsafe-fixes {copy}-keys.yaml",
            VALID,
        ),
        ("`rename`", "rename {copy}.yaml @step_1 @renamed", VALID),
        ("`lock`, with no lockfile", "lock {copy}-unlocked.yaml", VALID),
        ("`convert --to uuids`", "convert --to uuids {name}.yaml", VALID),
    ]:
        timings = []
        for size, last in ("small", 7), ("large", 9999):
            run = command(line.format(name=f"running/{size}", copy=f"copy/{size}", last=last), code)
            timings.append(bench.repeats.median(partial(_on_copies, size, run)))
        yield title, *map(shown, timings), memory(timings[-1])


def _on_copies(size: str, run: Callable[[], Timing]) -> Timing:
    """A command that rewrites its input must find the same work to do each time."""
    shutil.rmtree("copy", ignore_errors=True)
    Path("copy").mkdir()
    for path in Path("running").glob(f"{size}*.yaml"):
        shutil.copy(path, "copy")
    shutil.copy(f"copy/{size}.yaml", f"copy/{size}-unlocked.yaml")
    return run()


def folders(bench: Bench) -> Rows:
    yield "Command", "Time", "Ratio to check"
    alike = 'block(F, B, T) & uses_network(T) & block(G, _, T) & (G == "running/batch/p0.yaml")'
    checked = bench.timed("check running/batch")
    yield "`check`", shown(checked), ""
    for title, line in {
        "`query`, a join with negation": f"query '{JOIN}'",
        "`query --corpus`, a join across files": f"query --corpus '{alike}'",
        "`facts --format sqlite`": "facts --format sqlite -o facts.db",
    }.items():
        timing = bench.timed(f"{line} running/batch")
        yield title, shown(timing), f"{timing.seconds / checked.seconds:.1f}"


def growth(bench: Bench) -> Rows:
    yield "Shape", "Size", "At a tenth", "At that size", "Ratio"
    for title, (shape, size) in shapes.SHAPES.items():
        timings = []
        for each in size // 10, size:
            path = shapes.write(shape, each, Path(f"{shape.__name__}{each}"))
            code = VALID if shape in shapes.VALID else INVALID
            timings.append(bench.timed(f"check --no-write --format json {path}", code))
        tenth, whole = timings
        yield title, f"{size:,}", shown(tenth), shown(whole), f"{whole.seconds / tenth.seconds:.1f}"


def auditing(bench: Bench) -> Rows:
    yield "Command", "Time", "Peak memory"
    shutil.copytree(shapes.COLLECTION.with_name("policies"), "policies")
    output("rules", "--copy", "draft")
    Path("draft/safety/null-arg.dl").unlink()
    for line, code in [
        ("blocks", VALID),
        ("blocks gdal.warp", VALID),
        ("rules", VALID),
        ("rules cycle", VALID),
        ("rules --export clingo", VALID),
        ("audit", VALID),
        ("audit --mutate", VALID),
        ("audit --rules policies --mutate", VALID),
        ("audit --rules policies --generate 100", VALID),
        ("audit --against draft", INVALID),
    ]:
        timing = bench.timed(line, code)
        yield f"`{line}`", shown(timing), memory(timing)


def engines(bench: Bench) -> Rows:
    yield "Input", "compiled", "pyDatalog", "clingo"
    Path("rules.lp").write_text(output("rules", "--export", "clingo"))
    solve = "import clingo; c = clingo.Control(); c.load('rules.lp'); c.load('facts.lp'); "
    solve += "c.ground([('base', [])]); assert c.solve().satisfiable"
    for size in "small", "thousand":
        path = f"running/{size}.yaml"
        Path("facts.lp").write_text(output("facts", "--format", "clingo", path))
        ours = [bench.timed(f"check --engine {name} {path}") for name in ("compiled", "pydatalog")]
        clingo = bench.repeats.median(partial(process, [sys.executable, "-c", solve], VALID))
        yield SIZES[size], *map(shown, [*ours, clingo])


def editor(bench: Bench) -> Rows:
    yield "Input", "Mistakes", "Findings", "Edit to diagnostics", "First code action"
    for size, title in SIZES.items():
        for mistakes, name in {
            "none": f"running/{size}",
            "one reference": f"running/{size}-typo",
            "args as written": f"written/{size}",
            "also numbers quoted and references mistyped": f"written/{size}-mistakes",
        }.items():
            with editing(Path(f"{name}.yaml")) as client:
                edit, has_typo = bench.repeats.median(client.edit), "-" in name
                action = shown(bench.repeats.median(client.first_code_action)) if has_typo else ""
                yield title, mistakes, f"{len(client.diagnostics):,}", shown(edit), action


def python(bench: Bench) -> Rows:
    import spade_logic

    yield "Call", *SIZES.values()
    running, written = ([f"{top}/{size}.yaml" for size in SIZES] for top in ("running", "written"))
    checker = spade_logic.Checker()
    for title, function, arguments in [
        ("`check(path)`", spade_logic.check, running),
        ("`Checker.check(path)`", checker.check, running),
        ("`Checker.check(path)`, args as written", checker.check, written),
        ("`load(path)`", spade_logic.load, running),
        (
            "`query`, again on what is loaded",
            lambda p: p.query(JOIN),
            map(spade_logic.load, running),
        ),
    ]:
        timings = (bench.repeats.median(partial(call, function, each)) for each in arguments)
        yield title, *map(shown, timings)


# Memory is measured first, while this process is still small.
_SHOWING_MEMORY = check, commands, auditing
_OTHERS = formats, folders, growth, engines, witnesses, theorems, editor, python
SECTIONS = {each.__name__: each for each in (*_SHOWING_MEMORY, *_OTHERS)}
