import pytest
from lsp_editor import CURSOR, corners, marked, started
from lsprotocol import types
from pygls.exceptions import JsonRpcException

pytestmark = pytest.mark.asyncio(loop_scope="module")

KEPT = "01a2e020-e7a0-7d90-af3f-f3455231c87c"
STALE = "01a2e020-e7a0-7000-8000-000000000000"
SHARING = """\
blocks:
  - {id: &dem "@dem", name: geo.read_raster, args: {uri: "@dem"}}
  - {id: "@a", name: geo.slope, inputs: [*dem], args: {units: *dem}}
  - {id: "@b", name: geo.slope, args: {units: 😀}, inputs: ['@d‸em']}
"""


async def references(editor, at, with_id):
    params = types.ReferenceParams(context=types.ReferenceContext(with_id), **at)
    found = await editor.client.text_document_references_async(params)
    return [corners(each.range) for each in found]


async def rename(editor, path, text, new):
    params = types.RenameParams(new_name=new, **await editor.point(path, text))
    return await editor.client.text_document_rename_async(params)


async def test_definition_and_references(editor, terrain):
    at = await editor.point(terrain, marked(terrain, '["@cli‸pped"]'))
    [found] = await editor.client.text_document_definition_async(types.DefinitionParams(**at))
    uses = [(23, 14, 23, 22), (29, 14, 29, 22)]
    assert (found.uri, corners(found.range)) == (terrain.as_uri(), (15, 9, 15, 17))
    assert await references(editor, at, with_id=False) == uses
    assert await references(editor, at, with_id=True) == [(15, 9, 15, 17), *uses]


async def test_references_follow_aliases_and_skip_args(editor, terrain):
    at = await editor.point(terrain, SHARING)
    assert await references(editor, at, with_id=False) == [(2, 41, 2, 45), (3, 61, 3, 65)]


async def test_references_are_found_above_broken_yaml(editor, terrain):
    at = await editor.point(terrain, marked(terrain, '"@d‸em"') + '  - id: "@\n')
    assert await references(editor, at, with_id=False) == [(18, 17, 18, 21)]


async def test_rename_keeps_the_uuid(editor, folder, terrain):
    lockfile = folder / "terrain.lock.yaml"
    edit = await rename(editor, terrain, marked(terrain, '"@d‸em"'), "@height")
    assert editor.edited(edit) == {
        path.name: path.read_text().replace("@dem", "@height") for path in (terrain, lockfile)
    }
    assert [each.text_document.version is None for each in edit.document_changes] == [False, True]


async def test_rename_leaves_args_alone_and_needs_no_lockfile(editor, folder):
    edit = await rename(editor, folder / "new.yaml", SHARING, "@x")
    expected = SHARING.replace('&dem "@dem"', '&dem "@x"').replace("@d‸em", "@x")
    assert editor.edited(edit) == {"new.yaml": expected.replace("units: *dem", 'units: "@dem"')}


async def test_rename_edits_the_untitled_file_that_asked(folder):
    text, at = 'blocks: [{id: "@a", name: geo.each}]', types.Position(0, 16)
    async with started("--blocks", str(folder / "collection")) as editor:
        for uri in "untitled:1", "untitled:2":
            item = types.TextDocumentItem(uri, "yaml", 1, text)
            editor.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
            params = types.RenameParams(types.TextDocumentIdentifier(uri), at, "@b")
            edit = await editor.client.text_document_rename_async(params)
            assert [each.text_document.uri for each in edit.document_changes] == [uri]


@pytest.mark.parametrize("unsaved", [False, True])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f'\ufeffbindings: {{"@dem": {KEPT}}}', f'bindings: {{"@x": {KEPT}}}'),
        (
            f'bindings:\r\n  "@x": {STALE} # old\r\n  "@dem": {KEPT} # kept\r\n',
            f'bindings:\r\n  # old\r\n  "@x": {KEPT} # kept\r\n',
        ),
        (f'bindings:\n  "@dem": {KEPT}\n  "@x": {STALE}', f'bindings:\n  "@x": {KEPT}\n'),
        (f'bindings: {{"@x": {STALE}, "@dem": {KEPT}}}', f'bindings: {{"@x": {KEPT}}}'),
        (f'bindings: {{"@dem": {KEPT}, "@x": {STALE}}}', f'bindings: {{"@x": {KEPT}}}'),
    ],
)
async def test_the_binding_replaces_any_orphan(editor, folder, terrain, before, after, unsaved):
    lockfile = folder / "terrain.lock.yaml"
    if unsaved:
        await editor.show(lockfile, before)
    else:
        lockfile.write_bytes(before.encode())
    edit = await rename(editor, terrain, marked(terrain, '"@d‸em"'), "@x")
    assert editor.edited(edit)[lockfile.name].removeprefix("\ufeff") == after


@pytest.mark.parametrize(
    ("text", "new", "reason"),
    [
        (SHARING, "@a", "@a is already used in this pipeline"),
        (SHARING, "@my dem", '"@my dem" is not a short code; try @my_dem'),
        (SHARING, "height", '"height" is not a short code; try @height'),
        (
            SHARING.replace(CURSOR, "").replace('uri: "@dem"', 'uri: "@d‸em"'),
            "@x",
            "only a short code can be renamed",
        ),
        (
            SHARING + "  - [",
            "@x",
            "the pipeline does not load; fix that first, so that no mention is missed",
        ),
    ],
)
async def test_rename_refuses(editor, terrain, text, new, reason):
    with pytest.raises(JsonRpcException) as refusal:
        await rename(editor, terrain, text, new)
    assert (refusal.value.code, refusal.value.message) == (-32803, reason)
