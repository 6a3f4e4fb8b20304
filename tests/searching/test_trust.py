"""The search against brute force: every pipeline of a tiny catalog, on the ordinary engine."""

import json
import random
from functools import cache
from itertools import product

import pytest

from spade_logic.catalog.catalog import of_manifests
from spade_logic.checking.project import Project
from spade_logic.checking.settings import Options
from spade_logic.datalog.engines.model import Model
from spade_logic.documents.manifest import read_manifest
from spade_logic.documents.source import Source
from spade_logic.querying.goals import ANSWER, Question
from spade_logic.rulebook.rule_files import open_rulebook
from spade_logic.searching.bounds import Bounds
from spade_logic.searching.finding import goal_of
from spade_logic.searching.search import Search
from spade_logic.searching.witnesses.drafts import loaded
from spade_logic.support.errors import UndecidedError

FILE = {"type": "file"}
SEEDS = range(24)
ALWAYS_LEFT_OUT = """left_out() <= untyped(_)
left_out() <= position(_, At) & (At > 1) & ~position(_, At - 1)
left_out() <= reference(Block, At, _) & (At > 1) & ~reference(Block, At - 1, _)"""


def graphs():
    """Up to three blocks with a bare reference each, cycles, dangling codes and repeated ids."""
    for ids in [], "a", "ab", "aa", "abc", "aba", "abb", "aab", "aaa":
        sources = [[], *([f"@{name}"] for name in sorted({*ids, "z"}))]
        shapes = product(("t.range", "t.step", "t.reduce"), sources)
        for chosen in product(shapes, repeat=len(ids)):
            yield [
                {"id": f"@{name}", "name": type_name, "inputs": inputs}
                for name, (type_name, inputs) in zip(ids, chosen, strict=True)
            ]


def wirings():
    """Up to two blocks, of which one has up to two references, in every form."""
    yield []
    for ids in "a", "ab":
        explicit = product(ids, ("one", "two"), ("", "left", "right"))
        forms = [f"@{name}" for name in ids]
        forms += [{"block": f"@{b}", "output": o, "as": a} for b, o, a in explicit]
        listed = [list(each) for count in range(3) for each in product(forms, repeat=count)]
        for types, inputs in product(product(("t.pair", "t.join"), repeat=len(ids)), listed):
            blocks = [{"id": f"@{n}", "name": t} for n, t in zip(ids, types, strict=True)]
            blocks[-1]["inputs"] = inputs
            yield from (blocks, blocks[::-1])[: len(ids)]


def arguments():
    """Up to three blocks, each with its arg left out or given one of four values."""
    options = [{}, *({"size": value} for value in (1, 7, "big", None))]
    for count in range(4):
        for chosen in product(options, repeat=count):
            yield [{"id": f"@b{n}", "name": "t.sized", "args": a} for n, a in enumerate(chosen)]


