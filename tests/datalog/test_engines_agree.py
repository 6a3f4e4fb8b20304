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


def clause(rng, head, body):
    rng.shuffle(body)
    return f"{head} <= {' & '.join(body)}"


def generated_graph(rng, nodes=7):
    """`e` is often acyclic, and its rows are often in topological order."""
    pairs = {tuple(sorted(rng.sample(range(nodes), 2), reverse=True)) for _ in range(9)}
    pairs = sorted(pairs) + [
        rng.choices(range(nodes), k=2) for _ in range(rng.choice([0, 0, 1, 3]))
    ]
    if rng.random() < 0.5:
        rng.shuffle(pairs)
    lines = [f"+ e({later}, {earlier})" for later, earlier in pairs]
    lines += [f"+ n({node}); + v({node}, {rng.randrange(3)})" for node in range(nodes)]
    return lines + [f"+ f({node})" for node in rng.sample(range(nodes), 3)]


def descending_program(rng):
    """Three relations that read earlier steps freely, and this step only in their own order."""
    lines, names = generated_graph(rng), ["p", "q", "r"]
    earlier = rng.choice(
        [["e(S, E)"], ["e(S, M)", "e(M, E)"], ["n(E)", "(E < S)"], ["n(E)", "(S == E + 1)"]]
    )
    for at, name in enumerate(names):
        lines.append(f"{name}(S, X) <= v(S, X) & {rng.choice(['f(S)', '~f(S)'])}")
        for _ in range(2):
            reads = [f"{other}(E, $)" for other in names] + [f"{o}(S, $)" for o in names[:at]]
            source = rng.choice([*reads, "v(E, $)"]).replace("$", "X")
            body = ["n(S)", *earlier, source]
            if rng.random() < 0.7:
                body.append("~" + rng.choice(reads).replace("$", rng.choice("X_")))
            total = rng.choice(["min_(X)", "max_(X)", "min_(X, order_by=E)", "", "", "", ""])
            lines.append(clause(rng, f"({name}[S] == {total})" if total else f"{name}(S, X)", body))
    return "\n".join(lines), names


def closure_program(rng):
    """Each way of using a closure that has an evaluation of its own, and mixtures of them."""
    lines = [*generated_graph(rng), "c(X, Y) <= e(X, Y); c(X, Z) <= e(X, Y) & c(Y, Z)"]
    uses = ["c(X, Y)", "c(Y, X)", "c(X, Y) & c(Y, X)", "c(X, Y) & c(Y, Y)", "c(X, Y) & c(Y, Z)"]
    uses += [
        "e(X, Y) & ~c(Y, X)",
        "f(X) & n(Y) & ~c(X, Y)",
        "c(X, 2) & c(3, Y)",
        "c(Y, _) & c(X, X)",
    ]
    extras = ["f(X)", "f(Y)", "~f(Y)", "v(Y, V)", "v(X, V)", "(X < Y)", "(Y > 2)", "~c(X, 1)"]
    extras += ["~c(X, X)", "e(Y, W) & f(W)", "r0(Y)", "c(4, 1)"]
    heads = [
        "$(X)",
        "$(Y)",
        "$(X, Y)",
        "($[X] == min_(Y))",
        "($[X] == len_(Y))",
        "($[] == sum_(Y))",
    ]
    lines += ["r0(X) <= f(X)", clause(rng, "r0(X)", [rng.choice(uses), "r0(Y)"])]
    for number in range(1, 9):
        body = " & ".join([rng.choice(uses), *rng.sample(extras, rng.randint(0, 2))])
        lines.append(clause(rng, rng.choice(heads).replace("$", f"r{number}"), body.split(" & ")))
    return "\n".join(lines), [f"r{number}" for number in range(9)]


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


@pytest.mark.parametrize("seed", range(80))
@pytest.mark.parametrize("generate", [generated_program, descending_program, closure_program])
def test_generated_program(generate, seed):
    text, relations = generate(random.Random(seed))
    clauses = program(text)
    expected = {(name, row) for name, row in on_clingo(clauses) if name in relations}
    for strata, engine in [
        (stratify(clauses), "compiled"),
        *((arrange(clauses), e) for e in ENGINES),
    ]:
        model = Model(solvers(strata, engine))
        assert {(name, row) for name in relations for row in model.rows(name)} == expected, text
