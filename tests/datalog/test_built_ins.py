"""Text functions, aggregates inside a body, and named columns."""

import pytest
from kit import ENGINES, evaluated, program

from spade_logic.datalog.passes.arranging import arrange
from spade_logic.support.errors import LimitError, RuleError

TEXTS = '+ t("s3://Maps/é.tif"); + t("a,,b"); + t(7)\n'
EDGES = '+ n("a"); + n("b"); + n("c"); + e("a", 1); + e("a", 2); + e("b", 2)\n'


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("text", "rows"),
    [
        (TEXTS + r'r(T) <= t(T) & regex(T, "/.\.tiff?$")', {("s3://Maps/é.tif",)}),
        (TEXTS + r'r(T) <= t(T) & ~regex(T, r"(?i)\bmaps")', {("a,,b",), (7,)}),
        (f'+ t("{"a" * 5000}!"); r(T) <= t(T) & regex(T, "^(a+)+$")', set()),
        (TEXTS + "r(N) <= length(T, N) & t(T)", {(15,), (4,)}),
        (TEXTS + "r(T) <= t(T) & ~length(T, 15)", {("a,,b",)}),
        (TEXTS + "r(L) <= t(T) & lower(T, L) & (L != T)", {("s3://maps/é.tif",)}),
        ('+ t(7); r(J) <= t(T) & concat("band", T, ".tif", J)', {("band7.tif",)}),
        (TEXTS + 'r(P) <= t(T) & split(T, "/", 2, P)', {("Maps",)}),
        ('r(I, P) <= split("a,,b,", ",", I, P)', {(0, "a"), (1, ""), (2, "b"), (3, "")}),
        (TEXTS + 'r(T) <= ~split(T, ",", _, "b") & t(T) & (T != 7)', {("s3://Maps/é.tif",)}),
        ('r(Q) <= split(P, "=", 1, Q) & split("a=1&&b=2", "&&", _, P)', {("1",), ("2",)}),
        (TEXTS + 'r(N) <= t(T) & (N == len_(I, split(T, ",", I, _)))', {(0,), (1,), (3,)}),
        ('+ r("a b;c"); + s(" "); + s(";"); r(P) <= r(T) & s(S) & split(T, S, 1, P)',
         {("a b;c",), ("b;c",), ("c",)}),
        ("+ length(1, 2, 3); + split(4); r(X, Y) <= length(X, _, _) & split(Y)", {(1, 4)}),
        (EDGES + "(r[K] == mean_(V)) <= e(K, V)", {("a", 1.5), ("b", 2)}),
        (EDGES + "r(M * 3) <= M == mean_(V, e(_, V))", {(5,)}),
        (EDGES + "(r[] == len_(K, V)) <= e(K, V)", {(3,)}),
        (EDGES + "r(N) <= N == len_((K, V), e(K, V))", {(3,)}),
        (EDGES + 'r(N) <= (N == len_(V, e("z", V))) & (N < 1)', {(0,)}),
        (EDGES + "r(K, N) <= n(K) & (N == sum_(V, e(K, V)))", {("a", 3), ("b", 2), ("c", 0)}),
        (EDGES + "r(K, N) <= n(K) & (N == max_(V, e(K, V)))", {("a", 2), ("b", 2)}),
        (EDGES + "r(K) <= e(K, N) & (N > 1) & (N == len_(V, e(K, V)))", {("a",)}),
        (EDGES + "r(K, N) <= e(K, N) & (N == min_(V, e(K, V)))", {("a", 1), ("b", 2)}),
        (EDGES + "r(K, N) <= N == len_(V, e(K, V))", {("a", 2), ("b", 1)}),
        (EDGES + "r(N) <= (N == len_(K, e(K, M))) & (M == max_(V, e(_, V)))", {(2,)}),
        (EDGES + "(r[] == min_(N)) <= n(K) & (N == len_(V, e(K, V)))", {(0,)}),
        (EDGES + "+ r(3); r(N) <= r(V) & (N == len_(K, e(K, V)))", {(3,), (0,)}),
    ],
    ids=lambda value: value[-40:] if isinstance(value, str) else "",
)  # fmt: skip
def test_meaning(text, rows, engine):
    assert set(evaluated(text, engine).rows("r")) == rows


@pytest.mark.parametrize(
    ("named", "plain"),
    [("e(To=X)", "e(_, X)"), ("e(1, To=X)", "e(1, X)"), ("e(To=X, From=2)", "e(2, X)")],
)
def test_named_columns(named, plain):
    one, other = (program(f"r(X) <= {body}", {"e": ["From", "To"]}) for body in (named, plain))
    assert one[0].body[0].terms == other[0].body[0].terms


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('e(X, _) & regex(X, "(a")', '1:19: bad regular expression "(a": missing )'),
        (r'e(X, _) & regex(X, "\bone")', r'1:19: "\b" is a backspace'),
        ("e(Form=X)", "1:9: e(From, To) has no column Form; did you mean From?"),
        ("e(X, From=1)", "1:9: the column From of e(From, To) is given twice"),
        ("e(From=1, X)", "1:19: after a named column"),
        ("e(X, _) & length(_, X)", "1:19: length needs a value in place of _"),
        ("e(T, _) & (X == length(T))", "1:25: length is no aggregate; write it as a condition"),
        ('split(T, ",", _, X)', "1:9: unsafe variable T"),
        ('split("a", "", _, X)', "1:9: split needs a separator that is not empty"),
        ("X == len_(Y, r(Y))", "1:22: aggregation through recursion"),
    ],
)
def test_refusal_has_its_place(body, message):
    with pytest.raises(RuleError) as refusal:
        arrange(program(f"r(X) <= {body}", {"e": ["From", "To"]}))
    assert str(refusal.value).startswith(f"test.dl:{message}")


@pytest.mark.parametrize("engine", ENGINES)
def test_growing_text_stops_at_a_limit(engine):
    with pytest.raises(LimitError, match="10,000 characters"):
        evaluated('+ r("a"); r(J) <= r(T) & concat(T, T, J)', engine).rows("r")


@pytest.mark.parametrize("engine", ENGINES)
def test_outside_a_recursion_any_text_can_be_joined(engine):
    text = f'+ e("{"a" * 20_000}"); r(N) <= e(T) & concat(T, "/", J) & length(J, N)'
    assert list(evaluated(text, engine).rows("r")) == [(20_001,)]
