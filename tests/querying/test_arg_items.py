import pytest
from kit import DEMO, ENGINES, pipeline, write

import spade_logic

ARGS = '{n: 1, bands: [4, 13, []], a: {"x/y~": {0: true, b: [null, "7", 2.50]}}}'
PIPELINE = pipeline(f'{{id: "@a", name: demo.file, args: {ARGS}}}')


@pytest.mark.parametrize("engine", ENGINES)
def test_each_scalar_inside_an_arg_has_a_pointer(engine):
    rows = spade_logic.load_text(PIPELINE, engine=engine).query('arg_item("@a", N, P, V)')
    assert [tuple(row.values()) for row in rows] == [
        ("a", "/x~1y~0/0", "true"),
        ("a", "/x~1y~0/b/0", "null"),
        ("a", "/x~1y~0/b/1", "7"),
        ("a", "/x~1y~0/b/2", 2.5),
        ("bands", "/0", 4),
        ("bands", "/1", 13),
    ]


@pytest.mark.parametrize(
    ("rule", "written"),
    [
        ("r(B, N, P) <= arg_item(B, N, P, V) & (V > 12)", "13"),
        ('r(B, N, P) <= arg_item(B, N, P, "true")', "true"),
        ("r(B, N, P) <= arg_item(B, N, P, 2.5)", "2.50"),
        ('# at: B args bands P\nr(B, P) <= arg_item(B, "bands", P, 4)', "4"),
    ],
)
@pytest.mark.slow
def test_a_finding_points_at_the_item(rule, written):
    write("r.dl", f"# rule: r\n# message: {{P}}\n{rule}\n")
    (found,) = spade_logic.check_text(PIPELINE, blocks=DEMO, rules="r.dl", select="r").findings
    line = PIPELINE.splitlines()[found.line - 1]
    assert line[found.column - 1 : found.place.end_column - 1] == written


def test_a_proof_gives_the_items_place():
    proof = spade_logic.load_text(PIPELINE).explain("arg_item(_, _, _, 13)")
    assert f"at <string>:3:{PIPELINE.splitlines()[2].index('13') + 1}\n" in proof.text
