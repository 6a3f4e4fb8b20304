import random

import clingo
import pytest
from kit import ENGINES, program, seeds

from spade_logic.datalog.engines import clingo as export
from spade_logic.datalog.engines import quotient
from spade_logic.datalog.engines.model import Limits, Model
from spade_logic.datalog.engines.quotient import Quotient, QuotientProgram
from spade_logic.datalog.engines.solvers import solvers
from spade_logic.datalog.language.values import FILES, in_order
from spade_logic.datalog.passes import sharing
from spade_logic.datalog.passes.arranging import arrange
from spade_logic.datalog.passes.file_column import with_file_column
from spade_logic.datalog.passes.locality import columns_with_many_values
from spade_logic.datalog.passes.quotient import over_approximate
from spade_logic.datalog.passes.sizes import MANY, Size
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
    edge = rng.choice(["e(X, Y)", "e(X, Y)", "wide(Y, _, X)", "wide(X, 1, Y)"])
    lines = [*generated_graph(rng), f"c(X, Y) <= {edge}; c(X, Z) <= {edge} & c(Y, Z)"]
    lines.append("wide(X, V, Y) <= e(X, Y) & v(X, V)")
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
    lines.append(clause(rng, "r9(X, V)", [rng.choice(uses[:2]), "v(Y, V)"]))
    related = rng.sample(["~c(X, Y)", "~c(Y, X)", "c(X, Y)", "c(Y, X)", "(X != Y)", "f(X)"], 3)
    lines.append(clause(rng, "(r10[X] == min_(Y))", ["v(X, V)", "v(Y, V)", *related]))
    return "\n".join(lines), [f"r{number}" for number in range(11)]


def arrange_unseen(clauses, rare):
    """Plan as for a rule file, where some of the facts are large inputs that are read later."""
    inputs = [each for each in clauses if each.head.relation in ("e", "n", "e0", "e1")]
    sizes = {each.head.relation: Size(MANY, (MANY, 3)[: len(each.head.terms)]) for each in inputs}
    rules = [each for each in clauses if each not in inputs]
    return [*stratify(inputs), *arrange(rules, sizes=sizes, rare=rare)]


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


@pytest.mark.parametrize("seed", seeds(15, 80))
@pytest.mark.parametrize("generate", [generated_program, descending_program, closure_program])
def test_generated_program(generate, seed):
    text, relations = generate(random.Random(seed))
    clauses = program(text)
    expected = {(name, row) for name, row in on_clingo(clauses) if name in relations}
    rare = set(random.Random(seed).sample(relations, 2))
    for strata, engine in [
        (stratify(clauses), "compiled"),
        (arrange_unseen(clauses, rare), "compiled"),
        *((arrange(clauses), e) for e in ENGINES),
    ]:
        model = Model(solvers(strata, engine))
        assert {(name, row) for name in relations for row in model.rows(name)} == expected, text


def assert_files_stay_apart(strata, files, relations, engine):
    """One model of all these files' inputs gives each file the rows that it has alone."""
    static = set()
    for stratum in strata:
        static.update(stratum.relations if stratum.reads <= static else ())
    alone = solvers(strata, "compiled")
    shared = Model({name: solver for name, solver in alone.items() if name in static})
    tables = {FILES: [(file,) for file in range(len(files))]}
    for file, inputs in enumerate(files):
        for name, rows in inputs.items():
            tables.setdefault(name, []).extend((file, *row) for row in rows)
    together = Model(solvers([*with_file_column(strata, static)], engine), tables.get, shared)
    together.by_file = True
    models = [Model(alone, inputs.get) for inputs in files]
    for name in set(relations) - static:
        expected = {(file, *row) for file, model in enumerate(models) for row in model.rows(name)}
        assert in_order(together.rows(name)) == in_order(expected), name


@pytest.mark.parametrize("seed", seeds(8, 25))
@pytest.mark.parametrize("generate", [generated_program, descending_program, closure_program])
def test_a_file_column_keeps_files_apart(generate, seed):
    rng = random.Random(seed)
    text, relations = generate(rng)
    clauses = program(text)
    derived = {each.head.relation for each in clauses if each.body}
    tables = {}
    for each in clauses:
        if each.head.relation not in derived:
            tables.setdefault(each.head.relation, {})[each.head.terms] = None
    tables = {name: rows for name, rows in tables.items() if rng.random() < 0.7}
    files = [
        {name: [row for row in rows if rng.random() < share] for name, rows in tables.items()}
        for share in (0.6, 0, 1, 0.6)
    ]
    sizes = {name: Size(MANY, (MANY,) * len(min(rows, key=len))) for name, rows in tables.items()}
    strata = arrange([each for each in clauses if each.head.relation not in tables], sizes=sizes)
    assert_files_stay_apart(strata, files, set(relations) - set(tables), ENGINES[seed % 8 == 0])


