"""No credential prints, whatever slip surrounds it and whatever is asked for."""

import json
import random
import re
from pathlib import Path

import pytest
from credential_slips import KINDS, LAYOUTS, some_case
from kit import DEMO, FILE, findings, pipeline, seeds, write

import spade_logic
from spade_logic.documents.masking import Mask
from spade_logic.documents.source import Source
from spade_logic.support.credentials import masked as masked_text

COMMANDS = [
    *(["check", "--format", each] for each in ("batch", "full", "json", "sarif", "github")),
    ["check", "--diff", "--unsafe-fixes"],
    *(["facts"], ["explain"], ["graph"]),
]


def test_every_line_that_could_be_shown_is_clean():
    chance = random.Random(1)
    for _ in range(1500):
        data, halves = some_case(chance)
        source = Source("p.yaml", data)
        masked = source.mask.starred()
        lines = [source.starred_line(number) for number in range(1, len(source.line_starts) + 1)]
        assert not any(half in masked for half in halves), source.text
        assert lines == masked.replace("\r", "").split("\n")
        assert len(masked) == len(source.text)


@pytest.mark.usefixtures("demo")
@pytest.mark.parametrize("seed", seeds(1, 3))
def test_no_command_prints_a_credential(run, seed):
    chance = random.Random(seed)
    for _ in range(10):
        data, halves = some_case(chance)
        write("p.yaml", data)
        for command, *options in COMMANDS:
            _, out, err = run(command, "p.yaml", *options)
            assert "usage:" not in err
            assert not any(half in out + err for half in halves), (data, command, options)
        lockfile = Path("p.lock.yaml")
        assert not lockfile.exists() or halves[0] not in lockfile.read_text()


@pytest.mark.slow
def test_no_fact_or_finding_holds_a_credential():
    chance = random.Random(2)
    for _ in range(150):
        data, halves = some_case(chance)
        seen = repr(findings(data))
        try:
            loaded = spade_logic.load_text(data, blocks=DEMO)
            for goal in "argument(B, N, K, T)", "arg(B, N, V)", "block_key(B, K)", "pin(B, V)":
                seen += repr(loaded.query(goal))
        except spade_logic.InputError as error:
            seen += str(error)
        assert not any(half in seen for half in halves), data


def arg(text):
    rows = spade_logic.load_text(pipeline(f"{{args: {{x: {text}}}}}"), blocks=DEMO)
    return rows.query('arg(_, "x", V)')[0]["V"], bool(rows.query("url_password(_, _)"))


@pytest.mark.parametrize("password", ["pw", "p@ss", "a/b+c=", "12ab", "123456", "#x", "a b", "x["])
def test_only_the_password_of_a_url_is_masked(password):
    assert arg(f"'sftp://me@corp:{password}@host:22/a@b'") == (
        "sftp://me@corp:***@host:22/a@b",
        True,
    )


@pytest.mark.parametrize("start", ["sftp:/", "sftp//", "sftp:///", "sftp;//"])
def test_a_mistyped_url_still_masks_its_password(start):
    assert arg(f"'{start}me:pw@host'")[0] == f"{start}me:***@host"


@pytest.mark.parametrize(
    "settings",
    [
        *('blocks = ["https://me:hunter2@h/b"]', "rules = https://me:hunter2@h/b"),
        *('password = "hunter2"', "[secrets]\ndb = hunter2"),
    ],
)
def test_an_error_in_the_settings_shows_no_credential(run, settings):
    write("spade-logic.toml", settings)
    write("p.yaml", pipeline(FILE))
    code, out, err = run("check", "p.yaml")
    assert (code, "hunter2" in out + err) == (2, False)


@pytest.mark.parametrize("key", ["id", "name"])
def test_a_slipped_entry_is_masked_though_it_has_one_of_spades_keys(key):
    text = f"blocks:\n  - id: a\n    name: b\n    secrets:\n    {key}: abc\n  - id: c\n"
    shown = Mask(text).starred()
    assert ("abc" in shown, shown.endswith("  - id: c\n")) == (False, True)


