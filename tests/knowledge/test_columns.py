"""Columns in checks, proofs, drawings and comparisons. The rules have their own examples."""

import json
import sys

import pytest
from kit import DEMO, ROOT, chain, lock, pipeline, write
from real_blocks import REAL, needs_real

import spade_logic
from spade_logic.datalog.engines.model import Model

BLOCKS = [DEMO, ROOT / "rules" / "knowledge" / "column-examples.blocks.yaml"]
RULES = ("missing-column", "repeated-column", "column-kind")


@pytest.fixture(autouse=True)
def _table_types():
    write("spade-logic.toml", f"blocks = {[str(each) for each in BLOCKS]}\n")


def block(code, name, *sources, **args):
    inputs = [f"@{each}" if isinstance(each, str) else each for each in sources]
    return json.dumps({"id": f"@{code}", "name": name, "inputs": inputs, "args": args})


def mutate(code, source, name, expr):
    return block(
        code, "table.mutate", source, expressions=json.dumps([{"name": name, "expr": expr}])
    )


def flow(kept="county, ESTIMATE", used="ESTIMATE"):
    return pipeline(
        block("a", "table.estimate", group_by="county"),
        block("b", "table.select", "a", columns=kept, mode="keep"),
        mutate("c", "b", "one", "1"),
        block("d", "table.filter", "c", expression="one > 0"),
        block("e", "table.summary", "d", columns=used),
    )


def test_sql_is_not_parsed_where_no_column_is_known(monkeypatch):
    monkeypatch.setitem(sys.modules, "spade_logic.datalog.language.sql", None)
    text = pipeline(
        block("a", "demo.file"),
        block("b", "table.filter", "a", expression="mass > 1"),
        mutate("c", "b", "tons", "mass / 1000"),
        block("d", "table.query", "a", where="", sql="SELECT a FROM b", output_format="GeoJSON"),
    )
    assert spade_logic.check_text(text, blocks=BLOCKS).findings == []
    with pytest.raises(ImportError):
        spade_logic.check_text(flow(), blocks=BLOCKS)


def test_a_check_of_a_growing_table_keeps_a_few_rows_for_each_block(monkeypatch):
    size, largest, evaluate = 100, [], Model.__missing__

    def measured(model, key):
        rows = evaluate(model, key)
        largest.append(len(rows) if "column" in str(key) or key == "needed_later" else 0)
        return rows

    monkeypatch.setattr(Model, "__missing__", measured)
    steps = [mutate(f"b{n}", f"b{n - 1}", f"c{n}", f"c{n - 1} + SE") for n in range(2, size)]
    start = block("b0", "table.estimate", group_by=""), mutate("b1", "b0", "c1", "1")
    assert spade_logic.check_text(pipeline(*start, *steps), blocks=BLOCKS).findings == []
    assert size < max(largest) < 5 * size


def test_a_pipeline_that_names_no_column_evaluates_nothing_of_them(monkeypatch):
    evaluated, evaluate = set(), Model.__missing__
    monkeypatch.setattr(Model, "__missing__", lambda m, key: evaluated.add(key) or evaluate(m, key))
    assert spade_logic.check_text(chain(3), blocks=BLOCKS).findings == []
    assert "column_arg" in evaluated and "acts_as" not in evaluated


def test_a_fix_guesses_the_nearest_column(run):
    path = write("p.yaml", flow(used="one, estimate"))
    assert run("check", path, "--fix", "--unsafe-fixes").code == 0
    assert '"one, ESTIMATE"' in path.read_text("utf-8")


def test_explain_follows_a_column_back_to_where_it_was_given_or_lost(run):
    write("p.yaml", flow(used="SE"))
    given = run("explain", "p.yaml", 'known_column("@d", _, "county")').out
    assert '"county")  comes through 2 steps: "@b" -> "@c" -> "@d"\n' in given
    assert 'named_column("@b", "result", "columns", Place=1, Name="county")' in given
    assert '"@b" -> "@c" -> "@d"\n' in run("explain", "p.yaml").out
    every_step = run("explain", "p.yaml", 'known_column("@d", _, "county")', "--depth=0").out
    assert 'has_column("@c", "result", "county")  by ' in every_step


