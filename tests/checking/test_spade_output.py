"""Spade's messages, order, doubled lines and early stops, on both engines."""

from pathlib import Path

import pytest
from kit import ENGINES, FILE, UUID_A, UUID_B, UUID_C, lock, pipeline, slow, write

pytestmark = pytest.mark.usefixtures("demo")


def user(type_name, *inputs, code="@b"):
    return f'{{id: "{code}", name: demo.{type_name}, inputs: [{", ".join(inputs)}]}}'


def explicit(rest):
    return f'{{block: "@a", {rest}}}'


CASES = [
    ([FILE, FILE], ["duplicate block invocation id: {A}"]),
    (
        [user("tuned", '"@c"', '"@a"')],
        [
            "block {B} references unknown invocation id {C}",
            "block {B} references unknown invocation id {A}",
            "block {B} references unknown dependency {C}",
        ],
    ),
    (
        [user("bad_map", code="@c"), user("fetch", '"@b"'), user("bad_reduce", code="@a")],
        [
            "cycle detected in dependency graph",
            'block {A} (demo.bad_reduce): input "src" (type "file") has no matching source',
            'block {B} missing required arg "uri"',
            "map block {C} (demo.bad_map) must have an expansion output",
            "reduce block {A} (demo.bad_reduce) must have a collection input",
            "cycle detected in dependency graph",
        ],
    ),
    (
        [FILE, user("join", '"@a"', explicit("output: x"))],
        ['block {B} (demo.join): block {A} has no output named "x"'],
    ),
    (
        [FILE, user("step", explicit("output: out, as: x"))],
        ['block {B} (demo.step): explicit reference targets unknown input "x"'],
    ),
    (
        [FILE, user("walk", explicit("output: out, as: tree"))],
        [
            'block {B} (demo.walk): explicit reference to "tree": type "directory" not compatible '
            'with output type "file"'
        ],
    ),
    (
        [FILE, user("walk", explicit("output: out"))],
        [
            'block {B} (demo.walk): no unmatched input of type "file" '
            "for explicit reference to {A}.out"
        ],
    ),
    (
        [FILE, user("triple", '"@a"')],
        [
            'block {B} (demo.triple): ambiguous type match: output {A}.out (type "file") matches '
            "multiple inputs: [c a b]"
        ],
    ),
    (
        [
            user("range", code="@a"),
            user("range", code="@c"),
            user("join", explicit("output: each"), '"@c"'),
        ],
        [
            "block {B} (demo.join) receives inputs from incompatible map contexts (via {C} "
            "(demo.range) and {A} (demo.range)); a block cannot combine outputs of two maps that "
            "are not closed by reduces — route one side through its reduce first"
        ],
    ),
    (
        [
            user("range", code="@m0"),
            *(user("split", f'"@m{n}"', code=f"@m{n + 1}") for n in range(4)),
            user("step", '"@m4"'),
        ],
        ["block {B} (demo.step) is nested 5 map contexts deep; the maximum supported depth is 4"],
    ),
    (
        [user("range", code="@a"), FILE],
        [
            "duplicate block invocation id: {A}",
            "map block {A} (demo.range) has no reduce block closing its context",
        ],
    ),
]


@pytest.mark.parametrize("engine", ["compiled", slow("pydatalog")])
@pytest.mark.parametrize(("blocks", "lines"), CASES)
def test_batch(run, blocks, lines, engine):
    write("p.yaml", "stray: 1\n" + pipeline(*blocks))
    write("p.lock.yaml", lock(a=UUID_A, b=UUID_B, c=UUID_C))
    listed = "".join(f"  - {line}\n" for line in lines).format(A=UUID_A, B=UUID_B, C=UUID_C)
    expected = f"Pipeline validation failed with {len(lines)} error(s):\n{listed}"
    assert run("check", "p.yaml", "--no-write", "--engine", engine) == (1, "", expected)


def test_first_unknown_type_ends_the_run_after_the_lockfile_is_written(run):
    write("p.yaml", pipeline(user("one"), user("two")))
    error = 'Error: block type "demo.one" not found in registry: record not found\n'
    assert run("check", "p.yaml") == (1, "Wrote p.lock.yaml\n", error)


def test_name_is_quoted_as_go_does(run):
    write("p.yaml", 'name: "é \\" \\\\ \\t \\e \\_ \\U000e0001"\nblocks: []\n')
    assert (
        run("check", "p.yaml").out
        == 'Pipeline "é \\" \\\\ \\t \\x1b \\u00a0 \\U000e0001" is valid.\n'
    )


@pytest.mark.parametrize("engine", ENGINES)
def test_collection(run, engine):
    write("go.mod", "")
    write(
        "blocks/b.yaml", "{id: b, kind: map, inputs: {on: {type: json}}, outputs: {o: {type: x}}}"
    )
    write("blocks/a.yaml", "inputs: 1")
    code, _, err = run("check", "--select", "spade", "--engine", engine)
    heading, broken, *lines = err.splitlines()
    assert (code, heading) == (1, "Collection validation failed with 7 error(s):")
    assert broken.startswith(
        "  - loading blocks/a.yaml: line 1, column 9: inputs must be a mapping"
    )
    assert lines == [
        "  - block b: missing required field 'version'",
        '  - block b: input "on" has invalid type "json"',
        '  - block b: output "o" has invalid type "x"',
        '  - block b: id "b" should follow <collection>.<block> convention',
        "  - block b: entrypoint file b.go does not exist",
        "  - block b: map block must have an expansion output",
    ]


def test_collection_from_nothing_to_valid(run):
    no_folder = (
        "discovering blocks: reading blocks directory: open blocks: no such file or directory"
    )
    exact = f"Collection validation failed with 1 error(s):\n  - {no_folder}\n"
    assert run("check", "--select=spade").err == run("check", "--format=spade").err == exact
    assert run("check").err.removeprefix(exact).endswith("run: spade-logic check .\n")
    Path("blocks").mkdir()
    assert run("check").err.endswith("  - no block manifests found in blocks/ directory\n")
    write("blocks/a.yaml", "{id: x.a, version: 1, inputs: {}, outputs: {}}")
    write("R/a.R", "")
    assert run("check") == (0, "Collection is valid. 1 block(s) checked.\n", "")
