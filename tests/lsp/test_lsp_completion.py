import shutil

import pytest
from kit import EXAMPLES
from lsp_editor import CURSOR, applied
from lsprotocol import types

pytestmark = pytest.mark.asyncio(loop_scope="module")

ABOVE = """\
name: a
description: it's [half typed
blocks:
  - {id: "@dem", name: geo.read_raster, args: {uri: "😀"}}
  - id: "@new"
"""
BELOW = """
  - id: "@stats"
    name: geo.summarise
    inputs: ["@dem"]
"""


async def offered(editor, folder, text):
    at = await editor.point(folder / "new.yaml", text)
    found = await editor.client.text_document_completion_async(types.CompletionParams(**at))
    return {item.label: item for item in found.items}


def accepted(text, item):
    return applied(text.replace(CURSOR, ""), [item.text_edit, *(item.additional_text_edits or ())])


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ('inputs: ["@st‸"]', 'inputs: ["@stats"]'),
        ('inputs: ["@s‸ta"]', 'inputs: ["@stats"]'),
        ('inputs: ["@st‸', 'inputs: ["@stats"'),
        ('inputs: ["@st‸]', 'inputs: ["@stats"]'),
        ("inputs: ['‸", "inputs: ['@stats'"),
        ("inputs: [@‸", 'inputs: ["@stats"'),
        ('inputs: ["😀", ‸]', 'inputs: ["😀", "@stats"]'),
        ("inputs:\n      - ‸", 'inputs:\n      - "@stats"'),
        ("inputs:\n    - @st‸ # why", 'inputs:\n    - "@stats" # why'),
        ('inputs:\n      - block: "@‸', 'inputs:\n      - block: "@stats"'),
        ('inputs: [{block: "@‸, output: "x"}]', 'inputs: [{block: "@stats", output: "x"}]'),
        (
            'inputs: [\n      "@dem",\n      ‸\n    ]',
            'inputs: [\n      "@dem",\n      "@stats"\n    ]',
        ),
        ('name: "geo.\n    inputs: [‸', 'name: "geo.\n    inputs: ["@stats"'),
        ("args: {a: [1\n    inp\n    inputs: [‸", 'args: {a: [1\n    inp\n    inputs: ["@stats"'),
    ],
)
async def test_short_codes(editor, folder, typed, expected):
    text = f"{ABOVE}    {typed}{BELOW}"
    items = await offered(editor, folder, text)
    assert {label: item.detail for label, item in items.items()} == {
        "@dem": "geo.read_raster",
        "@stats": "geo.summarise",
    }
    assert accepted(text, items["@stats"]) == f"{ABOVE}    {expected}{BELOW}"


@pytest.mark.parametrize(
    ("typed", "labels"),
    [
        ('inputs: [{block: "@stats", output: ‸', ["table", "report"]),
        ("inputs:\n      - output: t‸\n        block: @stats", ["table", "report"]),
        ('inputs: [{block: "@nowhere", output: ‸}]', []),
        ('inputs: [{block: "@stats", output: table, as: ‸', ["source", "boundary"]),
        ('inputs: [{block: "@stats", output: report, as: ‸', []),
        ('inputs:\n      - block: "@dem"\n        as: "‸', ["source", "boundary"]),
        ("inputs:\n      - {bl‸", ["block", "output", "as"]),
        ('args: {note: "@‸"}', []),
        ("secrets: {db: ‸}", []),
        ('inputs: ["@dem"] # @‸', []),
    ],
)
async def test_ports(editor, folder, typed, labels):
    text = f"{ABOVE}    name: geo.clip\n    {typed}{BELOW}"
    assert list(await offered(editor, folder, text)) == labels


