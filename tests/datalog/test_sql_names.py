"""The built-in that reads the names in SQL."""

import pytest

from spade_logic.datalog.language.text_functions import sql_names


def names(text, role):
    return sorted(set((sql_names(text, role) or "").splitlines()))


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("mass > 80 AND site = 'height'", ["mass", "site"]),
        ('"tree height" * 2 > t.width ORDER BY id', ["id", "tree height", "width"]),
        ("CASE WHEN a IS NULL THEN TRUE ELSE CAST(b AS float) > pi() END", ["a", "b"]),
        ("EXTRACT(year FROM seen) > 2000 OR seen < CURRENT_DATE -- why", ["seen"]),
        ("selected = 1", ["selected"]),
        ("point.x > 1", []),
        ("SELECT pop AS p, name FROM zones WHERE area > 1 ORDER BY P", ["area", "name", "pop"]),
        ("SELECT pop + 1 AS pop FROM zones", ["pop"]),
        ("SELECT z.* FROM zones z WHERE z.pop > 1", ["pop"]),
    ],
)
def test_columns(text, columns):
    assert names(text, "column") == columns


@pytest.mark.parametrize(
    "text",
    [
        "",
        "mass >",
        "site = 'open",
        "a > 1; DROP TABLE t",
        "NOT " * 5000 + "a",
        "array[" * 30 + "a" + "]" * 30,
        "a IN (SELECT b FROM t)",
        "SELECT a FROM one JOIN two ON b = c",
        "SELECT a FROM one UNION SELECT b FROM one",
        "SELECT a FROM other.one",
        "SELECT a",
        5,
    ],
)
def test_what_cannot_be_read_for_sure_has_no_names(text, capsys):
    assert [sql_names(text, role) for role in ("column", "table", "result")] == [None] * 3
    assert capsys.readouterr() == ("", "")


def test_the_kinds_that_columns_are_used_as():
    text = "a > -1 AND b * c > 0 AND d IN (1, 2) AND e LIKE 'x%' AND 'y' = f AND g + h = \"i\""
    assert names(text, "number") == ["a", "b", "c", "d"]
    assert names(text, "text") == ["e", "f"]
    assert names(text, "quoted") == ["i"]


def test_results_are_known_only_if_each_has_a_sure_name():
    query = 'SELECT name, pop / area AS density FROM "my zones"'
    assert names(query, "table") == ["my zones"]
    assert names(query, "result") == ["density", "name"]
    assert names(query, "for density") == ["area", "pop"]
    for results in "*", "name, count(*)", "zones.name":
        assert names(f"SELECT {results} FROM zones", "result") == []
    assert names("name = 1", "table") == names("name = 1", "result") == []
