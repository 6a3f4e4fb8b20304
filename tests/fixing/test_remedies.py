"""The edit actions of `fix:` and `guess:`."""

import json
from pathlib import Path

import pytest
from kit import pipeline, write

pytestmark = pytest.mark.usefixtures("demo")
RULES = """\
# rule:  lacks-default
# finding: lacks(Block: block, Name: arg)
# message: {Block} lacks {Name}
lacks(Block, Name) <= block(Block, "demo.tuned") & usual(_, Name, _, _) & ~arg(Block, Name, _)

# hint:  add {Other:list}
# when:  lacks(Block, Other) & usual(Rank, Other, Value, Kind)
# each:  Rank Other Value Kind
# guess: set Block args Other = Value as Kind

# relation: usual(Rank: number, Name: text, Value: value, Kind: text)
+ usual(1, "size", 5, "number")
+ usual(2, "label", "true", "string")
+ usual(3, "fast", None, "null")

# rule:  vague
# finding: vague(Block: block, Index: index)
# message: {Block} is vague
vague(Block, Index) <= (
    block(Block, "demo.join") & reference(Block, Index, _) & ~aimed(Block, Index, _)
)

# hint:  name the ports
# when:  reference(Block, Other, Source) & meant(Source, Output, Input)
# each:  Other Source Output Input
# guess: refer Block inputs Other = Source Output Input

# relation: meant(Source: text, Output: text, Input: text)
+ meant("@pair", "first", "a")
+ meant("@pair", "second", "b")
+ meant("@x", "out", "b")
+ meant("@y", "out", "a")
"""
SOURCES = ['{id: "@pair", name: demo.pair}', *(f'{{id: "@{n}", name: demo.file}}' for n in "xy")]
FLOW = 'size: 5, label: "true", fast: null'
BLOCK = '\n      size: 5\n      label: "true"\n      fast: null'


def guessed(run, text, name="p.yaml"):
    write("own.dl", RULES)
    write(name, text.encode())
    run("check", "--fix", "--unsafe-fixes", "--rules=own.dl", "--select=custom", name)
    return Path(name).read_bytes().decode()


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("inputs: []  # c", f"inputs: []  # c\n    args:{BLOCK}"),
        ("args:  # c\n    inputs: []", f"args:  # c{BLOCK}\n    inputs: []"),
        ("args: null # c", f"args: # c{BLOCK}"),
        ("args: {} # c", f"args: {{{FLOW}}} # c"),
        ("args: {size: 1}", 'args: {size: 1, label: "true", fast: null}'),
        ("args: {size: 1, label: }", "args: {size: 1, label: , fast: null}"),
        (
            "args: {\n      size: 1,\n      fast: no  # c\n    }",
            'args: {\n      size: 1,\n      fast: no,  # c\n      label: "true"\n    }',
        ),
        (
            "args:\n       label: |\n         text\n       size: 1 # c",
            "args:\n       label: |\n         text\n       size: 1 # c\n       fast: null",
        ),
        ("<<: {args: {size: 1}}", "<<: {args: {size: 1}}"),
        ("args: &a {size: 1}\n    x: *a", "args: &a {size: 1}\n    x: *a"),
    ],
)
def test_all_missing_args_in_one_fix(run, before, after, end):
    before, after = (pipeline(f'id: "@a"\n    name: demo.tuned\n    {x}') for x in (before, after))
    assert guessed(run, before.replace("\n", end)) == after.replace("\n", end)


@pytest.mark.parametrize("args", ["", ", args: ", ", args: ~", ", args: {}"])
def test_args_of_a_flow_block(run, args):
    text = guessed(run, pipeline(f'{{id: "@a", name: demo.tuned{args}}}'))
    assert text == pipeline(f'{{id: "@a", name: demo.tuned, args: {{{FLOW}}}}}')


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("rest", [{}, {"args": None}, {"args": {}}, {"args": {"size": 5}}])
def test_args_in_json(run, rest, indent):
    text = json.dumps({"blocks": [{"id": "@a", "name": "demo.tuned", **rest}]}, indent=indent)
    [block] = json.loads(guessed(run, text, "p.json"))["blocks"]
    assert block["args"] == {"size": 5, "label": "true", "fast": None}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            ' ["@x", {block: "@y"}]',
            ' [{block: "@x", output: out, as: b}, {block: "@y", output: out, as: a}]',
        ),
        (
            '\n      - "@pair"  # c',
            '\n      - {block: "@pair", output: first, as: a}'
            '\n      - {block: "@pair", output: second, as: b}  # c',
        ),
        (
            '\n    - block: "@x"\n      output: old',
            '\n    - block: "@x"\n      output: out\n      as: b',
        ),
    ],
)
def test_explicit_references(run, before, after):
    before, after = (
        pipeline(*SOURCES, f'id: "@b"\n    name: demo.join\n    inputs:{x}')
        for x in (before, after)
    )
    assert guessed(run, before) == after


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        ("refer Block args Other = Value Kind", "refer takes the place of a reference"),
        ("set Block args Other = Value as", "a guess is one of"),
        ("set Block args Other = Value as Kinds", "unknown variable Kinds"),
    ],
)
def test_a_wrong_action_is_refused(run, action, cause):
    write("own.dl", RULES.replace("set Block args Other = Value as Kind", action))
    write("p.yaml", pipeline(*SOURCES))
    code, _, err = run("check", "--rules=own.dl", "p.yaml")
    assert (code, cause in err) == (2, True)