# Each has its block types, its pipelines, its bound on references, clauses for the pipelines that
# the search tries and the enumeration does not, and conditions on a block A, or on A and B.
SPACES = {
    "graphs": (
        {
            "t.range": {"kind": "map", "outputs": {"each": {"type": "expansion"}}},
            "t.step": {"inputs": {"src": FILE}, "outputs": {"out": FILE}},
            "t.reduce": {
                "kind": "reduce",
                "inputs": {"items": {"type": "collection"}},
                "outputs": {"out": FILE},
            },
        },
        graphs,
        Bounds(3, 1, ("t.*",)),
        """left_out() <= explicit(_, _, _)
        left_out() <= reference(_, _, "")
        left_out() <= written(_, Name) & ~binding(Name, _)
        left_out() <= repeats(Block, First) & ~written(Block, First)
        left_out() <= dangling(_, _, One) & dangling(_, _, Other) & (One != Other)""",
        "valid(); spade_accepts(); upstream(A, B); upstream(A, A); depends_on(B, A); stuck(A); "
        "inside_map(A, B); closes(A, B); is_map(B); map_depth(A, 1); map_depth(B, 2); "
        'repeats(A, B); dangling(A, _, _); wire(B, _, A, _); finding("cycle", A); (A != B); '
        'finding("unclosed-map", B); finding("dropped-reference", A); has_type(A, "t.step"); '
        'position(A, 1); position(B, 3); on_cycle(A, B); batch_line(_, _, "unfed_input", A, _)',
    ),
    "wirings": (
        {
            "t.pair": {"outputs": {"two": FILE, "one": FILE}},
            "t.join": {"inputs": {"right": FILE, "left": FILE}, "outputs": {"one": FILE}},
        },
        wirings,
        Bounds(2, 2, ("t.*",)),
        """left_out() <= reference(_, _, Source) & ~has_type(Source, _)
        left_out() <= repeats(_, _)
        left_out() <= reference(One, _, _) & reference(Other, _, _) & (One != Other)
        left_out() <= explicit(_, _, Output) & ~declares_output("t.pair", Output, _)
        left_out() <= aimed(_, _, Input) & ~declares_input("t.join", Input, _)""",
        'valid(); spade_accepts(); wire(B, "two", A, "left"); wire(B, "one", A, "right"); '
        "feeds(A, 2, _, _); feeds(A, 1, _, _); turn(A, 1, _, 1); turn(A, _, _, 2); (A != B); "
        'contested(A, _); aimed(A, 2, _); explicit(A, 1, _); finding("overwritten-input", A); '
        'finding("unstable-wiring", A); finding("implicit-input", A); holder(A, _, 0); '
        'finding("unknown-output", A); finding("incompatible-input", A); depends_on(A, B)',
    ),
    "arguments": (
        {"t.sized": {"inputs": {"size": {"type": "number"}}}},
        arguments,
        Bounds(3, 0, ("t.*",)),
        """listed(1); listed(7); listed("big"); listed(None)
        left_out() <= argument_value(_, _, Value) & ~listed(Value)
        left_out() <= argument(_, Name, _, _) & (Name != "size")
        left_out() <= argument(_, _, "string", "null")
        left_out() <= argument(_, _, Kind, _) & (Kind == "octal")
        left_out() <= repeats(_, _)
        large(A) <= arg(A, "size", Size) & (Size > 6)
        twin(A, B) <= arg(A, "size", Size) & arg(B, "size", Size) & (A != B)
        three() <= (3 == len_(Size, arg(_, "size", Size)))""",
        'valid(); spade_accepts(); large(A); large(B); twin(A, B); three(); arg(A, "size", _); '
        'finding("missing-arg", A); finding("arg-type", B); finding("null-arg", A); (A != B)',
    ),
}


def seeded_goal(space, seed):
    rng = random.Random(f"{space}/{seed}")
    chosen = rng.sample(SPACES[space][4].split("; "), rng.randint(2, 5))
    conditions = ("~" * (rng.random() < 0.3) + each for each in chosen)
    return " & ".join(["has_type(A, _) & has_type(B, _)", *conditions])


@cache
def enumerated(space):
    """The project, and for each seed the fewest blocks of any pipeline that meets its goal."""
    types, pipelines, _, helpers, _ = SPACES[space]
    manifests = {n: read_manifest(Source.of_text(n, json.dumps(m))) for n, m in types.items()}
    project = Project(Options(), open_rulebook(), of_manifests(manifests))
    clauses = [f"met({seed}) <= {seeded_goal(space, seed)}" for seed in SEEDS]
    clauses += ['met("left out") <= left_out()', "met(Seed)"]
    solvers = Question("\n".join([helpers, *clauses]), project.book).solvers("compiled")
    fewest = {}
    for blocks in pipelines():
        model = loaded(project, json.dumps({"name": "p", "blocks": blocks})).model
        for (seed,) in Model(solvers, parent=model).rows(ANSWER):
            fewest.setdefault(seed, len(blocks))
            fewest[seed] = min(fewest[seed], len(blocks))
    return project, fewest


@pytest.mark.parametrize("space", SPACES)
@pytest.mark.slow
def test_the_goals_have_both_outcomes(space):
    _, fewest = enumerated(space)
    assert "left out" not in fewest
    assert 4 <= len(fewest) <= len(SEEDS) - 4


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("space", SPACES)
@pytest.mark.slow
def test_the_search_agrees_with_enumeration(space, seed):
    project, fewest = enumerated(space)
    _, _, bounds, helpers, _ = SPACES[space]
    text = f"{helpers}\n{ALWAYS_LEFT_OUT}\n{seeded_goal(space, seed)} & ~left_out()"
    try:
        witness = Search(project, goal_of(Question(text, project.book)), bounds).run()
    except UndecidedError as error:
        # What is not enumerated, such as a secret, could make it invalid. And the abstraction
        # cannot count values that are not among an arg's choices.
        goal = seeded_goal(space, seed)
        assert ("does not vary" in error.reason and "~" in goal) or "three()" in goal
        witness = None
    assert (witness and witness.count("- id:")) == fewest.get(seed), text
