"""Theorems, and the exact comparisons."""

import json
from functools import cache
from pathlib import Path

import pytest
from kit import chain, pipeline, write

from spade_logic.auditing.cases import Examples
from spade_logic.auditing.other_rules import other_rules
from spade_logic.auditing.proving import theorems_record
from spade_logic.checking.project import Project
from spade_logic.checking.settings import Options
from spade_logic.rulebook.examples import Theorem
from spade_logic.rulebook.rule_files import open_rulebook
from spade_logic.searching.bounds import Bounds, Effort
from spade_logic.searching.witnesses.drafts import loaded
from spade_logic.support.errors import Place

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


@cache
def built_in():
    """The built-in theorems, and a project with the examples' block types."""
    project = Examples(Project(Options(), open_rulebook())).demo_project
    return {each.name: each for each in project.book.theorems}, project


def tried(theorem, **bounds):
    project = built_in()[1]
    (result,) = theorems_record([theorem], project, project, Effort(Bounds(**bounds)))["results"]
    return result


def stated(never):
    return Theorem("t", "", never, "", Place("t.dl", 1, 1), {})


# The rules that each theorem about valid() rests on.
RESTS_ON = {
    "valid-is-acyclic": ["cycle"],
    "valid-references-resolve": ["unresolved-code"],
    "valid-ids-are-distinct": ["duplicate-code"],
    "valid-feeds-every-input": ["incompatible-input"],
    "valid-feeds-each-input-once": ["overwritten-input"],
    "valid-maps-are-reduced": ["unclosed-map"],
    "valid-maps-form-a-chain": ["mixed-contexts"],
    "valid-depth-is-limited": ["nesting-depth"],
    "valid-is-accepted": ["cycle"],
}


@pytest.mark.slow
def test_the_built_in_theorems_hold():
    theorems, project = built_in()
    record = theorems_record(list(theorems.values()), project, project, Effort(Bounds(blocks=3)))
    outcomes = {each["name"]: each["result"] for each in record["results"]}
    assert set(outcomes.values()) == {"proved", "false as stated"}, outcomes
    assert list(outcomes.values()).count("proved") >= 10
    assert {name for name, each in theorems.items() if "valid()" in each.never} == set(RESTS_ON)


@pytest.mark.slow
@pytest.mark.parametrize("name", RESTS_ON)
def test_a_theorem_fails_without_the_rules_that_it_rests_on(name):
    theorem = built_in()[0][name]
    others = " & ".join(f'(Rule != "{rule}")' for rule in RESTS_ON[name])
    error = f'other_error() <= fault(F, _, _) & finding_of(F, Rule, "error") & {others}\n'
    weaker = theorem._replace(never=error + theorem.never.replace("valid()", "~other_error()"))
    types = "demo.file", "demo.step", "demo.join", "demo.range", "demo.reduce"
    assert tried(weaker, types=types)["result"] == "refuted"


@pytest.mark.parametrize(
    ("never", "result", "reason"),
    [
        ("spade_accepts() & map_depth(_, 3)", "vacuous", "no pipeline within the bounds meets"),
        ("map_depth(B, 3) & ~stuck(B)", "vacuous", "no pipeline within the bounds meets"),
        ('spade_accepts() & block(_, "demo.bad_map")', "vacuous", "about demo.bad_map"),
        ("inside_map(B, M) & ~upstream(B, M)", "proved", ""),
    ],
)
def test_a_theorem_whose_premise_cannot_be_met_is_vacuous(never, result, reason):
    found = tried(stated(never), blocks=2, types=("demo.range", "demo.split"))
    assert found["result"] == result
    assert reason in found.get("reason", "")


@pytest.mark.slow
def test_a_theorem_is_proved_refuted_undecided_or_vacuous(run):
    write("true.dl", "# theorem: sound\n# never: valid() & stuck(_)\n")
    write("false.dl", "# theorem: flat\n# never: valid()\n#   & inside_map(_, _)\n# No maps.\n")
    write("open.dl", "# theorem: unpinned\n# never: valid() & pin(_, _)\n")
    assert results(audit(run, "--rules=false.dl")[1]) == {"flat": "not tried"}
    assert audit(run, "--rules=false.dl", "--max-blocks=2")[0] == 0
    assert audit(run, "--rules=true.dl", "--rules=open.dl", "--max-blocks=2")[0] == 2
    code, record = audit(run, "--rules=false.dl", "--max-blocks=1")
    assert (code, results(record)) == (2, {"flat": "vacuous"})
    done = run("audit", "--rules=true.dl", "--rules=false.dl", "--max-blocks=4")
    assert (done.code, done.out.count("- id:")) == (1, 3)
    assert "Theorems: 1 proved, 1 refuted, for up to 4 blocks" in done.out
    assert "false.dl:1: refuted flat: No maps.\n    name: found\n" in done.out


def test_a_theorem_may_state_its_own_bounds(run):
    write("t.dl", "# theorem: t\n# never: map_depth(_, 2)\n# blocks: 3\n# types: demo.split\n")
    done = run("audit", "--rules=t.dl", "--max-blocks=1")
    assert done.code == 1
    assert "refuted t, for up to 3 blocks of 1 type, each with up to 2 references" in done.out


@pytest.mark.slow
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
        ("# theorem: t\n# never: valid()\n# blocks: many\n", "blocks: takes the most"),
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
        ("shared/values.dl", '"wgs84, ', '"etrs89, wgs84, ', 1, "etrs89"),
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


def test_other_rules_are_observed_under_their_own_headers():
    project = built_in()[1]
    book = open_rulebook()
    book.rules["unknown-key"] = book.rules["unknown-key"]._replace(level="error")
    subject = loaded(project, pipeline('{id: "@a", name: demo.file, note: x}'))
    ours, theirs = other_rules(book, {}, project).apart(subject)
    assert "warning[unknown-key]" in dict(ours)["unknown-key"]
    assert "error[unknown-key]" in dict(theirs)["unknown-key"]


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
