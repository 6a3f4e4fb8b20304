"""Theorems, and the exact comparisons."""

import json
from pathlib import Path

import pytest
from kit import chain, write

pytestmark = pytest.mark.usefixtures("demo")
RULE = """\
# rule:    self-use
# message: {Block} uses itself
self_use(Block) <= depends_on(Block, Block) & has_type(Block, _)

# fails: a loop
#   - {id: "@a", name: demo.step, inputs: ["@a"]}

# passes: no loop
#   - {id: "@a", name: demo.file}
"""


def audit(run, *arguments):
    done = run("audit", *arguments, "--format=json")
    assert done.out, done.err
    return done.code, json.loads(done.out)


def results(record):
    return {each["name"]: each["result"] for each in record["theorems"]["results"]}


def edited(run, path, old, new):
    run("rules", "--copy", "copy")
    file = Path("copy", path)
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new, 1))


@pytest.mark.slow
def test_the_built_in_theorems_hold(run):
    code, record = audit(run, "--max-blocks=3", "--select=cycle")
    outcomes = list(results(record).values())
    assert (code, set(outcomes)) == (0, {"proved", "false as stated"})
    assert outcomes.count("proved") >= 10


def test_a_theorem_is_proved_refuted_or_undecided(run):
    write("true.dl", "# theorem: sound\n# never: valid() & stuck(_)\n")
    write("false.dl", "# theorem: flat\n# never: valid()\n#   & inside_map(_, _)\n# No maps.\n")
    write("open.dl", "# theorem: unpinned\n# never: valid() & pin(_, _)\n")
    assert results(audit(run, "--rules=false.dl")[1]) == {"flat": "not tried"}
    assert audit(run, "--rules=false.dl", "--max-blocks=2")[0] == 0
    assert audit(run, "--rules=true.dl", "--rules=open.dl", "--max-blocks=2")[0] == 2
    done = run("audit", "--rules=true.dl", "--rules=false.dl", "--max-blocks=4")
    assert (done.code, done.out.count("- id:")) == (1, 3)
    assert "Theorems: 1 proved, 1 refuted, for up to 4 blocks" in done.out
    assert "false.dl:1: refuted flat: No maps.\n    name: found\n" in done.out


def test_a_stated_counterexample_is_replayed(run):
    claim = '# theorem: t\n# never: stuck(_)\n# counterexample:\n#   - {id: "@a", inputs: [%s]}\n'
    write("t.dl", claim % '"@a"')
    code, record = audit(run, "--rules=t.dl")
    assert (code, results(record)) == (0, {"t": "false as stated"})
    write("t.dl", claim % "")
    code, record = audit(run, "--rules=t.dl")
    assert (code, results(record)) == (1, {"t": "not refuted"})


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("# theorem: t\n# never: valid()\n#   & stukc(_)\n", "t.dl:3:7: unknown relation stukc"),
        ("# theorem: t\n", "needs never:"),
        ("# theorem: T!\n# never: valid()\n", "lower-case words"),
        ("# theorem: valid-is-acyclic\n# never: valid()\n", "already a theorem"),
    ],
)
def test_a_bad_theorem_is_refused_with_its_place(run, text, error):
    write("t.dl", text)
    done = run("audit", "--rules=t.dl")
    assert done.code == 2
    assert error in done.err


