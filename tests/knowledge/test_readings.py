"""How descriptions and the texts of args are read, and how what is known is shown."""

import json

import pytest
from kit import ROOT, pipeline, write

import spade_logic
from spade_logic.documents.manifest import Port
from spade_logic.facts import descriptions

KNOWN = ROOT / "rules" / "knowledge" / "examples.blocks.yaml"


def port(description, declared="string"):
    return Port("arg", declared, "", "", description)


@pytest.mark.parametrize(
    ("description", "expected"),
    [
        ("One of a, b, c", "a b c"),
        ("The kernel. One of box, tent, or bell (default tent).", "box tent bell"),
        ('Kind - one of "two.way" (default), "up" or "down". Case matters.', "two.way up down"),
        ("Either 4 or 8.", "4 8"),
        ("Allowed values: 1m | 10m", "1m 10m"),
        ("'fast' (the default) or 'slow'.", "fast slow"),
        ("Mode (one of: `r`, `w`).", "r w"),
        ("One of the columns, or several.", ""),
        ("One of red, green, etc.", ""),
        ("One of red, green, ...", ""),
        ("One of red, green or any CSS colour.", ""),
        ("One of red, green (and other names).", ""),
        ("A colour, e.g. 'red' or 'green'.", ""),
        ("Examples: 'red', 'green'.", ""),
        ("Either path or URL of the table.", ""),
        ("Comma-separated; each is one of min, max.", ""),
    ],
)
def test_choices(description, expected):
    assert descriptions.choices(port(description)) == expected.split()


@pytest.mark.parametrize(
    ("declared", "description", "expected"),
    [
        ("number", "Bearing (default 315).", "315"),
        ("number", "Eye level (default 1.6 m).", "1.6"),
        ("number", "Default: -9999", "-9999"),
        ("number", "4 (default) or 8.", "4"),
        ("number", "Leave unset to skip.", "null"),
        ("number", "Defaults to the width.", None),
        ("number", "Defaults to 2 times the width.", None),
        ("boolean", "Defaults to True.", "true"),
        ("boolean", "Off by default.", None),
        ("string", 'Separator. Defaults to ", ".', ", "),
        ("string", "Default EPSG:4326.", "EPSG:4326"),
        ("string", "Empty (default) keeps all.", ""),
        ("string", "Defaults to the name of the source.", None),
        ("string", "A code, or all for the whole country (default).", None),
        ("string", "The default behaviour, if any.", None),
        ("string", "Overrides the default colour.", None),
    ],
)
def test_defaults(declared, description, expected):
    found = descriptions.default(port(description, declared))
    assert (found and found[1]) == expected


def about(value, goal):
    text = pipeline(f'{{id: "@a", name: known.r, args: {{mean: {value}}}}}')
    return [tuple(row.values()) for row in spade_logic.load_text(text, blocks=KNOWN).query(goal)]


@pytest.mark.parametrize(
    ("written", "rewritten"),
    [
        ("999999.0", "999999"),
        ("1000000.0", "1e+06"),
        ("1000000", "1000000"),
        ("1234567.5", "1.2345675e+06"),
        ("0.0001", "0.0001"),
        ("-0.00002", "-2e-05"),
        ("1e23", "1e+23"),
        ("010", "8"),
        ("01090001", "1.090001e+06"),
    ],
)
def test_numbers_are_rewritten_as_go_does(written, rewritten):
    assert about(written, "numeral(_, _, Rewritten)") == [(rewritten,)]


@pytest.mark.parametrize(
    ("written", "parts"),
    [
        ("/a//./b#1.tif", ("file", "", "/a/", "b#1.tif")),
        ("S3://bucket", ("s3", "bucket", "/", "")),
        ("sftp://me:word@host:22/a/b.csv?v=1/2", ("sftp", "host:22", "/a/", "b.csv")),
    ],
)
def test_uri_parts(written, parts):
    assert about(json.dumps(written), "uri(_, Scheme, Host, Folder, Name)") == [parts]


@pytest.mark.parametrize("text", ["[NaN]", "[1,]", "[" * 5000])
def test_text_that_is_not_json_has_a_fault_and_no_items(text):
    assert len(about(f"'{text}'", "json_fault(_, Reason)")) == 1
    assert about(f"'{text}'", "json_item(_, Place, _)") == []


def test_blocks_shows_what_is_known(run):
    write("team.dl", '+ arg_at_most("known.described", "angle", 360)')
    arguments = "blocks", "known.described", "--blocks", KNOWN, "--rules", "team.dl"
    text = run(*arguments).out
    assert '      one of fast, exact\n      default "auto"\n' in text
    assert "      must be at most 360\n      default 315\n" in text
    [record] = json.loads(run(*arguments, "--format=json").out)
    assert record["values"]["angle"] == {"one_of": [], "must_be": ["at most 360"], "default": "315"}
    assert text.endswith(f"Digest: {record['digest']}\n")
