"""Proofs and reasons on generated programs, checked against the model alone."""

import random
from itertools import product

import pytest
from kit import program
from test_engines_agree import closure_program, descending_program, generated_program

from spade_logic.datalog.engines.matching import matches
from spade_logic.datalog.engines.model import Model
from spade_logic.datalog.engines.solvers import solvers
from spade_logic.datalog.language.syntax import evaluate, show
from spade_logic.datalog.passes.closures import find_closures
from spade_logic.datalog.passes.strata import stratify
from spade_logic.datalog.proofs.lookups import Lookups
from spade_logic.datalog.proofs.prover import Prover
from spade_logic.datalog.proofs.search import Fact, Search
from spade_logic.datalog.proofs.why_not import obstacles

pytestmark = [
    pytest.mark.parametrize("seed", range(25)),
    pytest.mark.parametrize("generate", [generated_program, descending_program, closure_program]),
]


def searched(clauses):
    strata = stratify(clauses)
    model = Model(solvers(strata, "compiled"))
    return model, Search(clauses, Lookups(model, find_closures(strata)))


def holds(condition, bindings, model):
    return any(True for _ in matches(condition, bindings, model.matching))


def test_every_row_has_a_proof_that_ends(generate, seed):
    text, relations = generate(random.Random(seed))
    model, search = searched(program(text))
    prover, proved = Prover(search), set()

    def verify(fact, above):
        assert fact not in above, text
        way = prover.step(fact)
        if fact in proved or way is None:
            return
        keys = way.clause.head.terms[: -1 if way.clause.aggregate else None]
        for bindings, _ in way.solutions:
            assert tuple(evaluate(key, bindings) for key in keys) == fact.row[: len(keys)]
            assert all(holds(condition, bindings, model) for condition in way.clause.body), text
        for premise in way.premises:
            assert premise.row in set(model.rows(premise.relation))
            verify(premise, {*above, fact})
        proved.add(fact)

    for name in relations:
        for row in model.rows(name):
            verify(Fact(name, row), set())
    assert proved


def test_every_missing_row_has_a_true_obstacle_in_any_order_of_a_body(generate, seed):
    rng = random.Random(seed)
    text, relations = generate(rng)
    clauses = program(text)
    model, search = searched(clauses)
    _, reversed_search = searched([each._replace(body=each.body[::-1]) for each in clauses])
    for name in (each for each in relations if each in search.clauses):
        width = len(search.clauses[name][0].head.terms)
        missing = [
            r for r in product([0, 1, 2, "a"], repeat=width) if r not in set(model.rows(name))
        ]
        for row in rng.sample(missing, min(4, len(missing))):
            one, other = (
                obstacles(s, name, dict(enumerate(row))) for s in (search, reversed_search)
            )
            assert [o.condition and show(o.condition) for o in one] == [
                o.condition and show(o.condition) for o in other
            ]
            for clause, condition, attempts, _, met in one:
                if condition:
                    assert not any(holds(condition, each, model) for each in attempts), text
                    assert all(holds(each, attempts[0], model) for each in met)
                else:
                    assert clause.aggregate or search.cycle_before(clause, attempts[0]), text
