"""What the passes save. Each test sets a limit that the clauses as written would pass."""

from itertools import permutations

import pytest
from kit import program

from spade_logic.datalog import graphs
from spade_logic.datalog.engines import model as models
from spade_logic.datalog.engines.model import Limits, Model
from spade_logic.datalog.engines.solvers import solvers
from spade_logic.datalog.language.syntax import show
from spade_logic.datalog.passes.arranging import arrange
from spade_logic.datalog.passes.sizes import MANY, RARE, SOME, Size
from spade_logic.datalog.passes.strata import stratify

N = 2000
SIZES = {
    "colour": Size(MANY, (MANY, 30)),
    "edge": Size(MANY * SOME, (MANY, MANY)),
    "ring": Size(MANY * SOME, (MANY, MANY)),
    "wide": Size(MANY * SOME, (MANY, 30, MANY)),
    "odd": Size(MANY, (MANY,), RARE),
}
INPUTS = {
    "colour": [(node, node % 2) for node in range(N)],
    "edge": [(node, node - 1) for node in range(1, N)],
    "ring": [(node, (node * 7 + 1) % N) for node in range(N)]
    + [(n, (n + 1) % N) for n in range(N)],
    "wide": [(node - 1, "x", node) for node in range(1, N)],
    "odd": [(5,)],
}
DECLARED = "+ colour(0, 0); + edge(0, 0); + ring(0, 0); + wide(0, 0, 0); + odd(0)\n"
CLOSURES = """
up(A, B) <= edge(A, B); up(A, C) <= up(A, B) & edge(B, C)
round(A, B) <= ring(A, B); round(A, C) <= round(A, B) & round(B, C)
back(A, B) <= wide(B, _, A); back(A, C) <= wide(B, _, A) & back(B, C)
"""


def arranged(text):
    clauses = [each for each in program(DECLARED + text) if each.head.relation not in SIZES]
    return arrange(clauses, sizes=SIZES, rare={"r"})


def linear_model(text, read=INPUTS.get):
    limits = Limits(rows=4 * N, steps=20 * N)
    return Model(solvers(arranged(text), "compiled"), read, limits=limits)


def test_the_written_order_does_not_change_the_plan():
    conditions = ["colour(A, C)", "colour(B, C)", "edge(A, B)", "~odd(B)", "(A > 3)"]
    bodies = (" & ".join(order) for order in permutations(conditions))
    plans = {tuple(map(show, arranged(f"r(A) <= {body}")[-1].clauses[0].body)) for body in bodies}
    assert len(plans) == 1


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("r(A, B) <= colour(A, C) & colour(B, C) & edge(A, M) & edge(M, B)", N - 2),
        ("r(A) <= colour(A, C) & colour(B, C) & (B > 3)", N),
        ("r(A, C) <= edge(A, _) & colour(_, C)", 2 * (N - 1)),
        ("same(A, B) <= colour(A, C) & colour(B, C); r(A) <= same(A, B) & edge(A, B)", 0),
        ("same(A, B) <= colour(A, C) & colour(B, C); r(A) <= ~same(A, B) & edge(A, B)", N - 1),
        ("r(A) <= up(A, A)", 0),
        ("r(A) <= round(A, A)", N),
        ("(r[A] == min_(B, order_by=C)) <= round(A, B) & round(B, A) & colour(B, C)", N),
        ("r(A) <= round(A, B) & round(B, A) & colour(B, 1)", N),
        ("r(A) <= up(A, B) & colour(B, 1)", N - 2),
        ("r(A, C) <= up(A, B) & colour(B, C)", 2 * N - 3),
        ("r(A, B) <= up(A, B) & odd(B) & colour(A, _)", N - 6),
        ("r(A) <= ring(A, B) & ~up(A, B) & (B == A + 1)", N - 1),
        ("r(B) <= back(10, B)", 10),
        ("here(A, B) <= up(A, B); here(A, A) <= colour(A, _); r(B) <= here(10, B)", 11),
    ],
)
def test_work_stays_linear(text, rows):
    assert len(linear_model(CLOSURES + text).rows("r")) == rows


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("r(A) <= colour(A, _) & edge(A, B) & odd(B)", ["odd"]),
        ("all(1, A) <= edge(A, _); all(2, A) <= colour(A, _); r(A) <= all(2, A)", ["colour"]),
    ],
)
def test_what_no_row_needs_is_not_read(text, read):
    asked = []
    assert not linear_model(text, lambda name: asked.append(name) or []).rows("r")
    assert asked == read


def test_a_negated_fact_is_tested_before_anything_is_derived():
    model = linear_model("seldom(A) <= odd(A) & edge(A, _); r(A) <= seldom(A) & ~odd(5)")
    assert not model.rows("r")
    assert "edge" not in model


SPREAD = """
    has(A, C) <= colour(A, C) & odd(A); has(A, 7) <= colour(A, _); + has(1990, 8)
    has(A, C) <= edge(A, B) & has(B, C) & ~colour(A, C + 2)
    view(A, C) <= has(A, C); view(A, 9) <= edge(A, 3)
"""


@pytest.mark.parametrize(
    ("text", "whole"),
    [
        ("r(A) <= has(A, 1)", False),
        ("r(A) <= edge(A, _) & ~has(A, 8)", False),
        ("r(A, C) <= colour(A, C) & view(A, C)", False),
        ("r(A, C) <= colour(A, K) & (C == K + 8) & view(A, C)", False),
        ("r(A) <= edge(A, B) & ~has(A, B)", True),  # Too many values.
        ("r(A, C) <= odd(A) & has(A, C)", True),
    ],
)
def test_a_lookup_solves_only_its_partition(text, whole):
    model = linear_model(SPREAD + text)
    clauses = [
        each for each in program(DECLARED + SPREAD + text) if each.head.relation not in SIZES
    ]
    as_written = Model(solvers(stratify(clauses), "compiled"), INPUTS.get)
    assert sorted(model.rows("r")) == sorted(as_written.rows("r")) != []
    assert ("has" in model) == whole


def test_pairs_are_tested_in_chunks(monkeypatch):
    monkeypatch.setattr(graphs, "_TARGETS_AT_ONCE", 3)
    graph = graphs.Digraph([*range(1, 10), 0], [*range(9), 2])
    pairs = [(start, target) for start in range(11) for target in range(11)]
    expected = {(start, target) for start in range(10) for target in range(max(start, 3))}
    assert set(graph.connected(pairs)) == expected


def test_large_inputs_are_let_go_and_read_at_most_twice(monkeypatch):
    monkeypatch.setattr(models, "_LARGE", 1)
    monkeypatch.setattr(models, "_LARGE_ONES_KEPT", 3)
    asked = []
    model = Model({}, lambda name: asked.append(name) or [(name,)])
    assert [model.rows(name) for name in "abcdef"] == [[(name,)] for name in "abcdef"]
    assert "a" not in model
    for name in "abcdef" * 3:
        model.rows(name)
    assert "".join(asked) == "abcdefabc"


def test_the_longest_clause_allowed_compiles():
    joins = [f"edge(A{n}, A{n + 1})" for n in range(15)]
    tests = [f"(A0 + {n} > A15 + 1)" for n in range(24)]
    text = f"r(A0) <= odd(A0); r(A0) <= r(A15) & {' & '.join(joins + tests)}"
    assert len(linear_model(text).rows("r")) == 1 + (N - 6) // 15
