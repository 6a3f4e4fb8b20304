import random

import clingo
import pytest
from kit import ENGINES, program

from spade_logic.datalog.engines import clingo as export
from spade_logic.datalog.engines.model import Model
from spade_logic.datalog.engines.solvers import arrange, solvers
from spade_logic.datalog.passes.strata import stratify

CONSTANTS = ["0", "1", "2", "-3", '"a"', '"b"']


def generated_program(rng):
    """Layers of mutually recursive relations, which negate and aggregate only earlier layers."""
    arity = {"e0": 2, "e1": 2, "e2": 1}
    lines = [
        f"+ {name}({', '.join(rng.choices(CONSTANTS, k=width))})"
        for name, width in arity.items()
        for _ in range(rng.randint(1, 8))
    ]
    lines += [
        "c(X, Y) <= e0(X, Y)",
        rng.choice(["c(X, Z) <= c(X, Y) & e0(Y, Z)", "c(X, Z) <= c(X, Y) & c(Y, Z)"]),
    ]
    arity["c"] = 2

    def atom(names, terms):
        name = rng.choice(names)
        return f"{name}({', '.join(rng.choices(terms, k=arity[name]))})"

    for layer in range(3):
        lower = list(arity)
        own = {f"r{layer}{n}": rng.randint(0, 3) for n in range(rng.randint(1, 3))}
        arity |= own

        for head in [*own, *rng.choices(list(own), k=4)]:
            terms = [*"XXYYZZ_", rng.choice(CONSTANTS)]
            body = [atom(list(arity), terms) for _ in range(rng.randint(1, 3))]
            bound = [each for each in "XYZ" if each in "".join(body)] or ["1"]
            left, right = rng.choice(bound), rng.choice(bound + CONSTANTS)
            extras = ["~" + atom(lower, [*bound, "_"]), f"(W == ({left} + {right}) % 3)"]
            extras.append(
                f"{rng.choice(['', '~'])}({left} {rng.choice(['<', '>=', '!=', '=='])} {right})"
            )
            body += rng.sample(extras, rng.randint(0, 2))
            rng.shuffle(body)
            lines.append(
                f"{atom([head], bound + ['W'] * ('W' in ''.join(body)))} <= {' & '.join(body)}"
            )
        function = rng.choice(
            ["len_(Y)", "sum_(Y)", "min_(Y)", "max_(Y, order_by=X)", "rank_(order_by=Y)"]
        )
        pairs = rng.choice([name for name in arity if arity[name] == 2])
        lines.append(f"(g{layer}[X] == {function}) <= {pairs}(X, Y)")
        arity[f"g{layer}"] = 2
    return "\n".join(lines), list(arity)


def on_clingo(clauses):
    control = clingo.Control(["--warn=none"])
    control.add("base", [], "\n".join(export.rules(clauses)))
    control.ground([("base", [])])
    with control.solve(yield_=True) as answers:
        (symbols,) = [answer.symbols(atoms=True) for answer in answers]
    return {
        (
            each.name,
            tuple(
                a.number if a.type == clingo.SymbolType.Number else a.string for a in each.arguments
            ),
        )
        for each in symbols
        if not each.name.startswith("_")
    }


@pytest.mark.parametrize("seed", range(150))
def test_generated_program(seed):
    text, relations = generated_program(random.Random(seed))
    clauses = program(text)
    expected = on_clingo(clauses)
    for strata, engine in [
        (stratify(clauses), "compiled"),
        *((arrange(clauses), e) for e in ENGINES),
    ]:
        model = Model(solvers(strata, engine))
        assert {(name, row) for name in relations for row in model.rows(name)} == expected, text
