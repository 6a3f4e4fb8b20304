"""What an example can state, inline or in a golden file."""

import json
from pathlib import Path

import pytest
from kit import write

from spade_logic.auditing import expectations
from spade_logic.auditing.audit import Audit
from spade_logic.auditing.cases import Examples
from spade_logic.auditing.scope import Scope
from spade_logic.checking.project import Project
from spade_logic.checking.settings import Options
from spade_logic.rulebook.rule_files import open_rulebook

RULE = """\
# rule: big
# level: warning
# message: {Block} is big
# at: Block args size
big(Block) <= arg(Block, "size", Size) & (Size > 10)

# hint: use {Most}
# when: Most == 10
# fix: write Block args size = Most

# passes: small
#   - {id: "@a", name: demo.tuned, args: {size: 10}}

# fails: big
#   - {id: "@a", name: demo.tuned, args: {size: 11}}
"""
REPORT = """\
  warning[big] at 1:45 `11`
    @a is big
    hint: use 10
    fix: 1:45 `11` becomes `10`
"""
GOLDEN = f"""\
# What the examples in r.dl report. Written by: spade-logic audit --update

passes: small
  no finding

fails: big
{REPORT}"""
INLINE = RULE + "# expect:\n" + "".join(f"# {line}\n" for line in REPORT.splitlines())
CHAIN = """\
# shows: a chain
#   - {id: "@a", name: demo.file}
#   - {id: "@b", name: demo.step, inputs: ["@a"]}
#   - {id: "@c", name: demo.step, inputs: ["@b"]}
# answers: upstream("@c", Ancestor)
#   "@b"
#   "@a"
# answers: upstream("@a", _)
# answers: depends_on("@b", "@a")
#   yes
"""
CHANGES = [
    ("is big", "is large"),
    ("# level: warning\n", ""),
    ("# at: Block args size\n", ""),
    ("use {Most}", "try {Most}"),
    ("# fix:", "# guess:"),
    ("size = Most", "label = Most"),
]


def audit(run, *options):
    code, out, err = run("audit", "--rules=r.dl", "--format=json", *options)
    assert err == ""
    record = json.loads(out)
    assert code == (not record["passed"])
    return record


def failures(run, *options):
    return [(each["kind"], each["line"]) for each in audit(run, *options)["examples"]["failures"]]


@pytest.mark.slow
def test_update_writes_a_golden_file_once(run):
    write("r.dl", RULE)
    assert audit(run)["passed"]
    assert not Path("r.golden").exists()
    assert audit(run, "--update")["updated"] == ["r.golden"]
    assert Path("r.golden").read_text() == GOLDEN
    write("r.dl", "# Lines may move.\n\n" + RULE)
    assert audit(run, "--update")["updated"] == []


@pytest.mark.parametrize(("old", "new"), CHANGES)
@pytest.mark.parametrize("kind", ["golden", "example"])
@pytest.mark.slow
def test_any_visible_change_fails(run, kind, old, new):
    rule = INLINE if kind == "example" else RULE
    write("r.dl", rule)
    assert audit(run, "--update")["passed"]
    write("r.dl", rule.replace(old, new, 1))
    assert [found for found, _ in failures(run)] == [kind]
    assert audit(run, "--update")["passed"] == (kind == "golden")


def test_failure_comes_first_with_the_lines_that_differ(run):
    write("r.dl", RULE.replace("use {", "try {"))
    write("r.golden", GOLDEN)
    lines = run("audit", "--rules=r.dl").out.splitlines()
    assert lines[0] == "Audit failed: 1 rule and 1 clause in r.dl."
    assert lines[3].startswith('  r.dl:14:10: "big" differs from its golden entry')
    assert lines[5:7] == ["    -   hint: use 10", "    +   hint: try 10"]
    assert len(lines) < 15


@pytest.mark.slow
def test_stale_missing_and_repeated_entries_fail(run):
    write("r.dl", RULE.replace("passes: small", "passes: tiny"))
    write("r.golden", GOLDEN + "fails: big\n" + REPORT)
    assert failures(run) == [("stale-entry", 3), ("stale-entry", 11), ("golden", 11)]
    write("r.golden", "")
    assert failures(run) == [("golden", 11), ("golden", 14)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.slow
def test_golden_file_as_an_editor_saves_it(run, encoding):
    write("r.dl", RULE.replace("big\n#   -", "größer\n#   -"))
    write("r.golden", GOLDEN.replace(": big", ": größer").replace("\n", " \r\n").encode(encoding))
    assert failures(run) == []


@pytest.mark.slow
def test_examples_may_share_a_title(run):
    write("r.dl", RULE + '# fails: big\n#   - {id: "@b", name: demo.tuned, args: {size: 12}}\n')
    assert audit(run, "--update")["passed"]
    assert "fails: big (2)\n" in Path("r.golden").read_text()


def test_update_does_not_excuse_an_example_that_says_otherwise(run):
    write("r.dl", RULE.replace("size: 11", "size: 9"))
    assert failures(run, "--update") == [("example", 14)]


def test_answers_are_all_the_rows_of_a_goal(run):
    write("r.dl", CHAIN)
    assert failures(run) == []
    write("r.dl", CHAIN.replace('#   "@a"\n', "").replace('("@a", _)', '("@b", _)'))
    assert [each["details"][-1] for each in audit(run)["examples"]["failures"]] == [
        '  "@b"',
        "+ yes",
    ]


def test_example_that_asserts_nothing_fails(run):
    write("r.dl", CHAIN.partition("# answers")[0])
    assert "asserts nothing" in audit(run, "--update")["examples"]["failures"][0]["message"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("upstream(", "upstraem(", "r.dl:5:12: unknown relation upstraem; did you mean upstream?"),
        ("shows", "fails", "r.dl:1:10: fails: belongs below a # rule: header"),
        ("#   yes", "# select: cycle\n# ignore: cycle", "r.dl:1:10: this example does not load"),
    ],
)
def test_malformed_example_is_an_error_with_its_place(run, old, new, message):
    write("r.dl", CHAIN.replace(old, new, 1))
    code, _, err = run("audit", "--rules=r.dl")
    assert (code, err.startswith(f"Error: {message}")) == (2, True), err


