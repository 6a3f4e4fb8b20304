import pytest

from spade_logic.rulebook.headers import read_headers
from spade_logic.support.errors import RuleError

BEFORE = {
    "the top": "",
    "a clause": "a(B) <= block(B, _)\n",
    "prose": "# rule: a\n#\n# Some prose.\n",
    "a field": "# rule: a\n# level: error\n",
    "an example": "# fails: x\n#   - {}\n",
}


@pytest.mark.parametrize("after", BEFORE)
@pytest.mark.parametrize(
    ("slip", "key"),
    [
        *(("hnit", "hint"), ("Hint", "hint"), ("fail", "fails"), ("pass", "passes")),
        *(("RULE", "rule"), ("elation", "relation"), ("Mesage", "message"), ("wehn", "when")),
    ],
)
def test_misspelt_key_is_an_error_with_the_nearest(after, slip, key):
    with pytest.raises(RuleError, match=f"{slip}; did you mean {key}") as raised:
        read_headers(f"{BEFORE[after]}# {slip}: text\n", "r.dl")
    assert raised.value.place[1:3] == (BEFORE[after].count("\n") + 1, 3)


@pytest.mark.parametrize("line", ["# hint:text", "# hint : text"])
def test_misplaced_space_is_an_error(line):
    with pytest.raises(RuleError, match='write "# hint: "'):
        read_headers(line, "r.dl")


@pytest.mark.parametrize("after", ["the top", "a clause", "prose"])
@pytest.mark.parametrize(
    "comment",
    ["Note: x", "TODO: x", "see: x", "lint: x", "then: x", "example: x", "https://x", "# Hint: x"],
)
def test_ordinary_comment_stays_one(after, comment):
    text = BEFORE[after] + ("#" if comment[0] == "#" else "# ") + comment
    fields = [header.fields for header in read_headers(text, "r.dl")]
    assert fields == [header.fields for header in read_headers(BEFORE[after], "r.dl")]


def test_field_after_prose_is_read_or_refused():
    text = "# hint: a\n#\n# Some prose.\n# guess: quote Block\n"
    assert read_headers(text, "r.dl")[0].text("guess") == "quote Block"
    with pytest.raises(RuleError, match="did you mean guess"):
        read_headers(text.replace("guess", "gues"), "r.dl")