KEYED = {"t": (MANY, 3), "link": (MANY, 3, MANY), "tag": (MANY, 3)}


def keyed_rows(rng):
    """Few enough values that many keys are alike, and neighbours that repeat or are unknown."""
    keys = [f"k{number}" for number in range(12)]
    links = [(key, at, rng.choice([*keys[:3], "?"])) for key in keys for at in range(3)]
    return {
        "t": [(key, rng.randrange(2)) for key in keys[1:]],
        "link": [link for link in links if rng.random() < 0.9 - 0.3 * link[1]],
        "tag": [(key, 0) for key in rng.sample(keys, 2)],
    }


def local_program(rng):
    """Mostly clauses about one key and its neighbours; some just miss being local."""
    lines, atoms = ["+ s(0, 1); + s(1, 1); + s(1, 2)"], ["t($, X)", "tag($, Y)", "tag($, _)"]
    near_misses = ['(N != "k1")', "(N < K)", "link(N, X, K)", 'link(K, _, "k0")', "link(N, _, M)"]
    heads = {"$, X": "K, X", "$, Y": "K, Y", "$, X, N": "K, X, N", "$, N": "K, N", "$": "K"}
    for number in range(8):
        columns, name = rng.choice(list(heads)), f"r{number}"
        for _ in range(rng.randint(1, 2)):
            body = ["link(K, Y, N)", rng.choice(["t(K, X)", "t(N, X)", "link(K, X, N)"])]
            for atom in rng.sample(atoms, rng.randint(0, 2)):
                body.append(rng.choice(["", "~"]) + atom.replace("$", rng.choice("KKN")))
            body += rng.sample(["s(X, Y)", "~s(Y, X)", "(X <= Y)"], rng.randint(0, 1))
            body += rng.sample(near_misses, rng.random() < 0.15)
            keys, _, last = heads[columns].rpartition(", ")
            total = rng.choice([f"min_({last})", "len_(Y)", "len_(N)", "max_(X, order_by=N)"])
            folds = keys and rng.random() < 0.25
            head = f"({name}[{keys}] == {total})" if folds else f"{name}({heads[columns]})"
            lines.append(clause(rng, head, body))
        atoms.append(f"{name}({columns})")
    return "\n".join(lines), [f"r{number}" for number in range(8)]


@pytest.mark.parametrize("seed", [*seeds(20, 79), 1056])  # In 1056, two sharings read each other.
def test_keys_with_equal_inputs_share_their_work(seed, monkeypatch):
    monkeypatch.setattr(sharing, "_COST_OF_READING", 0)
    rng = random.Random(seed)
    text, relations = local_program(rng)
    sizes = {name: Size(MANY, distinct) for name, distinct in KEYED.items()}
    static = Model({})
    every = None
    for inputs in [keyed_rows(rng) for _ in range(3)]:
        facts = "".join(f"+ {name}{row}\n" for name, rows in inputs.items() for row in rows)
        clauses = program(facts + text)
        rules = [each for each in clauses if each.head.relation not in KEYED]
        every = every or solvers(arrange(rules, sizes=sizes), ENGINES[seed % 8 == 0])
        model = Model(every, inputs.get, static)
        found = {(name, row) for name in reversed(relations) for row in model.rows(name)}
        assert found == {each for each in on_clingo(clauses) if each[0] in relations}, text


@pytest.mark.parametrize("seed", seeds(8, 25))
def test_keys_share_their_work_across_files(seed, monkeypatch):
    monkeypatch.setattr(sharing, "_COST_OF_READING", 0)
    rng = random.Random(seed)
    text, relations = local_program(rng)
    sizes = {name: Size(MANY, distinct) for name, distinct in KEYED.items()}
    clauses = program("+ t(0, 0); + tag(0, 0); + link(0, 0, 0)\n" + text)[3:]
    files = [keyed_rows(rng) for _ in range(4)]
    assert_files_stay_apart(arrange(clauses, sizes=sizes), files, relations, "compiled")


