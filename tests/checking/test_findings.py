import random

import pytest
from kit import DEMO, FILE, STEP, chain, findings, located, pipeline

import spade_logic
from spade_logic.auditing.generator import generate
from spade_logic.checking.project import Workspace
from spade_logic.checking.settings import Options

PAIR = '{id: "@a", name: demo.pair}'
RASTER = '{id: "@r", name: demo.raster}'
RANGE = '{id: "@map", name: demo.range}'
FIRST, SECOND = '{block: "@a", output: first', '{block: "@a", output: second'


def user(type_name, inputs="", rest="", code="@b"):
    return f'{{id: "{code}", name: {type_name}, inputs: [{inputs}]{rest}}}'


def closed(*blocks):
    return [
        RANGE,
        user("demo.step", '"@map"', code="@a"),
        *blocks,
        user("demo.reduce", '"@a"', code="@z"),
    ]


@pytest.mark.parametrize(
    ("rule", "blocks"),
    [
        (
            "dropped-reference",
            [FILE, user("demo.file", code="@c"), user("demo.merge", '"@a", "@c"')],
        ),
        ("overwritten-input", [PAIR, user("demo.step", f"{FIRST}}}, {SECOND}, as: src}}")]),
        ("crossed-inputs", [RASTER, FILE, user("demo.clip", '{block: "@r", output: out}, "@a"')]),
        ("implicit-input", [PAIR, user("demo.join", f"{FIRST}}}, {SECOND}}}")]),
        ("unstable-wiring", [PAIR, STEP]),
        ("arg-type", [user("demo.fetch", rest=", args: {uri: 06}")]),
        ("missing-field", ["{name: demo.file}"]),
        ("null-arg", [user("demo.fetch", rest=", args: {uri: null}")]),
        ("unknown-arg", [user("demo.file", rest=", args: {x: 1}")]),
        ("unknown-key", [PAIR, user("demo.join", f"{FIRST}, input: b}}, {SECOND}}}")]),
        ("extra-document", [FILE + "\n---\nname: q"]),
        ("format-mismatch", [user("demo.raster", code="@a"), user("demo.stats", '"@a"')]),
        ("map-into-reduce", [RANGE, user("demo.reduce", '"@map"')]),
        ("collection-per-item", closed(user("demo.merge", '"@a"'))),
        ("version-pin", [user("demo.new", rest=", version: 0.1.0")]),
        ("inline-secret", [user("demo.file", rest=", secrets: {db: 'pg://u:p@h'}")]),
        ("unportable-yaml", ["{id: @a, name: demo.file}"]),
        ("missing-arg", [user("demo.fetch", rest=", args: {url: x}")]),
        ("incompatible-input", [FILE, '{id: "@b", name: demo.step, inptus: ["@a"]}']),
        ("unknown-block-type", [user("demo.fiel", code="@a"), STEP]),
        ("unknown-output", [FILE, user("demo.step", '{block: "@a", output: uot}')]),
        (
            "unresolved-code",
            [RANGE, user("demo.step", '"@mpa"'), user("demo.reduce", '"@b"', code="@c")],
        ),
        (
            "cycle",
            [user("demo.step", '"@b"', code="@a"), STEP, user("demo.step", '"@b"', code="@c")],
        ),
    ],
)
def test_one_mistake_gives_one_finding(rule, blocks):
    assert [each.rule for each in findings(pipeline(*blocks))] == [rule]


@pytest.mark.parametrize(
    ("blocks", "advice"),
    [
        ([RANGE, user("demo.reduce", '"@mpa"')], 'did you mean "@map"?'),
        ([user("demo.fiel")], "did you mean demo.file?"),
        ([PAIR, user("demo.step", '{block: "@a", output: frist}')], "did you mean first?"),
        ([PAIR, user("demo.step", f"{FIRST}, as: scr}}")], "did you mean src?"),
        ([user("gdal.convert", rest=", args: {format: x}")], "did you mean output_format here?"),
        (
            [user("demo.tuned", rest=", args: {label: x, fast: true}")],
            "size: Cells along one edge.",
        ),
        ([FILE, user("demo.join", '"@a"')], 'to feed b, write {block: "@a", output: out, as: b}'),
        (
            [user("demo.json", code="@a"), STEP],
            "@a offers out, of type json, which does not fit a file input",
        ),
        (
            [RANGE, user("demo.parquet_to_csv", '"@map"')],
            "add a reduce after @b; these would fit: base.reduce_collection, demo.reduce",
        ),
    ],
)
def test_hint(blocks, advice):
    (finding,) = findings(pipeline(*blocks))
    assert advice in [*finding.hints, *(each.message for each in finding.related)]


