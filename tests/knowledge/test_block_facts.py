"""The facts about Spade's own blocks."""

import json
import shutil
from pathlib import Path

import pytest
from arg_cases import CASES
from kit import install, pipeline, write
from real_blocks import REAL, needs_real

import spade_logic
from spade_logic.catalog.snapshot import read_snapshot
from spade_logic.facts.manifests import digest

ARG_RULES = ("arg-value", "arg-type", "null-arg", "exponent-number", "band-formula")
DECLARED = {str: "string", int: "number", bool: "boolean"}


def stand_ins():
    """Manifests with only the args of the cases, and facts that vouch for them."""
    types = {case.type: {"inputs": {}} for case in CASES}
    for case in CASES:
        others = {name: DECLARED[type(value)] for name, value in case.others.items()}
        for name, declared in {**others, case.arg: case.declared}.items():
            types[case.type]["inputs"][name] = {"type": declared}
    snapshot = write("types.json", json.dumps({"spade_logic_snapshot": 1, "block_types": types}))
    signatures = (
        f'+ block_signature("{name}@0.1.0", "{digest(name, load())}")\n'
        for name, load in read_snapshot(str(snapshot)).items()
    )
    return {"blocks": snapshot, "rules": write("vouch.dl", "".join(signatures))}


def levels(value_of, setup):
    """For each case, the levels of the findings on a block with that value."""
    blocks = [
        f'id: "@b{number}"\n    name: {case.type}\n    args:\n      {case.arg}: {value_of(case)}'
        + "".join(f"\n      {name}: {json.dumps(each)}" for name, each in case.others.items())
        for number, case in enumerate(CASES)
    ]
    found = spade_logic.check_text(pipeline(*blocks), select=ARG_RULES, **setup).findings
    return [
        (case.type, case.arg, [each.level for each in found if each.block == f"@b{number}"])
        for number, case in enumerate(CASES)
    ]


@pytest.mark.parametrize("manifests", ["stand-ins", pytest.param("real", marks=needs_real)])
def test_each_arg_has_a_value_that_fails_and_an_unusual_one_that_runs(manifests):
    setup = {"blocks": REAL} if manifests == "real" else stand_ins()
    assert levels(lambda case: case.fails, setup) == [(*case[:2], ["error"]) for case in CASES]
    assert levels(lambda case: case.runs, setup) == [(*case[:2], []) for case in CASES]


def answers(goal):
    return {tuple(row.values()) for row in spade_logic.load(blocks=REAL).query(goal)}


@needs_real
def test_the_cases_cover_every_arg_with_choices_or_a_form():
    known = answers("stated_choices(Type, Arg, _)") | answers("requirement(Type, Arg, _)")
    assert known - {case[:2] for case in CASES} == set()


@needs_real
def test_every_real_block_is_signed_and_every_fact_names_one_of_its_args():
    assert len(answers("exact_edition(Type, _)")) == 94
    assert len(answers("known_from_source(Type, Arg)")) == 213
    tables = "default choices aliases alias_pattern accepts form at_least above at_most less_than"
    for table in *(f"arg_{name}" for name in tables.split()), "block_reads", "block_writes":
        stated = answers(f'{table}(Edition, Arg, _) & ~regex(Edition, "^(known|table)[.]")')
        assert stated - answers("arg_edition(_, _, Edition, Arg)") == set()
    assert answers("has_form(_, _, Form) & ~form_name(Form, _)") == set()


@needs_real
def test_the_defaults_that_a_fix_adds_are_all_accepted(run):
    names = sorted(
        name for (name,) in answers("default_value(Type, _, _, _) & exact_edition(Type, _)")
    )
    write("p.yaml", pipeline(*(f'{{id: "@b{n}", name: {name}}}' for n, name in enumerate(names))))
    run("check", "p.yaml", "--blocks", REAL, "--select=missing-arg", "--fix", "--unsafe-fixes")
    loaded = spade_logic.load("p.yaml", blocks=REAL)
    assert len(loaded.query("arg(Block, Arg, _)")) == len(
        answers("default_value(Type, Arg, _, _) & exact_edition(Type, _)")
    )
    found = spade_logic.check("p.yaml", blocks=REAL, select=ARG_RULES).findings
    assert {each.message.partition(" must be ")[2] for each in found} == {
        "given when direction is wider",
        "given when state is unset",
    }