def spreading_program(rng):
    """Recursions along links. Most keep their last column; some just miss doing so."""
    bases = ["has(K, X) <= t(K, X)", "has(K, 2) <= tag(K, _)", '+ has("k3", 1)']
    steps = ["gets(K, Y, X) & ~tag(K, X)", "gets(K, _, X) & t(K, Y) & (X >= Y)"]
    steps += ["gets(K, Y, X) & has(K, X)", "gets(K, X, Y)", "gets(K, X, _) & has(K, 0)"]
    lines = [*rng.sample(bases, 2), "gets(K, Y, X) <= link(K, Y, N) & has(N, X)"]
    lines += [f"has(K, X) <= {step}" for step in rng.sample(steps[: rng.choice([3, 3, 5])], 2)]
    lines += ["r0(K, X) <= gets(K, 1, X)", "r0(K, 0) <= tag(K, _)"]
    uses = ["has(K, X)", "~has(K, X)", "has(K, 1)", "~gets(K, _, 2)", "r0(K, X)", "~r0(K, 1)"]
    lines += [f"r{n}(K, X) <= link(K, X, _) & {rng.choice(uses)}" for n in range(1, 5)]
    return "\n".join(lines), [f"r{number}" for number in range(1, 5)]


@pytest.mark.parametrize("seed", range(20))
def test_partitions_equal_the_whole(seed):
    rng = random.Random(seed)
    text, relations = spreading_program(rng)
    sizes = {name: Size(MANY, distinct) for name, distinct in KEYED.items()}
    files = [keyed_rows(rng) for _ in range(2)]
    facts = "".join(f"+ {name}{row}\n" for name, rows in files[0].items() for row in rows)
    clauses = program(facts + text)
    strata = arrange([each for each in clauses if each.head.relation not in KEYED], sizes=sizes)
    model = Model(solvers(strata, "compiled"), files[0].get)
    found = {(name, row) for name in relations for row in model.rows(name)}
    assert found == {each for each in on_clingo(clauses) if each[0] in relations}, text
    assert_files_stay_apart(strata, files, relations, "compiled")


@pytest.mark.parametrize("seed", seeds(20, 200))
@pytest.mark.parametrize("generate", [local_program, spreading_program])
def test_the_quotient_has_the_image_of_every_row(generate, seed, monkeypatch):
    monkeypatch.setattr(sharing, "_COST_OF_READING", MANY)
    monkeypatch.setattr(quotient, "_MOST_STEPS", 5000 * (seed % 4))
    rng = random.Random(seed)
    text, relations = generate(rng)
    sizes = {name: Size(MANY, distinct) for name, distinct in KEYED.items()}
    clauses = program("+ t(0, 0); + tag(0, 0); + link(0, 0, 0)\n" + text)[3:]
    strata, inputs = arrange(clauses, sizes=sizes), keyed_rows(rng)
    every, static = solvers(strata, "compiled"), {"s"}
    columns = columns_with_many_values(strata, sizes, MANY)
    merged = {name: each for name, each in columns.items() if name not in static}
    derivable = solvers(over_approximate(strata, merged, static), "compiled")
    tables = Model({name: every[name] for name in static & every.keys()})
    plain, bounded = Model(every, inputs.get), Model(every, inputs.get, tables)
    small = Quotient(QuotientProgram(derivable, merged, "t", derivable.keys()), bounded)
    bounded.upper_bound, class_of = small.rows_if_quick, dict(inputs["t"])
    for name in reversed(relations):
        assert in_order(bounded.rows(name)) == in_order(plain.rows(name)), text
        for row in plain.rows(name):
            image = (class_of.get(v, "") if at in merged[name] else v for at, v in enumerate(row))
            assert tuple(image) in small.rows(name), text


def test_a_thousand_alike_keys_are_solved_as_one():
    text = "+ t(0, 0)\n(r[K] == len_(X)) <= t(K, X) & t(K, Y) & t(K, Z) & t(K, W) & (X + Y < Z + W)"
    strata = arrange(program(text + "; a(K) <= r(K, 4)")[1:], sizes={"t": Size(MANY, (MANY, 5))})
    inputs = {"t": [(key, value) for key in range(1000) for value in range(5)]}
    model = Model(solvers(strata, "compiled"), inputs.get, limits=Limits(steps=5000))
    assert sorted(model.rows("r")) == [(key, 5) for key in range(1000)]
