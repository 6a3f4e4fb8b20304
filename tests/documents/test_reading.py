import pytest
from kit import DEMO, FILE, STEP, UUID_A, findings, located, pipeline

import spade_logic
from spade_logic.documents import limits

BROKEN = 'name: "é 🚀"\nblocks:\n  - id: "@a"\n    name: demo.step\n    inputs: ["@b"]\n'


@pytest.mark.parametrize(
    "saved",
    [
        BROKEN.encode("utf-8-sig"),
        BROKEN.encode("utf-16"),
        b"\xfe\xff" + BROKEN.encode("utf-16-be"),
        BROKEN.replace("\n", "\r\n").encode(),
        BROKEN.replace("\n", "\r").encode(),
        BROKEN.rstrip().encode(),
    ],
    ids=["bom", "utf-16", "utf-16-be", "crlf", "cr", "no-final-newline"],
)
def test_the_way_a_file_is_saved_changes_nothing(saved):
    assert located(BROKEN) == [("unresolved-code", 5, 14)]
    assert findings(saved) == findings(BROKEN)


@pytest.mark.parametrize(
    ("written", "read"),
    [
        *[(text, text) for text in ("no", "on", "=", "1:30", "2024-13-45", "2020-01-01", ".inf")],
        *[("06", 6), ("010", 8), ("01090001", 1090001), ("1e3", 1000), ("0x1F", 31), ("1_0", 10)],
        *[("TRUE", "true"), ("~", "null"), ('"5"', "5"), ("!!str 5", "5"), ("!mine 5", "5")],
        ("[1, a, {b: null}]", '[1, "a", {"b": null}]'),
    ],
)
def test_args_are_read_as_spade_reads_them(written, read):
    text = f'name: p\nblocks:\n- id: "@a"\n  name: demo.file\n  args:\n    on: {written}\n'
    rows = spade_logic.load_text(text, blocks=DEMO).query("arg(_, Name, Value)")
    assert rows == [{"Name": "on", "Value": read}]


def test_own_keys_and_earlier_merges_win():
    text = "x: [&p {a: 1, b: 1}, &q {b: 2, c: 2}]\n" + pipeline("{args: {<<: [*p, *q], a: 0}}")
    rows = spade_logic.load_text(text, blocks=DEMO).query("arg(_, N, V)")
    assert {row["N"]: row["V"] for row in rows} == {"a": 0, "b": 1, "c": 2}


@pytest.mark.parametrize(
    "spelling", [UUID_A.upper(), UUID_A.replace("-", ""), f"{{{UUID_A}}}", f"urn:uuid:{UUID_A}"]
)
def test_uuid_spellings_name_one_block(spelling):
    assert located(pipeline(FILE.replace("@a", spelling), STEP.replace("@a", UUID_A))) == []


def test_unquoted_codes_are_read_with_their_positions():
    text = "name: a@b\nblocks:\n  - id: @a\n    name: demo.step\n    inputs: [@a, @gone]\n"
    assert located(text, select="spade") == [("cycle", 3, 9), ("unresolved-code", 5, 18)]


@pytest.mark.parametrize(
    ("text", "line", "column", "cause"),
    [
        ("", 1, 1, "the file is empty"),
        ("- a\n", 1, 1, "the document must be a mapping, not a list"),
        ("name: p\nblocks:\n", 2, 1, "blocks must be a list, not empty"),
        ("name: [a]\n", 1, 7, "name must be text"),
        (pipeline("{id: dem}"), 3, 10, 'a short code is written "@dem"'),
        (pipeline('{inputs: "@a"}'), 3, 14, 'inputs must be a list, not "@a"'),
        (pipeline("{name: a, name: b}"), 3, 15, 'duplicate key "name"'),
        (pipeline("{args: *x}"), 3, 12, "unknown alias *x"),
        (pipeline("{args: &x {a: *x}}"), 3, 19, "inside its own anchor"),
        (pipeline("{args: {<<: 1}}"), 3, 17, "<< merges a mapping"),
        (pipeline("{args: {[a]: 1}}"), 3, 13, "a key must be text"),
        ("```yaml\nname: p\n```\n", 1, 1, "remove the Markdown fence"),
        ("name:\u00a0p\nblocks: []\n", 2, 7, "line 1 has a no-break space"),
        ("name: p\nblocks:\n\t- a\n", 3, 1, "indent with spaces"),
        ("name: p\n<<<<<<< HEAD\nblocks: []\n", 3, 1, "merge conflict"),
        ("name: café\n".encode("latin-1"), 1, 10, "save the file as UTF-8"),
    ],
)
def test_bad_input_has_a_place_and_a_cause(text, line, column, cause):
    (finding,) = findings(text)
    assert (finding.rule, finding.line, finding.column) == ("load-error", line, column)
    assert cause in finding.message


def doubling(pattern):
    return "a0: &a0 {k: 1}\n" + "".join(
        f"a{n}: &a{n} {pattern.replace('N', str(n - 1))}\n" for n in range(1, 60)
    )


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        (doubling("[*aN, *aN]"), "aliases expand past the limit of 32 MiB"),
        (doubling("{<<: [*aN, *aN]}"), "aliases expand past the limit of 32 MiB"),
        ("[" * 100_000, "nesting is past the limit of 200 levels"),
        ("- " * 300 + "a", "nesting is past the limit of 200 levels"),
    ],
    ids=["aliases", "merges", "brackets", "dashes"],
)
def test_explosive_input_is_refused(text, limit):
    assert [each.readable for each in findings(text)] == [limit]


@pytest.mark.parametrize("limit", ["FILE_BYTES", "YAML_EVENTS", "BLOCKS", "REFERENCES", "ARGS"])
def test_each_size_limit_is_enforced(limit, monkeypatch):
    monkeypatch.setattr(limits, limit, 1)
    (finding,) = findings(pipeline(FILE, '{inputs: ["@a", "@a"], args: {a: 1, b: 2}}'))
    assert "past the limit" in finding.message


@pytest.mark.parametrize(
    ("code", "fault"),
    [
        ("@my-block", '"-" is not allowed there; write "@my_block"'),
        ("@1st", '"1" is not allowed there; write "@_1st"'),
        ("@forêt", '"ê" is not allowed there; write "@foret"'),
        ("@", 'nothing follows the "@"; write "@block"'),
    ],
)
def test_malformed_code_names_its_fault(code, fault):
    (finding,) = findings(pipeline(FILE.replace("@a", code)))
    assert finding.message == f'invalid short code "{code}": {fault}'
