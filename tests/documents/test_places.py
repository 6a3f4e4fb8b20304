"""The quick ways to a place agree with the outline of the whole file."""

import json
import random

import pytest
import yaml

from spade_logic.documents.reader import read_document
from spade_logic.documents.source import Source

SCALARS = ["a", "é 🚀", "it's", 'say "x"', "a\\", "two\nlines\n", "", "@a", 5, None, "w " * 60, "'"]


def some_value(chance, depth):
    kind = chance.randrange(4) if depth else 0
    size = chance.choice([0, 1, 2, 3, 70 if depth == 1 else 2])
    if kind == 1:
        return [some_value(chance, depth - 1) for _ in range(size)]
    if kind == 2:
        return {f"k{n}": some_value(chance, depth - 1) for n in range(size)}
    return chance.choice(SCALARS)


def some_pipeline(chance):
    blocks = [{key: some_value(chance, 2) for key in ("id", "inputs", "args")} for _ in range(3)]
    root = {"before": some_value(chance, 2), "blocks": blocks, "after": some_value(chance, 1)}
    if chance.random() < 0.2:
        return json.dumps(root, indent=chance.choice([None, 2]), ensure_ascii=False)
    return yaml.dump(
        root,
        sort_keys=False,
        allow_unicode=True,
        default_flow_style=chance.choice([None, False, True]),
        default_style=chance.choice([None, None, "'"]) if chance.random() < 0.1 else None,
        line_break=chance.choice(["\n", "\r\n"]),
    )


def paths(value, path=()):
    yield path
    yield (*path, "absent")
    if not isinstance(value, str):
        for step, part in list(value.items() if type(value) is dict else enumerate(value, 1))[-4:]:
            yield from paths(part, (*path, step))


@pytest.mark.parametrize("seed", range(40))
def test_places_in_blocks_match_the_whole_outline(seed):
    text = some_pipeline(random.Random(seed))
    read, unread = Source.of_text("p", text), Source.of_text("p", text)
    read, root, *_ = read_document(read)
    for position, block in enumerate(root["blocks"], 1):
        for path in paths(block, ("blocks", position)):
            for key in False, True:
                assert read.place(path, key) == unread.place(path, key), path


def test_a_place_in_a_block_does_not_outline_the_file():
    text = "blocks:\n  - id: a\n    args: {x: [1]}\n  # note\n  - id: b\n    args:\n      y: [2]\n"
    source = Source.of_text("p", text)
    source = read_document(source).source
    assert source.place(("blocks", 2, "id"))[1:] == (5, 9, 5, 10)
    assert source.place(("blocks", 2, "args", "y"))[1:] == (7, 10, 7, 13)
    assert "outline" not in vars(source)


def test_a_missing_value_is_placed_without_an_outline(monkeypatch):
    source = Source.of_text("p", 'blocks:\n  - id: a\n    inputs: ["@b"]\n    args: {x: 1}\n')
    source = read_document(source).source
    monkeypatch.delattr("spade_logic.documents.outline.read_outline")
    assert source.place(("blocks", 1, "inputs", 1, "block"))[1:] == (3, 14, 3, 18)
    assert source.place(("blocks", 1, "args", "y"))[1:] == (4, 5, 4, 9)
    assert source.place(("blocks", 1, "name"))[1:] == (2, 5, 4, 17)


def test_blocks_that_are_asked_for_again_and_again_are_outlined_with_the_file():
    source = Source.of_text("p", "blocks:\n" + "  - {id: a, args: {x: ''}}\n" * 300)
    source = read_document(source).source
    for outlined_whole in False, False, True:
        lines = [source.place(("blocks", n, "args", "x")).line for n in range(1, 301)]
        assert lines == list(range(2, 302))
        assert ("outline" in vars(source)) == outlined_whole


@pytest.mark.parametrize("seed", range(10))
def test_block_starts_match_the_whole_outline(seed):
    text = some_pipeline(random.Random(seed))
    read = Source.of_text("p", text)
    read = read_document(read).source
    assert read.block_starts() == Source.of_text("p", text).block_starts()


@pytest.mark.parametrize(
    "args",
    [
        "{a: [1, ], }",
        "{a: 1 # ]\n    }",
        "[ ]",
        "&x {a: 1}",
        "{a: &x b}",
        "[a: b]",
        "{a}",
        "\n      - [a]\n      - b # ]",
        "\n      a:\n      - b\n      c:",
        "\n      a: >\n        b",
        "\n      a: b\n        c",
    ],
)
def test_the_end_of_a_list_or_mapping_matches_the_whole_outline(args):
    text = f"blocks:\n  - id: a\n    args: {args}\n  - id: b\n"
    read, unread = Source.of_text("p", text), Source.of_text("p", text)
    read, root, *_ = read_document(read)
    for path in paths(root["blocks"][0], ("blocks", 1)):
        assert read.place(path) == unread.place(path), path