def test_only_the_secrets_among_commented_lines_are_masked():
    text = "a:\n  # secrets:\n  #   db: abc\n  # args:\n  #   size: 5\n  b: 1\n"
    assert Mask(text).starred() == text.replace("abc", "***")


@pytest.mark.parametrize(
    "url",
    [
        *("https://host:8443/a@2x.png", "http://host:80?to=a@b", "http://[::1]:80/@a"),
        *("ssh://git@host:22/a", "file://C:/a@b", "sftp://me:${PASSWORD}@host", "s3://b/a:b@c"),
        *("jdbc:sqlserver://host:1433;user=me@corp", "secret valley", "s3://b/secret=1/a.tif"),
    ],
)
def test_a_url_without_a_password_is_left_alone(url):
    assert arg(f"'{url}'") == (url, False)


def test_masking_leaves_other_args_and_brings_no_finding():
    args = "args: {size: 5, label: fast, fast: true}"
    block = f'{{id: "@a", name: demo.tuned, secrets: {{db: fast}}, {args}}}'
    assert findings(pipeline(block)) == []
    assert Source.of_text("p", pipeline(block)).starred_line(3) == "  - " + block.replace(
        "db: fast", "db: ****"
    )


def test_a_line_of_a_broken_file_is_shown_once_the_secrets_are_past():
    text = "blocks:\n  - id: a\n    secrets:\n      db: abc\n  - id: b\n    name: [c\n"
    assert Mask(text).starred() == text.replace("abc", "***")


@pytest.mark.parametrize(("other", "twins"), [("one", 1), ("two", 0)])
def test_blocks_that_differ_only_in_a_password_are_not_alike(other, twins):
    block = '{id: "@%s", name: demo.fetch, args: {uri: "ftp://me:%s@h/a"}, secrets: {db: %s}}'
    text = pipeline(block % ("a", "one", "first"), block % ("b", other, "second"))
    assert len(findings(text, select="cache-twins")) == twins


def written(case):
    return re.sub("[«»]", "", case)


@pytest.mark.parametrize("case", KINDS)
def test_only_the_credential_of_a_value_is_masked(case):
    wanted = re.sub("(?s)«.*?»", "***", case)
    text = pipeline(f"{{args: {{x: {json.dumps(written(case))}, y: 1}}}}")
    assert masked_text(written(case)) == Mask(text).text(written(case)) == wanted
    assert Mask(text).starred().endswith(", y: 1}}\n")
    assert Mask(text).starred().count("*") >= sum(map(len, re.findall("«(.*?)»", case)))


@pytest.mark.parametrize("case", LAYOUTS)
def test_only_the_credential_of_a_file_is_starred(case):
    wanted = re.sub("«( ?)(.*?)»", lambda part: part[1] + "*" * len(part[2]), case)
    assert Mask(written(case)).starred() == wanted


def loaded(*args):
    blocks = (f'{{id: "@b{n}", name: demo.file, args: {{{each}}}}}' for n, each in enumerate(args))
    return spade_logic.load_text(pipeline(*blocks), blocks=DEMO)


def test_rules_see_true_values():
    blocks = loaded("password: one, secret_name: prod", "password: two", "password: one")
    same = 'arg(A, "password", V) & arg(B, "password", V) & (A < B)'
    assert blocks.query(same) == [{"A": "@b0", "B": "@b2", "V": "***"}]
    assert blocks.query('arg(B, "secret_name", "prod")') == [{"B": "@b0"}]
    assert blocks.query('arg(B, "password", "two")') == [{"B": "@b1"}]
    assert blocks.query('arg(_, "password", V)') == [{"V": "***"}] * 2


@pytest.mark.parametrize(
    "value",
    [
        "ab",
        "0123",
        "1e3",
        "Zq,7x/K2p",
        r'"Zq\"7x\u00e9K2p"',
        "'it''s'",
        "[Zq, 77]",
        "demo",
        "!!str 12",
    ],
)
def test_no_spelling_of_a_password_comes_out_of_a_query(value):
    blocks = loaded(f"password: {value}")
    goals = "arg(_, _, V)", "argument(_, _, _, V)", "argument_item(_, _, _, V)", "numeral(_, V, _)"
    for goal in *goals, "canonical_arg(_, _, V)", "list_item(_, _, V)":
        shown = {re.sub(r"!!\w+|null|\W", "", str(row["V"])) for row in blocks.query(goal)}
        assert shown <= {""}, goal


