"""A finding hides another only while its rule is selected."""

import pytest
from kit import DEMO, FILE, findings, pipeline, slow, write

import spade_logic


def rules_found(text, **setup):
    return [each.rule for each in findings(text, **setup)]


@pytest.mark.usefixtures("examples")
def test_an_ignored_fault_neither_prints_nor_stops_spades_layout(run):
    code, _, err = run("check", "broken.yaml", "--ignore", "unresolved-code")
    assert code == 1
    assert [line.split(" ", 5)[-1] for line in err.splitlines()[1:]] == [
        '(geo.hillshade): input "source" (type "file") has no matching source',
        'missing required arg "units"',
    ]


@pytest.mark.usefixtures("examples")
def test_a_hidden_finding_shows_when_it_is_selected_alone(run):
    code, _, err = run("check", "broken.yaml", "--select", "unknown-arg", "--strict")
    assert (code, err.count("[unknown-arg]")) == (1, 1)


EXPLICIT = '{block: "@a", output: out}'
PAIRS = [
    ("missing-arg", "unknown-arg", ['{id: "@a", name: demo.fetch, args: {url: x}}']),
    ("missing-arg", "unknown-key", ['{id: "@a", name: demo.fetch, agrs: {uri: x}}']),
    ("unresolved-code", "incompatible-input", ['{id: "@b", name: demo.step, inputs: ["@x"]}']),
    (
        "unknown-block-type",
        "incompatible-input",
        ['{id: "@a", name: demo.none}', '{id: "@b", name: demo.step, inputs: ["@a"]}'],
    ),
    (
        "incompatible-input",
        "dropped-reference",
        ['{id: "@a", name: demo.json}', '{id: "@b", name: demo.step, inputs: ["@a"]}'],
    ),
    ("cycle", "unclosed-map", ['{id: "@m", name: demo.split, inputs: ["@m"]}']),
    (
        "unclosed-map",
        "collection-per-item",
        [
            '{id: "@m", name: demo.range}',
            '{id: "@a", name: demo.step, inputs: ["@m"]}',
            '{id: "@b", name: demo.merge, inputs: ["@a"]}',
        ],
    ),
]


@pytest.mark.parametrize("engine", ["compiled", slow("pydatalog")])
@pytest.mark.parametrize("pair", PAIRS)
def test_hiding_follows_the_selection(pair, engine):
    hider, hidden, blocks = pair
    assert rules_found(pipeline(*blocks), engine=engine) == [hider]
    assert set(rules_found(pipeline(*blocks), engine=engine, ignore=hider)) == {hidden}
    assert set(rules_found(pipeline(*blocks), engine=engine, select=hidden)) == {hidden}


def test_queries_ignore_the_selection():
    text = pipeline(*PAIRS[0][2])
    loaded = spade_logic.load_text(text, blocks=DEMO, ignore="missing-arg")
    assert loaded.query("finding(Rule, _)") == [{"Rule": "missing-arg"}]
    assert loaded.query("valid()") == loaded.query("spade_accepts()") == []


def test_warnings_leave_a_pipeline_valid_and_safety_errors_leave_it_accepted():
    warned = spade_logic.load_text(pipeline(FILE[:-1] + ", note: x}"), blocks=DEMO)
    assert warned.query("valid() & spade_accepts() & finding(R, _)") == [{"R": "unknown-key"}]
    unsafe = spade_logic.load_text(pipeline("{name: demo.file}"), blocks=DEMO)
    assert unsafe.query("~valid() & spade_accepts()") == [{}]


OWN = "# rule: mine\n# message: mine\nmine(B) <= block(B, _)\n"


def test_a_users_rule_can_be_hidden_but_only_by_a_finding():
    text = pipeline('{id: "@a", name: demo.fetch}')
    write("r.dl", OWN + 'hidden("mine", B, "") <= reported("missing-arg", B)\n')
    assert rules_found(text, rules="r.dl") == ["missing-arg"]
    assert rules_found(text, rules="r.dl", ignore="missing-arg") == ["mine"]
    write("r.dl", OWN + 'hidden("cycle", B, "") <= block(B, _)\n')
    with pytest.raises(spade_logic.RuleError, match="only a finding can hide another"):
        rules_found(text, rules="r.dl")


@pytest.mark.parametrize("body", ['finding("missing-arg", B)', "block(B, _) & ~valid()"])
def test_a_users_rule_can_rest_on_other_findings(body):
    write("r.dl", OWN.replace("block(B, _)", body))
    assert rules_found(pipeline('{id: "@a", name: demo.fetch}'), rules="r.dl", select="mine")
    assert not rules_found(pipeline(FILE), rules="r.dl")