@pytest.mark.slow
@pytest.mark.parametrize(
    ("path", "old", "new", "blocks", "shown"),
    [
        ("shared/graph.dl", "<= upstream(Block, B", "<= depends_on(Block, B", 3, "upstream("),
        (
            "shared/ports.dl",
            "+ fits(",
            '+ fits("collection", "directory")\n+ fits(',
            1,
            "collection, d",
        ),
        (
            "spade/missing-arg.dl",
            "& ~argument(",
            '& (Type != "known.dump") & ~argument(',
            1,
            "error[missing-arg]",
        ),
        ("spade/missing-arg.dl", "missing required", "lacks", 1, "lacks arg"),
        ("safety/unknown-arg.dl", "level: warning", "level: error", 1, "error[unknown-arg]"),
        ("spade/unknown-output.dl", "inputs Index output", "inputs Index", 1, "unknown-output]"),
        ("spade/duplicate-code.dl", "rename one", "drop one", 2, "drop one"),
        ("spade/batch.dl", '+ fatal("graph")', "", 1, "spade: - "),
        (
            "spade/cycle.dl",
            "# hint:",
            "withholds_lockfile() <= cycle(_)\n\n# hint:",
            1,
            "lockfile: withheld",
        ),
    ],
)
@pytest.mark.slow
def test_an_edit_is_separated_by_a_smallest_pipeline(run, path, old, new, blocks, shown):
    edited(run, path, old, new)
    code, record = audit(run, "--against=copy", "--max-blocks=4")
    smallest = record["differences"][0]
    assert (code, record["search"]["result"], smallest["inputs"]) == (1, "differ", [])
    assert smallest["example"].count("- id:") == blocks
    assert shown in "\n".join(smallest["only_ours"] + smallest["only_theirs"])


@pytest.mark.slow
def test_an_edit_is_seen_without_bounds(run):
    edited(run, "spade/missing-arg.dl", "& ~argument(", '& (Type != "known.dump") & ~argument(')
    done = run("audit", "--against=copy")
    assert done.code == 1
    assert "name: known.dump" in done.out


@pytest.mark.slow
def test_a_fix_that_writes_another_value_is_seen(run):
    edited(run, "spade/unknown-output.dl", "output = Near", "output = Output")
    misspelt = chain(2).replace('["@b0"]', '[{block: "@b0", output: frist}]')
    write("p.yaml", misspelt.replace("demo.file", "demo.pair"))
    code, record = audit(run, "--against=copy", "p.yaml")
    (ours,) = [each for each in record["differences"] if "p.yaml" in each["inputs"]]
    assert code == 1
    assert "guess:" in ours["only_ours"][0]


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("shared/graph.dl", "# ", "#  "),
        (
            "shared/graph.dl",
            "upstream(Block, Between) & depends_on(Between, Ancestor)",
            "depends_on(Block, Between) & upstream(Between, Ancestor)",
        ),
        ("shared/wiring.dl", "& brings(Block, Turn, _)", "& turn(Block, _, _, Turn)"),
    ],
)
@pytest.mark.slow
def test_an_equivalent_edit_is_proved_so(run, path, old, new):
    edited(run, path, old, new)
    done = run("audit", "--against=copy", "--max-blocks=3")
    assert done.code == 0
    assert "They are equal on every pipeline of up to 3 blocks of" in done.out


@pytest.mark.slow
def test_each_survivor_gets_an_example_that_catches_it_or_a_proof(run):
    write("self.dl", RULE.replace("_)\n", '_) & ~kind("demo.none", _) & ~is_map(Block)\n', 1))
    arguments = "--rules=self.dl", "--mutate", "--min-caught=0"
    survivors = audit(run, *arguments, "--max-blocks=2")[1]["mutation"]["survivors"]
    equal = {each["message"] for each in survivors if each["search"]["result"] == "equal"}
    examples = [each["example"] for each in survivors if each["example"]]
    assert "drop has_type(Block, _)" in equal
    assert examples
    write("self.dl", "\n".join([Path("self.dl").read_text(), *examples]))
    code, record = audit(run, *arguments)
    assert (code, {each["message"] for each in record["mutation"]["survivors"]}) == (0, equal)


@pytest.mark.slow
def test_an_edit_about_collections_is_not_called_equal(run):
    edited(
        run,
        "collection/id-convention.dl",
        '~contains(Id, ".")',
        '~contains(Id, ".") & (Id != "x7")',
    )
    code, record = audit(run, "--against=copy", "--max-blocks=1")
    assert (code, record["differences"]) == (2, [])
    assert "collections" in record["search"]["reason"]
