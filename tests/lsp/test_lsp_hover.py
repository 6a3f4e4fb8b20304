import pytest
from lsp_editor import corners, marked, started
from lsprotocol import types

pytestmark = pytest.mark.asyncio(loop_scope="module")

SLOPE = """\
geo.slope 1.0.0 (standard)
Work out the steepness of each cell.

Inputs:
  source: file (GeoTIFF)
      Elevations.

Args:
  units: string
      Either degrees or percent.
      one of degrees, percent

Outputs:
  raster: file (GeoTIFF)"""
UNITS = "units: string\n    Either degrees or percent.\n    one of degrees, percent"


async def hover(editor, path, text):
    at = await editor.point(path, text)
    return await editor.client.text_document_hover_async(types.HoverParams(**at))


@pytest.mark.parametrize(
    ("snippet", "span", "text"),
    [
        ("geo.sl‸ope", (22, 10, 22, 19), SLOPE),
        ('"@sl‸ope"', (21, 8, 21, 16), SLOPE),
        ("un‸its", (25, 6, 25, 11), UNITS),
        ("units: deg‸rees", (25, 13, 25, 20), UNITS),
    ],
)
async def test_blocks_and_args(editor, terrain, snippet, span, text):
    found = await hover(editor, terrain, marked(terrain, snippet))
    assert (corners(found.range), found.contents.value) == (span, f"```text\n{text}\n```")


@pytest.mark.parametrize(
    ("name", "snippet", "wire", "source"),
    [
        ("terrain", '["@cli‸pped"]', "@clipped.raster -> @slope.source", "geo.clip"),
        ("terrain", "as: bou‸ndary", "@valley.outline -> @clipped.boundary", "geo.read_boundary"),
        ("broken", 'block: "@d‸em"', "@dem.raster -> @clipped.boundary", "geo.read_raster"),
    ],
)
async def test_a_reference_shows_its_wire(editor, folder, name, snippet, wire, source):
    path = folder / f"{name}.yaml"
    lines = (await hover(editor, path, marked(path, snippet))).contents.value.split("\n")
    carried = "  GeoJSON" if ".outline" in wire else "  GeoTIFF"
    assert (lines[1], lines[2], lines[4].split()[0]) == (wire, carried, source)


@pytest.mark.parametrize(
    ("inputs", "line"),
    [
        ('["@‸gone"]', "This reference feeds no input of @upload"),
        ('["@relief", "@‸dem"]', "@dem.raster feeds no input of @upload"),
        (
            '[{block: "@‸dem", output: raster}, {block: "@slope", output: raster, as: file}]',
            "@dem.raster -> @upload.file, until another reference takes that input",
        ),
    ],
)
async def test_a_reference_that_feeds_nothing_says_so(editor, terrain, inputs, line):
    found = await hover(editor, terrain, terrain.read_text().replace('["@relief"]', inputs))
    assert found.contents.value.split("\n")[1] == line


@pytest.mark.parametrize("snippet", ["Slope a‸nd", "blo‸cks"])
async def test_elsewhere_there_is_none(editor, terrain, snippet):
    assert await hover(editor, terrain, marked(terrain, snippet)) is None


async def test_manifest_text_cannot_leave_its_fence(editor, folder, terrain):
    manifest = folder / "collection/blocks/slope.yaml"
    description = r'"\n```\n![x](file:///x) <b>\e"'
    manifest.write_text(manifest.read_text().replace("Either degrees or percent.", description))
    found = await hover(editor, terrain, marked(terrain, "un‸its"))
    assert found.contents.value == "````text\nunits: string\n    ``` ![x](file:///x) <b>\\x1b\n````"


async def test_an_editor_without_markdown_gets_plain_text(terrain):
    async with started(capabilities=types.ClientCapabilities()) as editor:
        found = await hover(editor, terrain, marked(terrain, "geo.sl‸ope"))
    assert found.contents == types.MarkupContent(types.MarkupKind.PlainText, SLOPE)
