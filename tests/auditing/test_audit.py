import json
from pathlib import Path

import pytest
from kit import EXAMPLES, ROOT, chain, write

from spade_logic.datalog.engines import pydatalog

RULE = """\
# rule: big
# message: {Block} is big
big(Block) <= arg(Block, "size", Size) & (Size > 10)

# fails: big
#   - {id: "@a", name: demo.tuned, args: {size: 50}}

# passes: small
#   - {id: "@a", name: demo.tuned, args: {size: 1}}
"""


def audit(run, *options):
    code, out, err = run("audit", "--format=json", *options)
    assert err == ""
    record = json.loads(out)
    assert code == (not record["passed"])
    return record


@pytest.mark.slow
def test_policies_pass_with_full_coverage(run):
    record = audit(run, "--rules", EXAMPLES / "policies", "--generate=20")
    assert record["passed"]
    assert all(clause["fired"] for clause in record["coverage"]["clauses"])
    assert record["coverage"]["inputs"] == record["examples"]["count"] + 20


@pytest.mark.slow
def test_each_kind_of_fault_is_reported(run):
    faults = (
        "# relation: spare(X)\n+ spare(1)\nbig(Block) <= block(Block, Typo) & pin(Block, _)\n\n"
    )
    faults += "# rule: bare\n# message: m\nbare(B) <= block(B, _)\n"
    write("r.dl", RULE.replace("size: 1}", "size: 11}") + faults)
    record = audit(run, "--rules=r.dl")
    assert [(each["kind"], each["line"]) for each in record["static"]] == [
        *(("unused-relation", 10), ("lone-variable", 12), ("no-example", 14), ("no-example", 14)),
    ]
    assert [each["message"] for each in record["examples"]["failures"]] == [
        "big fires on its passing example: small"
    ]
    assert [each["line"] for each in record["coverage"]["clauses"] if not each["fired"]] == [12]


@pytest.mark.slow
def test_disagreeing_engines_are_noticed(run, monkeypatch):
    def derives_nothing(stratum):
        return lambda model: dict.fromkeys(stratum.relations, ())

    monkeypatch.setattr(pydatalog, "pydatalog_solver", derives_nothing)
    write("r.dl", RULE)
    assert audit(run, "--rules=r.dl")["engines"]["disagreements"]


@pytest.mark.slow
def test_survivors_have_their_place_and_runaways_are_stopped(run):
    counting = "# public: small(N)\n+ small(0)\nsmall(N + 1) <= small(N) & (N < 3)\n"
    counting += "# shows: counting\n#   - {}\n# answers: small(N)\n#   0\n#   1\n#   2\n#   3\n"
    write("r.dl", RULE + counting)
    score = audit(run, "--rules=r.dl", "--mutate")["mutation"]
    assert score["runaway"] == 1
    assert [(each["line"], each["column"], each["message"]) for each in score["survivors"]] == [
        (3, 43, "(Size > 10) becomes (Size >= 10)"),
        (3, 43, "(Size > 10) becomes (Size > 11)"),
    ]


@pytest.mark.usefixtures("demo")
@pytest.mark.slow
def test_comparison_names_the_inputs_that_differ(run):
    run("rules", "--copy", "copy")
    rule = Path("copy/safety/null-arg.dl")
    rule.write_text(rule.read_text().replace('"null", Text', '"none", Text'))
    write("p.yaml", chain(2) + '  - {id: "@n", name: demo.fetch, args: {uri: ~}}\n')
    differences = audit(run, "--against=copy", "p.yaml")["differences"]
    (ours,) = [each for each in differences if "p.yaml" in each["inputs"]]
    assert any("[null-arg]" in line for line in ours["only_ours"])
    assert not any("[null-arg]" in line for line in ours["only_theirs"])


def test_rules_are_listed_and_shown(run):
    listed = json.loads(run("rules", "--format=json").out)
    assert {rule["group"] for rule in listed} == {"spade", "safety", "collection"}
    assert all(any(ROOT.glob(f"rules/{rule['group']}/{rule['name']}.dl")) for rule in listed)
    shown = run("rules", "missing-arg").out
    for part in (
        "missing required arg {Input:q}",
        "& ~argument(",
        "has_type(Block: block",
        "Fails: no args",
    ):
        assert part in shown


def test_any_relation_is_shown_with_its_clauses(run):
    shown = run("rules", "upstream").out
    assert "  upstream(Block, Ancestor) <= depends_on(Block, Ancestor)\n" in shown
    write("r.dl", RULE + "# relation: stuck(N: number)\n+ stuck(7)\n")
    ours, theirs = json.loads(run("rules", "stuck", "--rules=r.dl", "--format=json").out)
    assert (ours["private"], "map_depth" in ours["used_by"]) == (False, True)
    assert (theirs["private"], theirs["clauses"][0]["text"]) == (True, "+ stuck(7)")
    assert "did you mean upstream?" in run("rules", "upstraem").err


def test_regular_expression_as_a_shell_pattern_is_a_static_fault(run):
    write("r.dl", RULE.replace("(Size > 10)", '(Size > 10) & ~matches(Block, "^@x")'))
    (fault,) = audit(run, "--rules=r.dl")["static"]
    assert "looks like a regular expression" in fault["message"]
