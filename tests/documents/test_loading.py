"""Valid YAML that Spade cannot load. Each verdict here was tried on yaml.v3 3.0.1."""

from pathlib import Path

import pytest
from kit import FILE, STEP, UUID_A, findings, install, located, pipeline, write

STEP_BY_MERGE = '{id: "@b", <<: *s}'


def with_args(args):
    return pipeline(f'{{id: "@a", name: demo.file, args: {args}}}')


def ones(count):
    return f"x: &x [{'1,' * count}]\n" + with_args("{p: *x}")


@pytest.mark.parametrize(
    ("text", "line", "column"),
    [
        ('x: &s {name: demo.step, inputs: ["@a"]}\n' + pipeline(FILE, STEP_BY_MERGE), 5, 20),
        ('x: &i ["@a"]\n' + pipeline(FILE, STEP.replace('["@a"]', "*i")), 5, 41),
        (f"x: &f {FILE}\n" + pipeline("*f"), 4, 5),
        (f"<<: {{blocks: [{FILE}]}}\n", 1, 5),
        ('x: "\\/"\n' + pipeline(FILE), 1, 4),
        ("x: [a?b]\n" + pipeline(FILE), 1, 5),
        (with_args("{a: [{b: !!int 1.5}]}"), 3, 48),
        (with_args("{a: @home}"), 3, 43),
        (with_args(""), 3, 39),
        (pipeline(FILE) + "---\n@\n", 4, 1),
        (ones(1584), 4, 43),
        (pipeline(FILE) + "\ufeff# from another file\n", 4, 1),
        (with_args("{a: !!null, b: 1}"), 3, 43),
        ("x: # why\n  &x\n  a: 1\n" + pipeline(FILE), 1, 4),
        ("x: # why\n  !!seq\n  - 1\n" + pipeline(FILE), 1, 4),
    ],
)
def test_what_spade_cannot_load_is_an_error_at_its_place(text, line, column):
    assert located(text, select="spade") == [("unloadable-yaml", line, column)]


@pytest.mark.parametrize(
    "text",
    [
        'x: &s {name: demo.step, inputs: ["@a"]}\n' + pipeline(FILE, STEP[:-1] + ", <<: *s}"),
        pipeline(FILE, STEP.replace("{", "&s {"), '{id: "@c", <<: *s}'),
        "x: [!!int a, {a: 1, a: 2}, {[a]: 1}, {<<: 1}, {a: }]\n" + pipeline(FILE),
        with_args("{uri: /a, extra: }"),
        with_args("{a, b: 1}"),
        with_args("""{a: "\\\\/", b: '\\/'}"""),
        pipeline(FILE) + "---\nnotes: [@\n",
        ones(1583),
        "\ufeff" + with_args("{a: !!null , b: x\ufeffy}"),
        "x: # why\n  &x {a: 1}\ny: &y # why\n  a: 1\nz: # why\n  &z a: 1\n" + pipeline(FILE),
    ],
)
def test_what_spade_loads_is_valid(text):
    assert located(text, select=["spade", "unportable-yaml"]) == []


def test_the_allowed_share_of_aliases_falls_in_a_large_file():
    def blocks(count):
        each = (f'{{id: "@a{n}", name: demo.file, args: {{p: *x}}}}' for n in range(count))
        return f"x: &x [{'1,' * 200}]\n" + pipeline(*each)

    assert located(blocks(2537), select="spade") == []
    assert [each[0] for each in located(blocks(2540), select="spade")] == ["unloadable-yaml"]


@pytest.mark.parametrize(
    ("args", "edit"),
    [
        ("{extra:}", "put a space after the colon"),
        ('{a: "it\\\'s"}', "remove the backslash"),
        ('{a: "C:\\data"}', "double the backslash"),
        ('{a: "\\ud83d\\ude80"}', "write the character itself"),
    ],
)
def test_what_libyaml_refuses_names_the_edit(args, edit):
    (finding,) = findings(with_args(args))
    assert edit in finding.message


@pytest.mark.usefixtures("demo")
def test_unquoted_codes_are_one_error_with_one_fix_and_the_rest_is_checked(run):
    text = pipeline(FILE, STEP, '{id: "@c", name: demo.file, colour: red}')
    write("p.yaml", text.replace('"', ""))
    code, _, err = run("check", "p.yaml")
    assert (code, err.count("[unportable-yaml]"), err.count("[unknown-key]")) == (1, 1, 1)
    assert run("check", "p.yaml", "--select=spade").code == 0
    assert run("check", "p.yaml", "--ignore=unportable-yaml").code == 0
    assert "Fixed 1 finding" in run("check", "p.yaml", "--fix").out
    assert Path("p.yaml").read_text() == text


@pytest.mark.usefixtures("demo")
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('name: "s3:\\/\\/b"\n', 'name: "s3://b"\n'),
        ("%YAML 1.2\n---\nname: p\n", "%YAML 1.1\n---\nname: p\n"),
        (with_args(""), with_args("null")),
        ('x: &a "@a"\n' + pipeline(FILE.replace('"@a"', "*a")), 'x: &a "@a"\n' + pipeline(FILE)),
    ],
)
def test_safe_fixes(run, before, after):
    write("p.yaml", before)
    assert run("check", "p.yaml", "--select=spade", "--fix").code == 0
    assert Path("p.yaml").read_text() == after


@pytest.mark.usefixtures("demo")
def test_a_short_code_as_the_pipelines_id_stops_the_load(run):
    write("p.yaml", 'id: "@p"\n' + pipeline(FILE, '{id: "@b", name: demo.step}'))
    reason = """the pipeline's id "@p" cannot be a short code; give a UUID or omit it"""
    assert run("check", "p.yaml") == (1, "", f"Error: loading pipeline: p.yaml:1:5: {reason}\n")
    assert not Path("p.lock.yaml").exists()


@pytest.mark.usefixtures("demo")
@pytest.mark.parametrize(
    "head", ["pipeline: [a]", "%YAML 1.2\n---", 'x: "\\/"', "version: !!int a"]
)
def test_a_lockfile_that_spade_cannot_load_is_left_alone(run, head):
    write("p.yaml", pipeline(FILE, STEP))
    lockfile = write("p.lock.yaml", text := f'{head}\nbindings:\n  "@a": {UUID_A}\n')
    code, _, err = run("check", "p.yaml")
    assert (code, err.startswith("invalid lockfile: parsing p.lock.yaml: ")) == (1, True)
    assert lockfile.read_text() == text


@pytest.mark.parametrize(
    ("line", "code"),
    [
        *[('network: "true"', 1), ("network: oN", 1), ("network: [a]", 1), ("description: @a", 1)],
        *[('network: "yes"', 0), ("network:", 0), ("notes: !!int a", 0), ("x: {a: 1, a: 2}", 0)],
    ],
)
def test_an_installed_manifest_must_load(run, line, code):
    install("spade", ("demo.file", "1", f"id: demo.file\n{line}\n"))
    write("p.yaml", pipeline(FILE))
    result = run("check", "p.yaml", "--select=spade")
    assert result.code == code
    assert result.err.startswith('Error: loading manifest for "demo.file": ') == bool(code)
    assert ("file.yaml:2:" in result.err) == bool(code)


@pytest.mark.usefixtures("demo")
def test_a_reference_to_nothing_can_be_drawn(run):
    write("p.yaml", pipeline(STEP.replace('"@a"', "{output: out}")))
    assert "no such block" in run("graph", "p.yaml").out
