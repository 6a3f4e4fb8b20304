import json
import random

import pytest
from kit import DEMO, ENGINES, FILE, STEP, chain, pipeline, process, write

import spade_logic
from spade_logic.datalog.engines.model import Model
from spade_logic.datalog.engines.solvers import solvers
from spade_logic.datalog.language.values import in_order
from spade_logic.datalog.passes.arranging import arrange
from spade_logic.querying.goals import ANSWER, Question
from spade_logic.rulebook.rule_files import open_rulebook


def rows(run, goal, *arguments):
    code, out, err = run("query", goal, *arguments, "--format=json")
    assert (code, err) == (0, "")
    return [tuple(row.values()) for row in json.loads(out)]


@pytest.mark.usefixtures("examples")
@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("goal", "expected"),
    [
        ("kind(T, _) & ~block(_, _, T)", [("geo.summarise",)]),
        (
            'kind(T, "reduce") & (N == len_((F, B), block(F, B, T)))',
            [("geo.mosaic", 3)],
        ),
        (
            "(n[T] == len_(F, B)) <= block(F, B, T); (n[T] == 3) & kind(T, K) & (K != 'standard')",
            [("geo.each", "map"), ("geo.mosaic", "reduce")],
        ),
        (
            'block(F, B, "geo.clip") & block(G, B, _) & (F < G)',
            [("broken.yaml", "@clipped", "terrain.yaml")],
        ),
        ('block(File=F, Type="geo.publish")', [("terrain.yaml",)]),
        ('pipeline(F, _, _) & ~block(F, _, "geo.each")', [("broken.yaml",), ("terrain.yaml",)]),
        ('upstream("nested.yaml", "@tiles", A)', [("@each_scene",), ("@scenes",)]),
    ],
)
def test_answers(run, goal, expected, engine):
    assert rows(run, goal, ".", "--corpus", "--engine", engine) == expected


def test_a_goal_across_files_equals_plain_joins_of_their_rows(examples):
    write("loop.yaml", pipeline(FILE.replace("}", ', inputs: ["@b"]}'), STEP))
    loaded, book = spade_logic.load("."), open_rulebook()
    shapes = ["block({F}, {B}, {T})", "depends_on({F}, {B}, {C})", "upstream({F}, {B}, {C})"]
    tables = {
        name: [tuple(row.values()) for row in loaded.query(f"{name}(X, Y)")]
        for name in ("block", "depends_on", "upstream")
    }
    rng = random.Random(1)
    for _ in range(100):

        def atom(files, blocks):
            one, other = rng.choices(blocks, k=2)
            return rng.choice(shapes).format(F=rng.choice(files), B=one, C=other, T="_")

        body = [atom("FFFG_", "ABC_") for _ in range(rng.randint(1, 3))]
        bound = [[v for v in pool if v in "".join(body)] + ["_"] for pool in ("FG", "ABC")]
        body += ["~" + atom(*bound)] * rng.randint(0, 1)
        goal = " & ".join(body)
        clauses = Question(goal, book, corpus=True).clauses
        whole = Model(solvers(arrange(clauses), "compiled"), tables.get).rows(ANSWER)
        found = [tuple(row.values()) for row in loaded.query(goal, corpus=True)]
        assert found == in_order(whole), goal


@pytest.mark.usefixtures("demo")
def test_a_closure_is_only_walked_where_the_goal_asks(run):
    write("a.yaml", chain(3000))
    write("b.yaml", chain(2))
    goal = 'upstream(F, B, A) & block(F, A, "demo.file")'
    assert run("query", "--corpus", goal, ".", "--count").out == "3000\n"


def test_block_types_come_from_the_settings_of_every_file(run):
    for name in "ab":
        write(f"{name}/c/blocks/x.yaml", f"id: {name}.x\nkind: map\n")
        write(f"{name}/spade-logic.toml", 'blocks = ["c"]\n')
        write(f"{name}/p.yaml", pipeline(f'{{id: "@a", name: {name}.x}}'))
    goal = 'block(F, _, T) & kind(T, "map")'
    assert rows(run, goal, "a/p.yaml", "b/p.yaml", "--corpus") == [
        ("a/p.yaml", "a.x"),
        ("b/p.yaml", "b.x"),
    ]


@pytest.mark.usefixtures("examples")
def test_repl_and_proofs(run):
    entries = "used(T) <= block(_, _, T)\nkind(T, _) & ~used(T)\n:help wire\n:explain\n"
    done = process("repl", "--corpus", ".", input=entries, text=True)
    assert "geo.summarise\n1 row\nwire(File: file, Source: block" in done.stdout
    assert done.stderr == run("explain", "--corpus", "broken.yaml").err
    assert done.stderr.startswith("Error: a proof is about one pipeline")


@pytest.mark.usefixtures("examples")
def test_an_aggregate_over_several_files_points_to_corpus(run):
    goal = "N == len_(B, block(B, _))"
    assert "--corpus takes all files together" in run("query", goal, ".").err
    assert run("query", goal, "nested.yaml").err == ""


@pytest.mark.usefixtures("examples")
def test_block_types_need_no_pipeline(run):
    assert rows(run, 'kind(T, "map")') == [("geo.each",)]
    assert spade_logic.load().query('kind(T, "map")') == [{"T": "geo.each"}]
    code, _, err = run("query", "kind(T, _) & ~block(_, T)")
    assert code == 2
    assert err.startswith("Error: <query>:1:14: block is about a pipeline; name a file")


def test_python_keeps_the_notes():
    loaded = spade_logic.load_text(pipeline(FILE, STEP), blocks=DEMO)
    assert loaded.query('block(B, "demo.stpe")') == []
    assert loaded.notes == ['Note: "demo.stpe" names no known block type; did you mean demo.step?']


@pytest.mark.usefixtures("demo")
def test_an_ordered_recursion_stays_within_its_file(run):
    write("1.yaml", pipeline(FILE, STEP))
    write("2.yaml", pipeline(FILE.replace("@a", "@b"), '{id: "@a", inputs: ["@b"]}'))
    levels = """level({F}B, 0) <= block({F}B, _) & ~depends_on({F}B, _)
        (level[{F}B] == max_(L)) <= depends_on({F}B, S) & level({F}S, K) & (L == K + 1)\n"""
    code, _, err = run("query", "--corpus", levels.format(F="F, ") + "level(F, B, 1)", ".")
    assert (code, "must stay within one file" in err) == (2, True)
    write("levels.dl", levels.format(F=""))
    found = rows(run, "level(F, B, 1)", ".", "--corpus", "--rules=levels.dl")
    assert found == [("1.yaml", "@b"), ("2.yaml", "@a")]
