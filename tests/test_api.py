import os
from concurrent.futures import ThreadPoolExecutor

import pandas
import pytest
from kit import DEMO, EXAMPLES, FILE, STEP, UUID_A, chain, pipeline, write
from pyDatalog import Logic, pyDatalog

import spade_logic


def test_check_is_silent_and_writes_only_when_asked(capsys):
    path = write("p.yaml", pipeline(FILE))
    assert spade_logic.check(path, blocks=DEMO) == (
        "p.yaml",
        True,
        [],
        'Pipeline "p" is valid.\n',
        None,
    )
    assert os.listdir() == ["p.yaml"]
    assert spade_logic.check(path, blocks=DEMO, write_lockfile=True).wrote == "p.lock.yaml"
    assert [each.rule for each in spade_logic.check("absent.yaml").findings] == ["load-error"]
    assert capsys.readouterr() == ("", "")


def test_given_manifests_and_the_batched_unknown_type():
    manifests = {
        "demo.file": {"outputs": {"out": {"type": "file"}}},
        "demo.step": "inputs: {src: {type: file}}",
        "geo.each": EXAMPLES / "collection/blocks/each.yaml",
    }
    assert spade_logic.check_text(pipeline(FILE, STEP), manifests=manifests).valid
    assert spade_logic.check_text(
        pipeline(f"{{id: {UUID_A}, name: x.y}}"), manifests=manifests
    ).output == (
        f"Pipeline validation failed with 1 error(s):\n"
        f'  - block {UUID_A} references unknown block type "x.y"\n'
    )


def test_wrong_calls_raise():
    with pytest.raises(spade_logic.UsageError, match="no rule or group"):
        spade_logic.check_text("name: p", blocks=DEMO, select="nope")
    with pytest.raises(TypeError, match="block"):
        spade_logic.Checker(block=DEMO)
    with pytest.raises(spade_logic.RuleError, match="unknown relation"):
        spade_logic.load(EXAMPLES).query("nope(X)")


def test_rows_go_into_pandas():
    frame = pandas.DataFrame(spade_logic.load(EXAMPLES).query('arg(B, "size", Size)'))
    assert (list(frame.columns), frame["Size"].sum()) == (["file", "B", "Size"], 4608)


def test_an_empty_answer_keeps_its_columns():
    rows = spade_logic.load(EXAMPLES).query('arg(B, "size", Size) & (Size < 0)')
    assert rows == []
    assert rows.columns == list(rows.to_pandas().columns) == ["file", "B", "Size"]


@pytest.mark.parametrize("engine", ["auto", "pydatalog"])
@pytest.mark.slow
def test_threads_never_see_each_others_facts(engine):
    def count(size):
        loaded = spade_logic.load_text(chain(size), blocks=DEMO, engine=engine)
        return {len(loaded.query("block(B, _)")) for _ in range(5)}

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(count, range(1, 9))) == [{size} for size in range(1, 9)]


def test_logic_has_facts_and_live_rules_and_leaves_the_callers_alone():
    Logic()
    pyDatalog.assert_fact("mine", 1)
    short, long = (spade_logic.load_text(chain(size), blocks=DEMO).logic() for size in (2, 3))
    assert pyDatalog.ask("mine(X)").answers == [(1,)]
    Logic(long)
    assert sorted(pyDatalog.ask("upstream('@b2', X)").answers) == [("@b0",), ("@b1",)]
    Logic(short)
    assert sorted(pyDatalog.ask("block(B, T)").answers) == [
        ("@b0", "demo.file"),
        ("@b1", "demo.step"),
    ]
    pyDatalog.assert_fact("depends_on", "@b0", "@new")
    assert sorted(pyDatalog.ask("upstream('@b1', X)").answers) == [("@b0",), ("@new",)]