@pytest.mark.parametrize(
    ("step", "shown"),
    [
        ("lower(V, W)", "pg:password=*** host=h"),
        ('split(V, "=", 1, W)', "*** host"),
        ('split(V, "-", 1, W)', "*** host=h"),
        ('split(V, "=", 1, P) & concat("x", P, W)', "x*** host"),
    ],
)
def test_a_credential_stays_masked_when_a_rule_cuts_it_out(step, shown):
    rows = loaded("dsn: PG:password=Zq7xK-2pL9 host=h").query(f"arg(_, _, V) & {step}")
    assert [row["W"] for row in rows] == [shown]


@pytest.mark.usefixtures("demo")
@pytest.mark.slow
def test_every_output_masks_values_that_it_quotes_or_cuts(run):
    args = {"password": 'Zq7x"K2p\\L9', "dsn": "a=b " * 18 + "Pwd=Zq7xAAAAAAAAK2p;c=d"}
    args["options"] = json.dumps([{"token": "Zq7xBB", "url": "https://h/a?sig=K2pCC"}])
    write("old.yaml", pipeline(FILE))
    write("p.yaml", pipeline(f'{{id: "@a", name: demo.file, args: {json.dumps(args)}}}'))
    rule = "# rule: own\n# finding: own(Block: block, Text: text)\n# message: has {Text:q}\n"
    write("own.dl", rule + "own(Block, Text) <= arg(Block, _, Text)\n\n# hint: not {Text:yaml}\n")
    write("spade-logic.toml", f'blocks = ["{DEMO.as_posix()}"]\nrules = ["own.dl"]')
    formats = {
        "check p.yaml": "spade full concise json sarif github",
        "query arg(B,N,V) p.yaml": "table json csv",
        "query arg(F,B,N,V) p.yaml --corpus": "table",
        "facts p.yaml": "datalog json clingo",
        "explain p.yaml": "text json",
        "explain p.yaml arg(B,N,V)": "text json",
        "explain p.yaml arg(B,N,V)&length(V,1)": "text json",
        "diff old.yaml p.yaml": "text markdown json",
    }
    for command, names in formats.items():
        for name in names.split():
            _, out, err = run(*command.split(), "--format", name)
            assert re.findall(r"(?i:Zq7x|K2p)|usage:|^Error", out + err) == [], (command, name)
            assert "***" in out + err, (command, name)


def test_an_error_from_python_shows_no_credential():
    with pytest.raises(spade_logic.UsageError) as raised:
        spade_logic.check_text(pipeline(FILE), blocks="https://me:hunter2@h/b?token=hunter3")
    assert "hunter" not in repr(raised.value) + str(raised.value)


def test_the_words_of_secrets_names_and_comments_are_not_masked_elsewhere():
    block = (
        '- id: "@a"\n  secrets:\n    db: raster  # a string\n  args:\n    password: my-file-2020\n'
    )
    mask = Mask(f"blocks:\n{block}    mirrors:\n    - secrets: {{db: pw}}\n      size: 55\n")
    shown = ["raster", "string", "file", 55]
    assert mask.row((*shown, "my-file-2020", "pw")) == (*shown, "***", "***")


@pytest.mark.parametrize(
    "text",
    [
        *("a: https://X@host/a", "a: https://X:X@host", "a: curl -u me:X host"),
        *("a: ODBC:me/X@dsn", "a: me:X@tcp(host:3306)/db", "a: <password>X</password>"),
        *("a: https://h/?to=b%3Ftoken%3DX%26c", "a: https://h/a?rlkey=X&dl=1"),
        *("a: [{name: DB_PASSWORD, value: X}]", "- name: API_KEY\n  value: X"),
        *("hmac_key: X", "census_key: X", "jwt: X", "sas: X", "passcode: X"),
    ],
)
def test_rarer_ways_to_write_a_credential(text):
    assert masked_text(text.replace("X", "0f3a9c" * 4)) == text.replace("X", "***")