@pytest.mark.parametrize(
    ("typed", "labels", "expected"),
    [
        ("args:\n      ‸", ["uri", "overwrite"], "args:\n      overwrite: "),
        ("args:\n      uri: x\n      ov‸", ["overwrite"], "args:\n      uri: x\n      overwrite: "),
        ("args:\n      ‸\n      uri: x", ["overwrite"], "args:\n      overwrite: \n      uri: x"),
        ("args:\n      o‸v: true", ["uri", "overwrite"], "args:\n      overwrite: true"),
        ("args: {uri: x, ‸", ["overwrite"], "args: {uri: x, overwrite: "),
        ('args: {"o‸}', ["uri", "overwrite"], 'args: {"overwrite": }'),
    ],
)
async def test_missing_args(editor, folder, typed, labels, expected):
    text = f"{ABOVE}    name: geo.publish\n    {typed}{BELOW}"
    items = await offered(editor, folder, text)
    assert list(items) == labels
    assert accepted(text, items["overwrite"]) == text.replace(typed, expected)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("name: ‸", "name: geo.publish\n    args:\n      uri: \n      overwrite: "),
        ("name: g‸ # c\n", "name: geo.publish # c\n    args:\n      uri: \n      overwrite: \n"),
        ('name: "g‸\n    args:', 'name: "geo.publish"\n    args:\n      uri: \n      overwrite: '),
        (
            "args:\n        uri: x\n    name: geo.‸",
            "args:\n        overwrite: \n        uri: x\n    name: geo.publish",
        ),
        ("name: ‸\n    args: {}", "name: geo.publish\n    args: {uri: null, overwrite: null}"),
        ("{name: g‸, args: {uri: x}}", "{name: geo.publish, args: {overwrite: null, uri: x}}"),
        ("{name: ‸", "{name: geo.publish, args: {uri: null, overwrite: null}"),
        ('{"name": "‸"}', '{"name": "geo.publish", "args": {"uri": null, "overwrite": null}}'),
        ("name: ‸\n    args:\n      ? }", "name: geo.publish\n    args:\n      ? }"),
        ("name: ‸\n    args: *shared", "name: geo.publish\n    args: *shared"),
    ],
)
async def test_a_type_brings_its_args(editor, folder, typed, expected, line_end):
    text = f"blocks:\n  - {typed}".replace("\n", line_end)
    items = await offered(editor, folder, text)
    wanted = f"blocks:\n  - {expected}".replace("\n", line_end)
    assert accepted(text, items["geo.publish"]) == wanted


@pytest.mark.parametrize(
    ("typed", "labels", "expected"),
    [
        ("name: geo.slope\n    args: {units: p‸}", ["percent", "degrees"], "{units: percent}"),
        ('name: geo.slope\n    args: {units: "‸', ["percent", "degrees"], '{units: "percent"'),
        ("name: geo.slope\n    args: {un‸}", ["units"], '{units: "percent"}'),
        ("name: geo.hillshade\n    args:\n      azimuth: ‸", ["315"], "azimuth: 315"),
        ("name: geo.publish\n    args: {overwrite: ‸}", ["true", "false"], "{overwrite: true}"),
    ],
)
async def test_choices_and_defaults(editor, with_defaults, typed, labels, expected):
    text = f"{ABOVE}    {typed}"
    items = await offered(editor, with_defaults, text)
    assert list(items) == labels
    assert accepted(text, items[labels[0]]).endswith(expected)


async def test_a_type_brings_its_defaults(editor, with_defaults):
    text = "blocks:\n  - {name: ‸}"
    items = await offered(editor, with_defaults, text)
    assert accepted(text, items["geo.hillshade"]).endswith("args: {azimuth: 315}}")


@pytest.fixture(scope="module")
def with_defaults(tmp_path_factory):
    """A folder of its own, so that its rules are compiled once."""
    folder = shutil.copytree(EXAMPLES, tmp_path_factory.mktemp("defaults") / "examples")
    (folder / "team.dl").write_text(
        '+ arg_default("geo.slope", "units", "percent")\n'
        '+ arg_default("geo.hillshade", "azimuth", 315)\n'
    )
    (folder / "spade-logic.toml").write_text("blocks = ['collection']\nrules = ['team.dl']\n")
    return folder


async def test_every_type_is_offered_with_its_signature(editor, folder):
    text = f"{ABOVE}    name: geo.‸{BELOW}"
    items = await offered(editor, folder, text)
    assert list(items) == sorted(f"geo.{each.stem}" for each in folder.glob("collection/blocks/*"))
    assert items["geo.clip"].documentation.value.split("\n")[1] == "geo.clip 1.0.0 (standard)"
    assert accepted(text, items["geo.clip"]) == text.replace(CURSOR, "clip")


async def test_short_codes_need_no_manifests(editor, folder):
    (folder / "spade-logic.toml").unlink()
    assert list(await offered(editor, folder, f"{ABOVE}    inputs: [‸")) == ["@dem"]


