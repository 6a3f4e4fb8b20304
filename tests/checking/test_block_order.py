"""Reads and writes: no verdict depends on the order of blocks, and no work on their pairs."""

import json
import random
from fnmatch import fnmatchcase

import pytest
from kit import DEMO, ROOT, pipeline, slow

import spade_logic
from spade_logic.auditing.generator import generate
from spade_logic.checking.project import Workspace
from spade_logic.checking.settings import Options

BLOCKS = (str(DEMO), str(ROOT / "rules" / "knowledge" / "examples.blocks.yaml"))
URIS = {
    "known.write": ["/o/a.tif", "/o/b.tif", "/o/d/a.tif"],
    "known.read": ["/o/a.tif", "/o/b.tif"],
    "known.dump": ["/o/", "/o/d"],
    "known.glob": ["/o/", "/o/*.tif", "/o/a", "/o/d"],
}


@pytest.fixture(scope="module")
def checker():
    return spade_logic.Checker(blocks=BLOCKS, ignore=["missing-arg", "unknown-arg"])


def reads_and_writes(rng):
    blocks = []
    for number, name in enumerate(rng.choices(list(URIS), k=rng.randint(3, 6))):
        earlier = [f"@b{other}" for other in range(number) if rng.random() < 0.5]
        args = {"uri": rng.choice(URIS[name]), "deep": rng.random() < 0.3, "replace": False}
        blocks.append({"id": f"@b{number}", "name": name, "inputs": earlier, "args": args})
    return [json.dumps(block) for block in blocks]


def verdict(checker, blocks):
    result = checker.check_text(pipeline(*blocks))
    readers = {each.block for each in result.findings if each.rule == "unordered-read"}
    return result.valid, {(each.rule, each.level) for each in result.findings}, readers


def assert_same_in_any_order(checker, blocks, rng):
    expected = verdict(checker, blocks)
    for other in blocks[::-1], rng.sample(blocks, len(blocks)):
        assert verdict(checker, other) == expected, pipeline(*blocks)
    return {rule for rule, _ in expected[1]}


def test_the_order_of_readers_and_writers_changes_no_verdict(checker):
    rng, seen = random.Random(0), set()
    for _ in range(40):
        seen |= assert_same_in_any_order(checker, reads_and_writes(rng), rng)
    assert seen >= {"unordered-read", "write-conflict", "dropped-reference"}


@pytest.mark.parametrize("count", [20, slow(600)])
def test_the_order_of_any_blocks_changes_no_verdict(checker, count):
    project, rng, seen = Workspace(Options(blocks=BLOCKS)).project_in("."), random.Random(0), set()
    for text in generate(project, count, seed=1):
        blocks = [line.removeprefix("  - ") for line in text.splitlines()[2:]]
        # Of blocks with one id, Spade itself goes by the first or the last.
        if len({json.loads(block)["id"] for block in blocks}) == len(blocks) > 1:
            seen |= assert_same_in_any_order(checker, blocks, rng)
    assert len(seen) >= 5


@pytest.mark.parametrize("read", ["/o/*.tif", "/o/*_N.tif", "/o/*_N_*", "/o/, deep: true"])
def test_many_reads_of_many_writes_make_few_rows(read):
    size, folder = 100, "/o/N" if "deep" in read else "/o"
    write = f'{{id: "@wN", name: known.write, args: {{uri: {folder}/t_N_N.tif}}}}'
    glob = f'{{id: "@rN", name: known.glob, args: {{uri: {read}}}}}'
    blocks = (each.replace("N", str(n)) for each in (write, glob) for n in range(size))
    loaded = spade_logic.load_text(pipeline(*blocks), blocks=BLOCKS, engine="compiled")
    assert len(loaded.query("unordered_read(Reader, _, Writer)")) == size
    model = loaded._loaded.subjects[0].model
    assert max(len(rows) for name, rows in model.items() if name not in model.parent) < 10 * size


def test_a_pattern_covers_what_a_shell_pattern_does():
    rng = random.Random(0)
    names = {"".join(rng.choices("ab*", k=rng.randint(1, 6))) for _ in range(120)}
    args = ", ".join(f'a{n}: "/o/{name}"' for n, name in enumerate(sorted(names)))
    text = pipeline(f'{{id: "@a", name: demo.file, args: {{{args}}}}}')
    rows = spade_logic.load_text(text, blocks=DEMO, engine="compiled").query("name_covers(P, N)")
    assert {(row["P"], row["N"]) for row in rows} == {
        (pattern, name)
        for pattern in names
        for name in names
        if fnmatchcase(name, pattern if "*" in pattern else f"{pattern}*")
    }


@pytest.mark.parametrize("text", ["/* " + "a / b " * 5000 + "*/ SELECT 1", "/" + "a" * 20_000])
def test_a_long_arg_that_starts_like_a_path_is_checked(checker, text):
    blocks = [
        f'{{id: "@a", name: known.read, args: {{uri: /a, label: "{text}"}}}}',
        f'{{id: "@b", name: known.dump, inputs: ["@a"], args: {{uri: "/out{text}"}}}}',
    ]
    assert checker.check_text(pipeline(*blocks)).valid
