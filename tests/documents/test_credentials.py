"""No credential prints, whatever slip surrounds it and whatever is asked for."""

import random
from pathlib import Path

import pytest
from credential_slips import some_case
from kit import DEMO, FILE, findings, pipeline, write

import spade_logic
from spade_logic.documents.masking import Mask
from spade_logic.documents.source import Source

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
        masked = source.starred()
        lines = [source.starred_line(number) for number in range(1, len(source.line_starts) + 1)]
        assert not any(half in masked.text for half in halves), source.text
        assert lines == masked.text.replace("\r", "").split("\n")
        assert len(masked.text) == len(source.text)


@pytest.mark.usefixtures("demo")
@pytest.mark.parametrize("seed", range(3))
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
def test_only_the_password_of_a_url_is_hidden(password):
    assert arg(f"'sftp://me@corp:{password}@host:22/a@b'") == (
        "sftp://me@corp:***@host:22/a@b",
        True,
    )


@pytest.mark.parametrize("start", ["sftp:/", "sftp//", "sftp:///", "sftp;//"])
def test_a_mistyped_url_still_hides_its_password(start):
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
def test_a_slipped_entry_is_hidden_though_it_has_one_of_spades_keys(key):
    text = f"blocks:\n  - id: a\n    name: b\n    secrets:\n    {key}: abc\n  - id: c\n"
    shown = Mask(text).starred()
    assert ("abc" in shown, shown.endswith("  - id: c\n")) == (False, True)


def test_only_the_secrets_among_commented_lines_are_hidden():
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


def test_hiding_leaves_other_args_and_brings_no_finding():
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