def test_each_cycle_has_its_path_even_when_one_feeds_another():
    both = '{block: "@a", output: out, as: a}, "@e"'
    blocks = [user("demo.step", f'"@{a}"', code=f"@{b}") for a, b in ("ca", "ab", "bc", "de")]
    found = findings(pipeline(*blocks, user("demo.join", both, code="@d")))
    assert [each.hints[0].partition(";")[0] for each in found] == [
        "@a -> @b -> @c -> @a",
        "@e -> @d -> @e",
    ]


def test_blocks_between_two_cycles_are_not_blamed():
    path = [user("demo.step", f'"@p{n + 1}"', code=f"@p{n}") for n in range(500)]
    ends = [
        user("demo.step", '"@p500"', code="@p500"),
        user("demo.step", '"@end", "@p0"', code="@end"),
    ]
    found = findings(pipeline(*path, *ends), select="spade")
    assert [(each.rule, each.block) for each in found] == [("cycle", "@p500"), ("cycle", "@end")]


def test_a_dense_cycle_is_one_finding_with_a_shortest_path():
    codes = [f"@b{n}" for n in range(100)]
    blocks = [
        user("demo.step", ", ".join(f'"{other}"' for other in codes if other != code), code=code)
        for code in codes
    ]
    (finding,) = findings(pipeline(*blocks))
    assert (finding.rule, finding.block) == ("cycle", "@b0")
    assert finding.hints[0].startswith("@b0 -> @b1 -> @b0;")


def test_a_repeated_id_keeps_its_own_type_args_and_place():
    text = pipeline(FILE, user("demo.fetch", code="@a", rest=", args: {url: x}"))
    assert located(text) == [("duplicate-code", 4, 10), ("missing-arg", 4, 46)]
    loaded = spade_logic.load_text(text, blocks=DEMO)
    assert loaded.query('block("@a", T)') == [{"T": "demo.fetch"}, {"T": "demo.file"}]
    assert {row["B"] for row in loaded.query("finding(_, B)")} == {"@a"}


def test_fault_through_an_alias_or_a_merge_points_at_the_use():
    text = "x: &bad {uri: 5}\n" + pipeline(
        '{id: "@a", name: demo.fetch, args: *bad}', '{id: "@b", name: demo.fetch, args: {<<: *bad}}'
    )
    assert located(text) == [("arg-type", 4, 40), ("arg-type", 5, 45)]


def test_suggestions_hold_among_thousands_of_names():
    rng = random.Random(0)
    names = ["@" + "".join(rng.choices("abcdefghij", k=9)) for _ in range(1500)]
    blocks = [user("demo.file", f'"{n[:2]}{n[3]}x{n[4:]}"', code=n) for n in names]
    hints = [each.hints for each in findings(pipeline(*blocks))]
    assert (
        sum(hint == (f'did you mean "{n}"?',) for hint, n in zip(hints, names, strict=True)) > 1400
    )


@pytest.mark.slow
def test_findings_depend_on_neither_the_engine_nor_the_other_known_types():
    project = Workspace(Options(blocks=(str(DEMO),))).project_in(".")
    shared, other = (spade_logic.Checker(blocks=DEMO, engine=e) for e in ("compiled", "pydatalog"))
    verdicts = set()
    for text in generate(project, 60, seed=1):
        alone = spade_logic.check_text(text, blocks=DEMO)
        assert alone == shared.check_text(text) == other.check_text(text), text
        verdicts.add(alone.valid)
    assert verdicts == {True, False}


@pytest.mark.slow
def test_pydatalog_checks_a_long_chain_within_its_limit():
    assert findings(chain(600), engine="pydatalog") == []
