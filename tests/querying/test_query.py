import csv
import io
import json
import os

import pytest
from kit import FILE, STEP, chain, pipeline, process, write

import spade_logic
from spade_logic.datalog.engines import pydatalog


def rows(run, goal, *arguments):
    code, out, err = run("query", goal, *arguments, "--format=json")
    assert (code, err) == (0, "")
    return [tuple(row.values()) for row in json.loads(out)]


@pytest.mark.usefixtures("examples")
@pytest.mark.parametrize("engine", ["auto", "compiled", "pydatalog"])
@pytest.mark.parametrize(
    ("goal", "path", "expected"),
    [
        (
            'upstream("@mosaic", B) & block(B, T) & uses_network(T)',
            "nested",
            [("@scenes", "geo.list_scenes")],
        ),
        ("block(B, _) & ~depends_on(_, B)", "terrain", [("@slope",), ("@upload",)]),
        ('block(B, _) & ~upstream(B, "@dem")', "terrain", [("@dem",), ("@valley",)]),
        (
            'wire(S, O, "@clipped", I)',
            "broken",
            [("@dem", "raster", "boundary"), ("@valley", "outline", "source")],
        ),
        ("depends_on(B, S) & ~block(S, _)", "broken", [("@relief", "@cliped")]),
        ("arg(B, _, V) & V > 2024", "nested", [("@tiles", 4096)]),
        ("map_depth(B, D) & (D > 1)", "nested", [("@relief", 2)]),
        ('finding(R, "@slope")', "broken", [("missing-arg",)]),
        ('kind(T, "map")', "terrain", [("geo.each",)]),
        ("N == count(B, block(B, _))", "terrain", [(6,)]),
        (
            "block(B, _) & (N == len_(C, depends_on(C, B))) & (N != 1)",
            "terrain",
            [("@clipped", 2), ("@slope", 0), ("@upload", 0)],
        ),
        ("S == sum_(D, map_depth(_, D))", "nested", [(5,)]),
        (
            "(n[T] == len_(B)) <= block(B, T); (n[T] == N) & N > 1",
            "nested",
            [("geo.each", 2), ("geo.mosaic", 2)],
        ),
    ],
)
def test_answers(run, goal, path, expected, engine):
    assert rows(run, goal, f"{path}.yaml", "--engine", engine) == expected


@pytest.mark.usefixtures("examples")
def test_ways_to_report(run):
    goal = 'block(B, "geo.clip")'
    table = (
        "file          B\n------------  --------\nbroken.yaml   @clipped\nterrain.yaml  @clipped\n"
    )
    assert run("query", goal, ".") == (0, table, "")
    assert run("query", goal, ".", "--count", "--fail-if-any") == (1, "2\n", "")
    assert run("query", goal, "nested.yaml", "--count", "--fail-if-any") == (0, "0\n", "")
    assert [
        run("query", 'block(_, "geo.clip")', n).out for n in ("terrain.yaml", "nested.yaml")
    ] == ["yes\n", "no\n"]


@pytest.mark.usefixtures("examples")
@pytest.mark.parametrize(
    ("goal", "message"),
    [
        (
            "block(B, T) &",
            "1:14: syntax error: the text ends too soon\n  block(B, T) &\n               ^\n",
        ),
        ("blok(B, T)", "1:1: unknown relation blok; did you mean block?"),
        ("block(B)", "1:1: block takes 2 columns, not 1; did you mean block(Block, Type)?"),
        ("block(@dem, T)", '1:7: syntax error: unexpected "@"; quote a short code'),
        ("block(F, B, T)", "1:1: block has a file column only with --corpus"),
        ("block(type=T)", '1:7: syntax error: unexpected "type"; a column\'s name starts with a'),
        ("length(T) > 3", '1:11: syntax error: unexpected ">"; compare a variable'),
        ("len_(B, block(B, _)) > 3", '1:9: syntax error: unexpected "block"; a column holds no'),
        ("block(B, T) kind(T, K)", '1:13: syntax error: unexpected "kind"; is an & missing?'),
        ('block(B, T) & regex(T, "[a")', '1:15: bad regular expression "[a": unterminated'),
        ("~block(B, _)", "1:1: unsafe variable B"),
        ("block(B, B) <= kind(B, _); block(B, _)", "1:1: block is already a relation"),
        ("a(B) <= block(B, _)", "1:1: a query ends with a goal"),
        ('eval("x")', "1:1: unknown relation eval"),
    ],
)
def test_wrong_query(run, goal, message):
    code, out, err = run("query", goal, "terrain.yaml")
    assert (code, out, err.startswith(f"Error: <query>:{message}")) == (2, "", True)


@pytest.mark.usefixtures("examples")
def test_mistyped_code_gets_a_note(run):
    note = 'Note: "@mosiac" names no block; did you mean @mosaic?\n'
    assert run("query", 'upstream("@mosiac", _)', "nested.yaml") == (0, "no\n", note)


@pytest.mark.usefixtures("examples")
def test_clauses_from_a_file_need_no_header(run):
    write("q.dl", "last(B) <= block(B, _) & ~depends_on(_, B)\n")
    assert rows(run, "last(B)", "nested.yaml", "--rules", "q.dl") == [("@mosaic",)]


