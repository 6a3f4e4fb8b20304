import pytest
from kit import ENGINES, evaluated, program

from spade_logic.datalog.engines.model import Limits
from spade_logic.datalog.language.lowering import lone_variables
from spade_logic.datalog.passes.arranging import arrange
from spade_logic.support.errors import LimitError, RuleError

VALUES = '+ v(1); + v(1.0); + v(2.5); + v("1"); + v(1e-9)\n'
PAIRS = '+ e("a", 1); + e("a", 2); + e("b", 2); + e("c", "x")\n'


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("text", "rows"),
    [
        (VALUES + "r(X) <= v(X)", {(1,), (2.5,), ("1",), (1e-9,)}),
        (VALUES + "r(X) <= v(X) & (X > 1)", {(2.5,)}),
        (VALUES + "r(X) <= v(X) & ~(X < 2)", {(2.5,), ("1",)}),
        (VALUES + "r(X * 2) <= v(X) & X >= 1", {(2,), (5,)}),
        ("+ v(0); + v(2); r(Y) <= v(X) & (Y == -7 // X)", {(-4,)}),
        ("+ v(1); + v(True); r(X) <= v(X) & (X != 1)", {("true",)}),
        ("+ n(1); + n(2); + e(1); r(X) <= ~e(X) & n(X)", {(2,)}),
        ("+ e(1, 1); + e(1, 2); r(X) <= e(X, X)", {(1,)}),
        ("+ input(1); + print(2); r(X, Y) <= input(X) & print(Y)", {(1, 2)}),
        ('+ t("a.b"); + t(1); r(X) <= t(X) & matches(X, "?.*") & ~ends_with(X, "c")', {("a.b",)}),
        ("""+ r('")); __import__("os") #\\n\\u00e9')""", {('")); __import__("os") #\né',)}),
        (PAIRS + "(r[K] == len_(V)) <= e(K, V)", {("a", 2), ("b", 1), ("c", 1)}),
        (PAIRS + "(r[] == sum_(V)) <= e(_, V) & (V > 0)", {(5,)}),
        (PAIRS + "(r[K] == sum_(V, for_each=K)) <= e(K, V)", {("a", 3), ("b", 2)}),
        (PAIRS + "(r[] == max_(V)) <= e(_, V)", {("x",)}),
        (PAIRS + "(r[] == min_(K, order_by=V)) <= e(K, V) & (V != 1)", {("a",)}),
        (
            PAIRS + "(r[K, V] == rank_(group_by=V, order_by=K)) <= e(K, V) & (V == 2)",
            {("a", 2, 0), ("b", 2, 1)},
        ),
        ("+ a(1)\nr(X) <=\n a(X)\n & a(X) # note\n", {(1,)}),
    ],
)
def test_meaning(text, rows, engine):
    assert set(evaluated(text, engine).rows("r")) == rows


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("+ edge(1)\nr(X) <= egde(X)", "2:9: unknown relation egde; did you mean edge?"),
        ("+ e(1)\nr(X) <= e(X, X)", "2:9: e takes 1 column, not 2"),
        ("+ e(1)\nr(Y) <= e(X)", "2:1: unsafe variable Y"),
        ("+ e(1)\nr(X) <= e(X) & ~e(Y)", "2:16: unsafe variable Y"),
        ("+ e(1)\nr(_) <= e(_)", "2:1: unsafe variable _"),
        ("+ e(1)\nr(X) <= e(X) & ~s(X)\ns(X) <= r(X)", "2:16: negation through recursion"),
        ("(r[] == len_(X)) <= r(X)", "1:21: aggregation through recursion"),
        ("r(X) <= __import__('os')", "1:19: syntax error"),
        ("r(X) <= e(X).real", '1:13: syntax error: unexpected "."'),
        ('+ r("open)', "1:5: syntax error: this text is never closed"),
        ("+ r(1e999)", "1:5: a number is past the limit"),
        ("+ e(1)\nr(X) <= " + " & ".join(["e(X)"] * 17), "2:1: past the limit of 16 joined"),
        ("+ r(" + "1+" * 5000 + "1)", "1:1: an expression nests past the limit"),
    ],
    ids=lambda value: value[:40],
)
def test_refusal_has_its_place(text, message):
    with pytest.raises(RuleError) as refusal:
        arrange(program(text))
    assert str(refusal.value).startswith(f"test.dl:{message}")


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    "text",
    [
        "+ r(0); r(Y) <= r(X) & (Y == X + 1)",
        "+ r(2); r(X * X) <= r(X)",
        "+ n(0); n(X + 1) <= n(X) & X < 60; r(A) <= n(A) & n(B) & n(C) & n(D) & A + B + C + D < 0",
    ],
)
def test_runaway_stops_at_a_limit(text, engine):
    with pytest.raises(LimitError, match="limit of"):
        evaluated(text, engine, Limits(rows=500, steps=5000)).rows("r")


@pytest.mark.parametrize(
    ("goal", "count"), [("path(0, X)", 3000), ("path(X, 10)", 10), ("e(X, 5) & path(X, _)", 1)]
)
def test_closure_is_walked_only_from_the_nodes_asked_about(goal, count):
    text = f"""+ n(0); n(X + 1) <= n(X) & X < 2999; e(X, X + 1) <= n(X)
        path(X, Y) <= e(X, Y); path(X, Z) <= e(X, Y) & path(Y, Z); r(X) <= {goal}"""
    assert len(evaluated(text, "compiled", Limits(rows=4000)).rows("r")) == count


def test_an_underscore_in_a_built_in_is_no_lone_variable():
    _, clause = program('+ word("a", 1); text(Word) <= word(Word, Size) & length(Word, _)')
    assert [each.name for each in lone_variables(clause)] == ["Size"]


def test_the_variable_of_a_sum_in_a_body_is_not_used_once():
    text = "+ part(1, 2, 3); total(K, N) <= part(K, _, _) & (N == sum_(V, part(K, V, _)))"
    assert [each.name for clause in program(text) for each in lone_variables(clause)] == []