def test_graph_shows_the_columns_on_each_wire(run):
    write(
        "p.yaml", flow(kept="county, <b>, c, d, e, f, g, h") + "  - " + mutate("f", "x", "z", "1")
    )
    text = run("graph", "p.yaml").out
    assert (
        "<- @a.estimates  (columns ESTIMATE, PLOT_COUNT, SE, SE_PERCENT, VARIANCE, county)" in text
    )
    assert "<- @d.result  (columns <b>, c, county, d, e, f, g, h and 1 more)" in text
    assert "<br>columns #60;b#62;, c, county" in run("graph", "p.yaml", "--format=mermaid").out
    assert "\\n columns <b>, c, county" in run("graph", "p.yaml", "--format=dot").out
    blocks = block("a", "demo.file"), mutate("b", "a", "z", "1"), block("c", "demo.step", "b")
    assert "@b.result  (columns include z)" in run("graph", write("p.yaml", pipeline(*blocks))).out


def test_diff_reports_what_a_dropped_column_breaks_further_down():
    uuids = lock(**{code: f"0190aaaa-0000-7000-8000-{ord(code):012x}" for code in "abcde"})
    for name, text in ("old", flow()), ("new", flow(kept="county")):
        write(f"{name}.yaml", text)
        write(f"{name}.lock.yaml", uuids)
    (file,) = spade_logic.diff("old.yaml", "new.yaml").files
    assert [(each.rule, each.block) for each in file.new_findings] == [("missing-column", "@e")]
    (file,) = spade_logic.diff("new.yaml", "old.yaml").files
    assert (file.new_findings, [each.block for each in file.gone_findings]) == ((), ["@e"])


def joined(code, left, right, output="estimates"):
    sides = [
        {"block": f"@{left}", "output": output, "as": "left"},
        {"block": f"@{right}", "output": "estimates", "as": "right"},
    ]
    return block(code, "base.join", *sides, on="county", how="inner")


def to_csv(source, header=True):
    return block("csv", "base.parquet_to_csv", source, delimiter=",", include_header=header)


ESTIMATES = [block(name, f"fiadb.{name}", group_by="County") for name in ("area", "carbon")]
TOTAL = block("sum", "base.aggregate", "area", aggregations='[{"column":"SE","function":"sum"}]')
TEST = block("test", "stats.t_test", "csv", value_column="SE_sum", group_column="")
BINS = block("bins", "gdal.raster_histogram", labels="low, high")
FILES = (
    block("all", "data.read_collection", uri="/in/*.csv"),
    block("each", "base.map_files", "all"),
)
KEPT = block("kept", "base.select_columns", "each", columns="id", mode="keep")


@needs_real
@pytest.mark.parametrize(
    ("blocks", "expected"),
    [
        ([*ESTIMATES, joined("two", "area", "carbon")], []),
        (
            [*ESTIMATES, joined("two", "area", "carbon"), joined("three", "two", "area", "result")],
            ["repeated-column"],
        ),
        ([*ESTIMATES, TOTAL, to_csv("sum"), TEST], []),
        ([*ESTIMATES, TOTAL, to_csv("sum", header=False), TEST], ["missing-column"]),
        ([BINS, block("s", "stats.summary", "bins", columns="label, area")], ["column-kind"]),
        ([BINS, block("s", "gdal.grid", "bins", x_field="LOWER", y_field="y")], ["missing-column"]),
        (
            [
                *FILES,
                KEPT,
                block("stack", "base.reduce_stack", "kept"),
                block("f", "base.filter_rows", "stack", expression="id > 1 AND mass > 1"),
            ],
            ["missing-column"],
        ),
        (
            [*FILES, KEPT, block("j", "base.reduce_join", "kept", on="id", how="outer")],
            ["repeated-column"],
        ),
    ],
)
def test_spades_own_blocks(blocks, expected):
    found = spade_logic.check_text(pipeline(*blocks), blocks=REAL, select=RULES).findings
    assert [each.rule for each in found] == expected