def test_a_cycle_is_queried_without_manifests_and_nothing_is_written(run):
    write(
        "p.yaml", pipeline(STEP, STEP.replace("@a", "@x").replace("@b", "@a").replace("@x", "@b"))
    )
    assert rows(run, "upstream(B, B)", "p.yaml") == [("@a",), ("@b",)]
    assert os.listdir() == ["p.yaml"]
    assert "Pass --blocks" in run("query", "wire(A, B, C, D)", "p.yaml").err


@pytest.mark.usefixtures("demo")
def test_one_unreadable_file_does_not_stop_the_rest(run):
    write("a.yaml", "blocks: [")
    write("b.yaml", pipeline(FILE))
    code, out, err = run("query", "block(B, _)", ".", "--count")
    assert (code, out, err.startswith("Error: a.yaml:")) == (1, "1\n", True)


@pytest.mark.usefixtures("demo")
@pytest.mark.slow
def test_long_chain_needs_no_pairs_but_asking_for_them_stops(run):
    write("p.yaml", chain(3000))
    for goal in (
        'upstream("@b2999", B)',
        'upstream(B, "@b0")',
        'upstream(B, A) & block(A, "demo.file")',
    ):
        assert run("query", goal, "p.yaml", "--count").out == "2999\n"
    assert run("query", "upstream(A, B)", "p.yaml") == (
        2,
        "",
        "Error: stopped at the limit of 2,000,000 rows in one relation\n",
    )


@pytest.mark.usefixtures("demo")
def test_formulas_stay_text_in_csv(run):
    write("p.yaml", pipeline('{id: "@a", args: {a: "=1+1", b: -2, c: " -x", d: "x,\\"y\\"\\n"}}'))
    out = run("query", "arg(B, _N, V)", "p.yaml", "--format=csv").out
    values = ["-2", "' -x", "'=1+1", 'x,"y"\n']
    assert list(csv.reader(io.StringIO(out))) == [["B", "V"], *(["'@a", each] for each in values)]


@pytest.mark.usefixtures("examples")
def test_piped_repl_exits_0_without_an_error(run, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b'block("@none", _)\n')))
    assert run("repl", "mapped.yaml").code == 0


@pytest.mark.usefixtures("examples")
def test_piped_repl_goes_on_after_an_error_and_fails_at_the_end():
    entries = (
        "nope(X)\nfirst(B) <= block(B, _) &\n  ~depends_on(B, _)\nfirst(B)\n:reload\n:help first\n"
    )
    done = process("repl", "mapped.yaml", input=entries + ':explain first("@slope")\n', text=True)
    assert done.stderr.startswith("Error: <entry 1>:1:1: unknown relation nope")
    assert done.returncode == 2
    assert done.stdout.startswith(
        "Defined first.\nB\n----\n@dem\n1 row\nLoaded 5 blocks.\nfirst(B: block)\nno\n"
    )
    assert 'because of depends_on("@slope", "@each_tile")' in done.stdout


@pytest.mark.usefixtures("demo")
def test_a_cross_product_with_no_rows_stops_on_pydatalog(run, monkeypatch):
    monkeypatch.setattr(pydatalog, "BASE_STEPS", 20_000)
    write("p.yaml", chain(200))
    goal = "block(A, _) & block(B, _) & A < B & B < A"
    error = "Error: stopped at pyDatalog's limit of 20,000 steps plus 20 for each row read\n"
    assert run("query", goal, "p.yaml", "--engine=pydatalog") == (2, "", error)


@pytest.mark.usefixtures("demo")
@pytest.mark.parametrize(
    ("blocks", "goal", "on_pydatalog"),
    [
        (50, 'upstream("@b49", B) & block(B, T)', True),
        (51, "block(B, T)", False),
        (50, "block(A, _) & block(B, _) & block(C, _) & (A < B) & (B < C)", False),
    ],
)
def test_the_engine_is_chosen_once_by_size(run, monkeypatch, blocks, goal, on_pydatalog):
    monkeypatch.setattr(pydatalog, "BASE_STEPS", 0)
    monkeypatch.setattr(pydatalog, "STEPS_PER_ROW_READ", 0)
    write("p.yaml", chain(blocks))
    code, _, err = run("query", goal, "p.yaml")
    assert code == 2 * on_pydatalog
    assert err.endswith("; --engine compiled goes further\n") == on_pydatalog


@pytest.mark.usefixtures("examples")
def test_a_goal_pastes_into_a_rule_and_a_hint(run):
    goal = '(N == len_(B, block(Block=B, Type="geo.publish"))) & (N < 1)'
    hint = '# hint: {Slopes} slope\n# when: Slopes == len_(B, block(B, "geo.slope"))\n'
    write("r.dl", f"# rule: quiet\n# message: {{N}} published\nquiet(N) <= {goal}\n{hint}")
    found = {
        path: [
            (each.message, *each.hints)
            for each in spade_logic.check(path, rules="r.dl", select="quiet").findings
        ]
        for path in ("terrain.yaml", "mapped.yaml", "nested.yaml")
    }
    assert found == {
        "terrain.yaml": [],
        "mapped.yaml": [("0 published", "1 slope")],
        "nested.yaml": [("0 published", "0 slope")],
    }
