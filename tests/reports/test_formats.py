import json
from pathlib import Path

import pytest
from kit import FILE, UUID_A, lock, pipeline, write

from spade_logic.checking.settings import FORMATS

pytestmark = pytest.mark.usefixtures("demo")
WRONG_TYPE = pipeline('{id: "@a", name: demo.fetch, args: {uri: 5}}')
MESSAGE = 'arg "uri" of @a (demo.fetch) must be a string, but Spade reads a number'


def check(run, text, format_name, *options, name="p.yaml"):
    write(name, text)
    return run("check", name, "--no-write", "--format", format_name, *options)


def test_safety_error_is_in_spades_layout(run):
    batch = f"Pipeline validation failed with 1 error(s):\n  - p.yaml:3:46: {MESSAGE} [arg-type]\n"
    assert check(run, WRONG_TYPE, "spade") == (1, "", batch)
    assert check(run, WRONG_TYPE, "spade", "--select", "spade").code == 0


def test_warning_fails_only_when_strict(run):
    text = "stray: 1\n" + pipeline(FILE)
    warning = 'p.yaml:1:1: warning: Spade ignores the top-level key "stray" [unknown-key]\n'
    assert check(run, text, "spade") == (0, 'Pipeline "p" is valid.\n', warning)
    assert check(run, text, "spade", "--strict").code == 1


def test_full(run):
    write("p.lock.yaml", lock(a=UUID_A))
    assert check(
        run,
        pipeline('{note: "日本🚀", id: "@a", name: demo.fetch, args: {}}'),
        "full",
        "--select=spade",
    ).err == (
        'error[missing-arg]: block @a missing required arg "uri"\n'
        " --> p.yaml:3:47\n"
        '3 |   - {note: "日本🚀", id: "@a", name: demo.fetch, args: {}}\n'
        f"  | {' ' * 49}^^^^\n"
        "  = hint: add uri, a string, to args\n\n"
        "Pipeline validation failed with 1 error(s).\n"
    )


def test_json(run):
    write("bad.yaml", "a: [")
    report = json.loads(check(run, WRONG_TYPE, "json", "bad.yaml").out)
    fields = ("rule", "level", "line", "column")
    assert report["version"] == 1
    assert [
        (f["path"], f["valid"], [[x[k] for k in fields] for x in f["findings"]])
        for f in report["files"]
    ] == [
        ("p.yaml", False, [["arg-type", "error", 3, 46]]),
        ("bad.yaml", False, [["load-error", "error", 1, 5]]),
    ]


def test_sarif_paths_start_at_the_repository(run, monkeypatch):
    Path(".git").mkdir()
    Path("in here").mkdir()
    monkeypatch.chdir("in here")
    (sarif_run,) = json.loads(check(run, "", "sarif").out)["runs"]
    (result,) = sarif_run["results"]
    location = result["locations"][0]["physicalLocation"]
    assert location["artifactLocation"] == {"uri": "in%20here/p.yaml"}
    assert set(location["region"].values()) == {1}
    rule = sarif_run["tool"]["driver"]["rules"][result["ruleIndex"]]
    assert (rule["id"], bool(rule["help"]["text"])) == ("load-error", True)


def test_sarif_text_is_never_a_placeholder_or_a_link(run):
    (sarif_run,) = json.loads(check(run, '"{0} [a](1)": 1\n' + pipeline(FILE), "sarif").out)["runs"]
    (result,) = sarif_run["results"]
    assert result["message"]["text"] == 'Spade ignores the top-level key "{{0}} [a\\](1)"'
    for rule in sarif_run["tool"]["driver"]["rules"]:
        for part in "shortDescription", "fullDescription", "help":
            unescaped = rule[part]["text"].replace("{{", "").replace("}}", "")
            assert unescaped and "{" not in unescaped and "}" not in unescaped


def test_a_file_on_another_drive_keeps_its_whole_path(run, monkeypatch):
    def across_drives(path, start):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    monkeypatch.setattr("os.path.relpath", across_drives)
    (sarif_run,) = json.loads(check(run, "", "sarif").out)["runs"]
    location = sarif_run["results"][0]["locations"][0]["physicalLocation"]
    assert location["artifactLocation"]["uri"] == Path("p.yaml").absolute().as_uri()
    assert f"file={Path('p.yaml').absolute()}," in check(run, "", "github").out


def test_statistics_count_by_rule(run):
    write("d/a.yaml", "one: 1\ntwo: 2\n" + pipeline(FILE))
    write("d/b.yaml", "one: 1\n" + pipeline('{id: "@a", name: demo.fetch}'))
    write("d/c.yaml", "blocks: [")
    code, out, _ = run("check", "d", "--no-write", "--statistics")
    assert (code, [line.split() for line in out.splitlines()[2:]]) == (
        1,
        [
            ["3", "unknown-key", "warning", "2"],
            ["1", "load-error", "error", "1"],
            ["1", "missing-arg", "error", "1"],
        ],
    )
    code, out, _ = run("check", "d/a.yaml", "--no-write", "--statistics", "--format=json")
    counts = [{"count": 2, "rule": "unknown-key", "level": "warning", "files": 1}]
    assert (code, json.loads(out)) == (0, {"version": 1, "statistics": counts})


def test_github_escapes(run):
    out = check(run, '"5%": 1\n' + pipeline(FILE), "github", name="a,b:c\n.yaml").out
    assert out == (
        "::warning file=a%2Cb%3Ac%0A.yaml,line=1,col=1,endLine=1,endColumn=4,"
        'title=spade-logic (unknown-key)::Spade ignores the top-level key "5%25"\n'
    )


@pytest.mark.parametrize("format_name", FORMATS)
def test_control_characters_never_reach_the_output(run, format_name):
    text = pipeline('{id: "@a", name: "\\e[2J\\x9b", "\\e]0;x\\a": \u202e1}')
    _, out, err = check(run, text, format_name, name="\x1b.yaml")
    assert (out + err).strip()
    assert (out + err).replace("\n", "").isprintable()


@pytest.mark.parametrize(
    "secrets",
    [
        '{db: "hunter2!hunter2"}}',
        "{db: @hunter2}}",
        "{db: *hunter2}}",
        "hunter2}",
        "{db: [hunter2]}}",
        '{db: "hunter2',
        "{db: hunter2: x}}",
        "{db: %hunter2}}",
    ],
)
def test_a_secret_is_never_printed(run, secrets):
    write("p.yaml", pipeline(f"{{id: @a, name: demo.fetch, secrets: {secrets}"))
    commands = [["check", "--no-write", "--format", name] for name in FORMATS]
    for command in *commands, ["check", "--diff"], ["facts"], ["explain", "--depth=0"], ["graph"]:
        _, out, err = run(*command, "p.yaml")
        assert out + err
        assert "hunter2" not in out + err, command