SLOPE = pipeline('{id: "@a", name: gdal.slope, args: {scale: 1, slope_format: radians}}')


@needs_real
@pytest.mark.parametrize(
    ("installed", "old", "new", "expected"),
    [
        ("0.1.0", "", "", ["error"]),
        ("0.2.0", "", "", ["warning"]),
        ("0.1.0", "0.1.0", "0.2.0", ["warning"]),
        ("0.1.0", "inputs:", "inputs:\n  edges: {type: boolean}", ["warning"]),
        ("0.1.0", "'percent'", "'radians'", []),
    ],
)
def test_facts_give_errors_only_for_the_manifest_they_describe(run, installed, old, new, expected):
    text = Path(REAL, "gdal", "blocks", "slope.yaml").read_text("utf-8")
    install("spade", ("gdal.slope", installed, text.replace(old, new)))
    from_registry = spade_logic.check_text(SLOPE, select="arg-value").findings
    run("blocks", "--snapshot", "saved.json")
    shutil.rmtree("spade")
    from_snapshot = spade_logic.check_text(SLOPE, select="arg-value", blocks="saved.json").findings
    assert [each.level for each in from_registry] == expected
    assert from_snapshot == from_registry


@needs_real
@pytest.mark.parametrize(
    ("facts", "valid"),
    [
        ("", False),
        ('+ arg_aliases("gdal.slope", "slope_format", "radians")', True),
        ('+ arg_choices("gdal.slope", "slope_format", "radians")', True),
        ('+ arg_disregarded("gdal.slope", "slope_format")', True),
    ],
)
@pytest.mark.slow
def test_a_team_overrides_built_in_facts(facts, valid):
    rules = write("team.dl", facts)
    assert (
        spade_logic.check_text(SLOPE, select="arg-value", blocks=REAL, rules=rules).valid == valid
    )


@needs_real
@pytest.mark.parametrize(
    ("uri", "name", "args", "rule"),
    [
        ("/a.csv.gz", "base.filter_rows", "expression: a > 1", "format-mismatch"),
        ("/a.tsv", "base.filter_rows", "expression: a > 1", None),
        ("/a.tsv", "base.csv_to_parquet", 'delimiter: ","', "format-mismatch"),
        ("/a.dat", "base.csv_to_parquet", 'delimiter: ";"', None),
        ("/a.tsv", "stats.summary", "columns: a", "format-mismatch"),
        ("/a.xlsx", "stats.summary", "columns: a", "format-mismatch"),
        ("/a.xlsx", "gdal.vector_info", "", None),
        ("/a.tif", "gdal.translate", "scale_min: 0, scale_max: null", "arg-value"),
        ("/a.tif", "gdal.translate", "scale_min: null, scale_max: null", None),
        ("/a.csv", "stats.t_test", 'paired: true, group_column: ""', "arg-value"),
        ("/a.tif", "data.write", "uri: /a.tif, overwrite: false", "write-conflict"),
        ("/a.tif", "data.write", "uri: /a.tif, overwrite: true", None),
        ("/a.tif", "gdal.srs_info", "crs: 4326", "dropped-reference"),
    ],
)
def test_what_a_real_block_makes_of_a_file_that_was_read(uri, name, args, rule):
    text = pipeline(
        f'{{id: "@a", name: data.read, args: {{uri: {uri}}}}}',
        f'{{id: "@b", name: {name}, inputs: ["@a"], args: {{{args}}}}}',
    )
    found = spade_logic.check_text(text, blocks=REAL, ignore="missing-arg").findings
    assert [each.rule for each in found] == ([rule] if rule else [])
