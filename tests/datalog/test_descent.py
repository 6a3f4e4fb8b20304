"""Negation and aggregates through recursion that descends an order."""

import pytest
from kit import ENGINES, evaluated, program

from spade_logic.datalog.passes.descent import Edge
from spade_logic.datalog.passes.strata import stratify
from spade_logic.support.errors import RuleError

LEVELS = """
level(B, 0) <= node(B) & ~edge(B, _)
(level[B] == max_(L)) <= edge(B, S) & level(S, K) & (L == K + 1)
node(B) <= edge(B, _); node(S) <= edge(_, S)
"""
SEATS = """
+ wants("a", 0, "x"); + wants("a", 0, "y"); + wants("a", 1, "x"); + wants("a", 1, "y")
+ wants("a", 2, "x"); + wants("b", 0, "x"); + wants("b", 0, "y"); + wants("b", 1, "y")
+ aims("b", 0, "y")
open(B, T, I) <= wants(B, T, I) & ~taken(B, T, I) & ~aims(B, T, _)
(takes[B, T] == min_(I)) <= open(B, T, I)
takes(B, T, I) <= aims(B, T, I) & wants(B, T, I)
"""
STEP_BY_STEP = """
taken(B, T + 1, I) <= takes(B, T, I)
taken(B, T + 1, I) <= taken(B, T, I) & wants(B, T, _)
"""
ALL_EARLIER = "taken(B, T, I) <= takes(B, Earlier, I) & wants(B, T, _) & (Earlier < T)"
BRACKETS = """
+ opens("m"); + opens("n"); + shuts("r"); + shuts("s")
+ edge("n", "m"); + edge("a", "n"); + edge("a", "m"); + edge("r", "a"); + edge("s", "r")
passes_on(M, M) <= opens(M)
passes_on(B, M) <= inside(B, M) & ~opens(B)
(innermost[B] == max_(M, order_by=D)) <= edge(B, S) & passes_on(S, M) & nesting(M, D)
inside(B, M) <= innermost(B, M) & ~shuts(B)
inside(R, Outer) <= closes(R, M) & inside(M, Outer)
closes(R, M) <= innermost(R, M) & shuts(R)
nesting(M, 1) <= opens(M) & ~inside(M, _)
nesting(M, D + 1) <= opens(M) & inside(M, Outer) & nesting(Outer, D)
"""


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("taken", [STEP_BY_STEP, ALL_EARLIER])
def test_each_turn_sees_what_earlier_turns_took(taken, engine):
    rows = set(evaluated(SEATS + taken, engine).rows("takes"))
    assert rows == {("a", 0, "x"), ("a", 1, "y"), ("b", 0, "y")}


@pytest.mark.parametrize("engine", ENGINES)
def test_steps_on_or_behind_a_cycle_get_no_turn(engine):
    edges = "+ edge(3, 1); + edge(3, 2); + edge(2, 1); + edge(4, 3); + edge(4, 4); + edge(5, 4)"
    model = evaluated(LEVELS + edges + "; + edge(5, 1)", engine)
    assert set(model.rows("level")) == {(1, 0), (2, 1), (3, 2)}


@pytest.mark.parametrize("engine", ENGINES)
def test_order_known_only_from_what_the_rows_must_be(engine):
    model = evaluated(BRACKETS, engine)
    assert set(model.rows("closes")) == {("r", "n"), ("s", "m")}
    assert set(model.rows("nesting")) == {("m", 1), ("n", 2)}
    assert stratify(program(BRACKETS))[-1].descent.edge == Edge("edge", 0, 1)


@pytest.mark.parametrize(
    "clauses",
    [
        "r(X) <= e(X, _) & ~r(X)",
        "r(X) <= e(X, _) & e(Y, _) & (Y <= X) & ~r(Y)",
        "r(X) <= e(X, Y) & ~r(Y); r(Y) <= e(X, Y) & r(X)",
        "r(X) <= e(X, Y) & ~r(_)",
        "(r[X] == len_(Y)) <= e(X, _) & r(X, Y)",
        "(r[X] == rank_(order_by=Y)) <= e(X, Z) & r(Z, Y)",
    ],
)
def test_any_other_such_recursion_is_refused(clauses):
    with pytest.raises(RuleError, match=r"through recursion: .* earlier step"):
        stratify(program("+ e(1, 2)\n" + clauses))
