import os
from functools import partial

import pytest
from kit import DEMO, FILE, located, pipeline, write

TEXT = """\
name: p
blocks:
  # above
  - id: "@a"  # first
    name: demo.file
    args:
      one: 1  # beside
      # before
      two: "x # quoted"
  - {id: "@b", name: demo.file, args: {three: 3}}
"""


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("spot", "left"),
    [
        ("above", [10]),
        ("first", [10]),
        ("beside", [9, 10]),
        ("before", [7, 10]),
        ("quoted", [7, 9, 10]),
    ],
)
def test_reach_of_a_comment(spot, left, end):
    text = TEXT.replace(spot, "spade-logic: ignore[unknown-arg]").replace("\n", end)
    assert [line for _, line, _ in located(text)] == left


@pytest.mark.parametrize("comment", ["ignore[null-arg]", "ignore[nul-arg]", "ignore", "ignore[]"])
def test_comment_that_silences_nothing_is_reported(comment):
    text = pipeline(f"{FILE} # spade-logic: {comment}")
    assert located(text) == [("unused-suppression", 3, 33)]
    assert located(text, select="spade") == []


@pytest.mark.parametrize("start", ["# zero: 0  #", "# #", "# - #", "#- zero #"])
def test_a_line_that_is_commented_out_silences_nothing(start):
    text = TEXT.replace("# before", f"{start} spade-logic: ignore[unknown-arg]")
    assert located(text) == located(TEXT)


@pytest.mark.parametrize(
    ("below", "silences"),
    [("zero: 0", False), ("- {id: a}", False), ("It is old.", True), ("TODO: drop it", True)],
)
def test_a_comment_does_not_reach_past_an_entry_that_is_commented_out(below, silences):
    text = TEXT.replace("# before", f"# spade-logic: ignore[unknown-arg]\n      # {below}")
    rules = [rule for rule, _, _ in located(text)]
    assert rules.count("unknown-arg") == len(located(TEXT)) - silences
    assert ("unused-suppression" in rules) != silences


@pytest.mark.parametrize("spot", ["above", "first", "beside", "before", "quoted"])
def test_a_comment_reaches_as_far_between_other_blocks(spot):
    text = TEXT.replace(spot, "spade-logic: ignore[unknown-arg]")
    head, blocks = text.split("blocks:\n")
    other = '  - {{id: "@{}", name: demo.file}}\n'.format
    longer = f"{head}blocks:\n{other('x')}{other('y')}{blocks}{other('z')}"
    assert [line - 2 for _, line, _ in located(longer)] == [line for _, line, _ in located(text)]


def test_a_comment_may_follow_another_on_its_line():
    text = TEXT.replace("beside", "for old runs  # spade-logic: ignore[unknown-arg]")
    assert [line for _, line, _ in located(text)] == [9, 10]


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo, partial(os.symlink, "gone.toml")])
def test_settings_that_cannot_be_read_are_not_passed_over(run, make):
    make("spade-logic.toml")
    write("p.yaml", pipeline(FILE))
    for path in "p.yaml", ".":
        code, _, err = run("check", path, "--blocks", DEMO)
        assert (code, err.startswith("Error: spade-logic.toml")) == (2, True)


def test_spades_errors_cannot_be_silenced():
    text = pipeline('{id: "@a", name: demo.fetch} # spade-logic: ignore[missing-arg]')
    assert [rule for rule, _, _ in located(text)] == ["missing-arg", "unused-suppression"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('# ours\nselct = ["spade"]', "2:1: unknown setting selct; did you mean select?"),
        (
            'ignore = ["nul-arg"]',
            "1:12: no rule or group is called nul-arg; did you mean null-arg?",
        ),
        ("strict = 1", "1:1: strict must be true or false"),
        ('[levels]\ncycle = "warning"', "2:1: cycle fails in Spade"),
        ("blocks = [\n=", "2:1: invalid TOML"),
    ],
)
def test_wrong_setting(run, text, message):
    write("spade-logic.toml", text)
    write("p.yaml", pipeline(FILE))
    code, _, err = run("check", "p.yaml")
    assert (code, err.startswith(f"Error: spade-logic.toml:{message}")) == (2, True)


@pytest.mark.usefixtures("demo")
def test_each_file_takes_its_nearest_settings(run):
    with open("spade-logic.toml") as outer:
        strict = outer.read() + "strict = true\n"
    write("inner/spade-logic.toml", strict.replace("\n", "\r\n").encode("utf-8-sig"))
    for name in "p.yaml", "inner/deep/q.yaml":
        write(name, "stray: 1\n" + pipeline(FILE))
    code, out, err = run("check", ".", "--no-write")
    assert (code, out) == (1, 'p.yaml: Pipeline "p" is valid.\n')
    assert "inner/deep/q.yaml: Pipeline validation failed with 1 error(s):" in err