@pytest.mark.slow
def test_selection_states_those_rules_and_spades_output(run):
    write("r.dl", RULE + "# select: big, missing-arg\n")
    assert audit(run, "--update")["passed"]
    golden = Path("r.golden").read_text()
    assert golden.count("error[missing-arg]") == 2
    assert golden.endswith(
        '  spade: - block <@a> missing required arg "fast"\n  lockfile: written\n'
    )


def test_name_of_no_rule_is_a_static_fault(run):
    write("r.dl", RULE + "# ignore: missing-args\n")
    assert [each["message"] for each in audit(run)["static"]] == [
        "no rule or group is called missing-args; did you mean missing-arg?"
    ]


@pytest.mark.slow
def test_mutant_is_caught_only_if_an_example_fails(run):
    def survivors():
        return [
            each["message"] for each in audit(run, "--mutate", "p.yaml")["mutation"]["survivors"]
        ]

    second = '#   - {id: "@b", name: demo.file, args: {other: 50}}\n'
    either = 'big(Block) <= arg(Block, "other", 50)\n'
    write("p.yaml", "name: p\nblocks: [{id: '@a', name: demo.file, args: {other: 50}}]")
    write("spade-logic.toml", "blocks = ['r.blocks.yaml']")
    write("r.blocks.yaml", "{spade_logic_snapshot: 1, block_types: {demo.file: {}}}")
    write("r.dl", RULE + second + either)
    assert "(Size > 10) becomes (Size > 11)" in survivors()
    assert "drop the clause for big(Block)" in survivors()
    audit(run, "--update")
    assert survivors() == []


@pytest.mark.slow
def test_failing_example_catches_nothing(run):
    write("r.dl", RULE.replace("size: 11", "size: 9").replace("size: 10}", "size: 99}"))
    assert audit(run, "--mutate")["mutation"]["caught"] == 0


@pytest.mark.slow
def test_file_of_facts_is_counted_apart(run):
    write("r.dl", RULE)
    write("data.dl", '# public: bucket(Name: text)\n+ bucket("a")\n+ bucket("b")\n')
    record = audit(run, "--rules=data.dl", "--mutate")
    assert record["figures"]["data_facts_by_file"] == {"data.dl": 2}
    assert (record["figures"]["clauses"], record["mutation"]["percent"]) == (1, 100)


@pytest.mark.slow
def test_goal_sees_its_own_files_helper_and_the_examples_selection(run):
    helper = "# relation: stuck(Block: block, Size: value)\nstuck(B, S) <= arg(B, _, S)\n"
    goals = '# answers: stuck(B, S)\n#   "@a", 11\n# answers: reported("missing-arg", _)\n'
    write("r.dl", RULE + goals + "# ignore: missing-arg\n" + helper)
    assert failures(run) == []


@pytest.mark.slow
def test_figures_count_clauses_widths_and_blanks(run):
    helper = "# public: sources(Block: block, Count: number)\n"
    helper += "sources(B, N) <= block(B, _) & (N == len_(S, wire(S, _, B, _)))\n"
    write("r.dl", RULE + helper)
    figures = audit(run)["figures"]
    assert (figures["clauses"], figures["blanks_per_clause"]) == (2, 1.5)
    assert figures["relations_by_width"] == {"1": 1, "2": 1}


@pytest.mark.slow
def test_update_with_own_rules_leaves_the_built_in_golden_files_alone(monkeypatch):
    written = []
    monkeypatch.setattr(expectations, "write_golden", lambda path, _: written.append(path))
    write("r.dl", RULE)
    project = Project(Options(select=("cycle",)), open_rulebook(["r.dl"]))
    scope = Scope(project)
    Audit(scope, list(map(Examples(project).case, scope.examples)), update=True)
    assert (len(scope.paths) > 1, written) == (True, ["r.dl"])


def test_files_beside_a_pipeline_are_its_manifests(run):
    manifest = '# files:\n#   odd.yaml: "{id: my.odd, kind: map, outputs: {}}"\n'
    write("r.dl", "# shows: x\n#   - {name: my.odd}\n# select: map-without-expansion\n" + manifest)
    assert audit(run, "--update")["passed"]
    assert (
        "see odd.yaml `map`: the fault is in the manifest of my.odd" in Path("r.golden").read_text()
    )
