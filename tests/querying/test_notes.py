import pytest

pytestmark = pytest.mark.usefixtures("examples")


@pytest.mark.parametrize(
    ("goal", "note"),
    [
        ('block(B, "geo.clpi")', '"geo.clpi" names no known block type; did you mean geo.clip?'),
        ('block(B, T) & (T == "geo.tiel")', "no known block type; did you mean geo.tile?"),
        ('N == len_(B, block(B, "geo.tiel"))', "did you mean geo.tile?"),
        ('finding("mising-arg", B)', '"mising-arg" names no rule; did you mean missing-arg?'),
        ('wire(S, "rastr", B, _)', '"rastr" names no known output; did you mean raster?'),
        ('wire(Block=B, Input="sorce")', '"sorce" names no known input; did you mean source?'),
        ('declares_input(T, "boundry", _)', "no known input; did you mean boundary?"),
        ('arg(B, "url", U)', '"url" names no arg; did you mean uri?'),
        ('kind(T, "mapp")', '"mapp" names no known kind; did you mean map?'),
        ('declares_input(T, _, "fiel")', "names no known port type; did you mean file?"),
        ('map_depth(B, D) & (D >= "0")', '"0" is text; to compare numbers'),
        ('block("dem", T)', '"dem" names no block; did you mean @dem?'),
        ('arg(B, _, U) & matches(U, "^s3://.*")', "looks like a regular expression"),
        ('arg(B, _, U) & matches(U, "s3://.*tif")', "looks like a regular expression"),
        ('arg(B, _, U) & (X == U + ".bak")', "+ works only on numbers; concat("),
        ("block(B, T) & (X == B + T)", "+ works only on numbers; concat("),
        ('arg(B, "uri", U) & (X == U + U)', "+ works only on numbers; concat("),
    ],
)
def test_a_likely_slip_is_noted(run, goal, note):
    for arguments in ("query", goal, "terrain.yaml"), ("explain", "terrain.yaml", goal):
        code, _, err = run(*arguments)
        assert (code, err.count("\n"), note in err) == (0, 1, True), err


@pytest.mark.parametrize(
    "goal",
    [
        'block(B, "geo.summarise")',
        'upstream("@each_scene", B)',
        'finding("cycle", "")',
        'block(B, T) & matches(T, "geo.*")',
        'arg(B, _, U) & matches(U, "*.*f")',
        "map_depth(B, D) & (D + 1 > 9)",
    ],
)
def test_an_honest_answer_gets_no_note(run, goal):
    assert run("query", goal, ".").err == ""