async def test_a_pipeline_that_is_one_word_so_far_gets_nothing(editor, terrain):
    at = await editor.point(terrain, "some wo‸rds")
    found = await editor.client.text_document_completion_async(types.CompletionParams(**at))
    assert list(found.items) == []


def in_order(items):
    return sorted(items, key=lambda label: items[label].sort_text)


@pytest.mark.parametrize("typed", ["‸", "# mine\npi‸"])
async def test_a_blank_file_gets_a_skeleton_and_then_a_block(editor, folder, typed):
    [skeleton] = (await offered(editor, folder, typed)).values()
    text = accepted(typed, skeleton) + CURSOR
    assert text.endswith('name: new\nversion: "1.0"\nblocks:\n  - ‸')
    first = (await offered(editor, folder, text))["geo.read_raster"]
    assert accepted(text, first).endswith(
        '  - id: "@read_raster"\n    name: geo.read_raster\n    args:\n      uri: '
    )


SOURCES = """\
blocks:
  - {id: "@dem", name: geo.read_raster, args: {uri: a}}
  - {id: "@scenes", name: geo.list_scenes, args: {uri: a, year: 1}}
  - {id: "@clip", name: geo.read_boundary, args: {uri: a}}
"""


async def test_a_whole_block_is_wired_to_the_one_above(editor, folder):
    text = f"{SOURCES}  - geo.‸"
    items = await offered(editor, folder, text)
    assert in_order(items)[:3] == ["geo.clip", "geo.each", "geo.publish"]
    assert accepted(text, items["geo.clip"]) == (
        f'{SOURCES}  - id: "@clip_2"\n    name: geo.clip\n    inputs:\n'
        '      - {block: "@clip", output: outline, as: boundary}'
    )
    assert "inputs" not in items["geo.slope"].text_edit.new_text


async def test_a_whole_block_in_flow_style(editor, folder):
    items = await offered(editor, folder, "blocks: [‸]")
    assert items["geo.each"].text_edit.new_text == '{id: "@each", name: geo.each}'


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("name: geo.slope\n    inputs: [‸", ["@dem", "@clip", "@scenes"]),
        ("name: geo.mosaic\n    inputs: [‸", ["@scenes", "@dem", "@clip"]),
        ('inputs: ["@scenes"]\n    name: ‸', ["geo.mosaic", "geo.each", "geo.list_scenes"]),
        ("name: ‸", ["geo.clip"]),
        ('name: geo.clip\n    inputs: [{block: "@dem", as: ‸', ["source", "boundary"]),
    ],
)
async def test_what_fits_comes_first(editor, folder, typed, first):
    items = await offered(editor, folder, f'{SOURCES}  - id: "@new"\n    {typed}')
    assert in_order(items)[: len(first)] == first


async def test_the_keys_that_a_block_lacks(editor, folder):
    text = f"{ABOVE}    name: geo.clip\n    in‸{BELOW}"
    items = await offered(editor, folder, text)
    assert list(items) == ["inputs", "args", "version", "secrets"]
    assert accepted(text, items["inputs"]) == text.replace(CURSOR, "puts: ")


async def test_the_keys_that_a_reference_lacks(editor, folder):
    text = f'{ABOVE}    name: geo.clip\n    inputs: [{{block: "@dem", ‸}}]{BELOW}'
    assert list(await offered(editor, folder, text)) == ["output", "as"]


async def test_a_long_list_of_ids_narrows_with_the_typing(editor, folder):
    many = "".join(f'  - {{id: "@b{n}", name: geo.each}}\n' for n in range(300))
    at = await editor.point(folder / "new.yaml", f'blocks:\n{many}  - inputs: ["@b7‸')
    found = await editor.client.text_document_completion_async(types.CompletionParams(**at))
    assert found.is_incomplete and len(found.items) == 11


@pytest.mark.parametrize(
    ("typed", "labels"),
    [
        ("‸", ["name", "version", "description"]),
        ("x-more:\n  - ‸", []),
        ("x-base: &base {name: geo.slope}\nblocks:\n  - <<: *base\n    args: {‸}", ["units"]),
    ],
)
async def test_what_lies_outside_the_cursors_block_counts(editor, folder, typed, labels):
    text = typed if "blocks" in typed else SOURCES + typed
    assert list(await offered(editor, folder, text)) == labels
