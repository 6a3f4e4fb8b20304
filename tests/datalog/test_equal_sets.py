"""The pass that groups keys with equal sets of rows."""

import random

import pytest
from kit import ENGINES, evaluated

from spade_logic.datalog.engines.model import Limits

DIFFERS = "differs(A, B) <= part(A, X, Y) & member(B) & ~part(B, X, Y)"
FIRST = "(first[A] == min_(B)) <= member(A) & member(B) & ~differs(A, B) & ~differs(B, A)"


def first(parts, members, clauses, engine="compiled", **limits):
    facts = [f"+ part{row!r}" for row in parts] + [f"+ member({each})" for each in members]
    model = evaluated("\n".join([*facts, clauses]), engine, **limits)
    return dict(list(model.rows("first")))


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("both_ways", [True, False])
def test_the_rows_are_those_of_the_clauses_as_written(engine, seed, both_ways):
    chance = random.Random(seed)
    parts = {(chance.randrange(12), chance.choice([1, "1"]), "x") for _ in range(12)}
    sets = {key: {row[1:] for row in parts if row[0] == key} for key in range(1, 12)}
    fits = set.__eq__ if both_ways else set.__le__
    expected = {a: min(b for b in sets if fits(sets[a], sets[b])) for a in sets}
    clause = FIRST if both_ways else FIRST.removesuffix(" & ~differs(B, A)")
    assert first(sorted(parts, key=str), sets, f"{DIFFERS}; {clause}", engine) == expected


def test_no_pair_is_compared():
    size = 300
    parts = [(key, min(key, size // 2), 0) for key in range(size)]
    found = first(parts, range(size), f"{DIFFERS}; {FIRST}", limits=Limits(steps=20 * size))
    assert found == {key: min(key, size // 2) for key in range(size)}
