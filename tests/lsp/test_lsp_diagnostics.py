import pytest
from lsp_editor import corners, identifier, placed, started
from lsprotocol import types
from pytest_lsp import client_capabilities

pytestmark = pytest.mark.asyncio(loop_scope="module")

HEAD = 'name: a\nversion: "1"\nblocks:\n'
WIDE = '{name: "😀地図", version: "1", blocks: [{id: "@a", name: geo.reed_raster, args: {uri: x}}]}'


async def quick_fixes(editor, path, line):
    span = types.Range(types.Position(line, 0), types.Position(line, 0))
    params = types.CodeActionParams(identifier(path), span, types.CodeActionContext([]))
    return await editor.client.text_document_code_action_async(params)


async def test_findings_come_with_hints_and_related_places(editor, folder):
    found = await editor.show(folder / "broken.yaml")
    assert placed(found) == [
        ("unresolved-code", 17, 13, 17, 22),
        ("missing-arg", 24, 4, 24, 8),
        ("crossed-inputs", 30, 8, 30, 39),
    ]
    assert found[0].message == (
        'block @relief references unknown invocation id @cliped\ndid you mean "@clipped"?'
    )
    assert (found[0].severity, found[0].source) == (types.DiagnosticSeverity.Error, "spade-logic")
    [related] = found[1].related_information
    assert related.message == "did you mean units here?"
    assert corners(related.location.range) == (25, 6, 25, 10)


async def test_unsaved_text_is_checked_and_nothing_is_written(editor, folder, terrain):
    (folder / "terrain.lock.yaml").unlink()
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    assert await editor.show(terrain) == []
    found = await editor.show(terrain, terrain.read_text().replace("geo.slope", "geo.slop"))
    assert placed(found) == [("unknown-block-type", 22, 10, 22, 18)]
    assert await editor.close(terrain) == []
    assert {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()} == before


async def test_the_last_of_many_edits_is_what_stays(editor, terrain):
    for count in range(40):
        editor.send(terrain, "\n" * count + WIDE)
    while placed(found := await editor.next_diagnostics(terrain))[0][1] != 39:
        pass
    assert placed(found) == [("unknown-block-type", 39, 55, 39, 70)]


@pytest.mark.parametrize(
    ("before", "line", "start"),
    [("", 0, 55), ("\ufeff", 0, 56), ("\ufeff# é\r\n# 😀\r\n", 2, 55), ("#\u2028\n", 1, 55)],
)
async def test_ranges_count_utf16_units(editor, terrain, before, line, start):
    found = await editor.show(terrain, before + WIDE)
    assert placed(found) == [("unknown-block-type", line, start, line, start + 15)]


@pytest.mark.parametrize(("encoding", "start"), [("utf-8", 61), ("utf-32", 54)])
@pytest.mark.slow
async def test_ranges_follow_the_negotiated_encoding(terrain, encoding, start):
    general = types.GeneralClientCapabilities(position_encodings=[encoding])
    text_document = client_capabilities("visual-studio-code").text_document
    capabilities = types.ClientCapabilities(general=general, text_document=text_document)
    async with started(capabilities=capabilities) as editor:
        found = await editor.show(terrain, WIDE)
        [fix] = await quick_fixes(editor, terrain, 0)
        params = types.PrepareRenameParams(identifier(terrain), types.Position(0, start - 11))
        code = await editor.client.text_document_prepare_rename_async(params)
    assert editor.initialized.capabilities.position_encoding == encoding
    assert placed(found) == [("unknown-block-type", 0, start, 0, start + 15)]
    assert [each.range for each in fix.edit.changes[terrain.as_uri()]] == [found[0].range]
    assert corners(code.range) == (0, start - 11, 0, start - 9)


async def test_broken_yaml_is_a_diagnostic(editor, folder):
    found = await editor.show(folder / "new.yaml", 'name: "a\nblocks:\n  - id: x\n')
    assert placed(found) == [("load-error", 3, 0, 3, 0)]
    assert found[0].message.startswith("invalid YAML: found unexpected end of stream")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("ci.yaml", "jobs: {test: {steps: []}}\n"),
        ("ci.yaml", "jobs: [unclosed\n"),
        ("empty.yaml", ""),
        ("terrain.lock.yaml", "blocks: [\n"),
        ("collection/blocks/clip.yaml", None),
        ("ci.yaml", "agent: {}\nblocks: [{name: Test, task: {}}]\n"),
    ],
)
async def test_other_yaml_gets_nothing(editor, folder, name, text):
    assert await editor.show(folder / name, text) == []
    assert await quick_fixes(editor, folder / name, 0) is None


async def test_a_file_that_stops_being_a_pipeline_is_cleared(editor, folder):
    assert len(await editor.show(folder / "new.yaml", WIDE)) == 1
    assert await editor.show(folder / "new.yaml", "jobs: []") == []


async def test_a_guess_is_a_quick_fix_that_is_not_preferred(editor, folder):
    path = folder / "broken.yaml"
    await editor.show(path)
    [fix] = await quick_fixes(editor, path, 17)
    assert (fix.title, fix.is_preferred) == ('did you mean "@clipped"?', False)
    assert editor.edited(fix.edit) == {path.name: path.read_text().replace("@cliped", "@clipped")}
    assert await quick_fixes(editor, path, 0) == ()


async def test_a_safe_fix_is_preferred(editor, terrain):
    text = terrain.read_text().replace("\n", "\r\n")
    await editor.show(terrain, text.replace('["@relief"]', "[@relief]"))
    [fix] = await quick_fixes(editor, terrain, 35)
    assert fix.is_preferred
    assert editor.edited(fix.edit) == {terrain.name: text}


@pytest.mark.parametrize(
    ("value", "codes"),
    [
        ("hunter2!x", ["inline-secret"]),
        ("*hunter2", ["load-error"]),
        ("@hunter2", ["inline-secret", "unloadable-yaml"]),
        ('"hunter2', ["load-error"]),
        ("[hunter2]", ["load-error"]),
    ],
)
async def test_secrets_are_never_repeated(editor, terrain, value, codes):
    block = '  - id: "@a"\n    name: geo.read_raster\n    args: {uri: x}\n    secrets:\n      db: '
    found = await editor.show(terrain, f"{HEAD}{block}{value}\n")
    hover = await editor.client.text_document_hover_async(
        types.HoverParams(identifier(terrain), types.Position(7, 13))
    )
    assert [each.code for each in found] == codes
    assert "hunter2" not in repr(found)
    assert (hover, await quick_fixes(editor, terrain, 7)) == (None, ())


async def test_a_manifest_is_checked_as_it_is_typed(editor, folder):
    clip = folder / "collection/blocks/clip.yaml"
    assert await editor.show(clip) == []
    [found] = await editor.show(clip, clip.read_text().replace("type: file", "type: flie", 1))
    assert (found.code, found.message.partition("\n")[0]) == (
        "port-type",
        'block clip: input "source" has invalid type "flie"',
    )
    assert "type: file" in clip.read_text().splitlines()[found.range.start.line]
    assert [each.code for each in await editor.show(clip, "id: [\n")] == ["collection-layout"]


async def test_a_new_manifest_needs_no_blocks_and_shows_only_its_own_faults(editor, tmp_path):
    (tmp_path / "blocks").mkdir()
    (tmp_path / "blocks/other.yaml").write_text("id: other\n")
    text = "id: geo.cut\nversion: 1.0.0\ninputs: {}\noutputs: {}\n"
    found = await editor.show(tmp_path / "blocks/cut.yaml", text)
    assert [each.code for each in found] == ["missing-entrypoint"]
    (tmp_path / "R").mkdir()
    (tmp_path / "R/cut.R").touch()
    assert await editor.next_diagnostics(tmp_path / "blocks/cut.yaml") == []


async def test_code_actions_go_only_to_a_client_that_takes_them(terrain):
    async with started(capabilities=types.ClientCapabilities()) as editor:
        await editor.show(terrain, WIDE)
        assert not await quick_fixes(editor, terrain, 0)
    assert editor.initialized.capabilities.code_action_provider is True


async def test_a_blocks_missing_args_are_one_diagnostic(editor, folder):
    text = 'name: p\nblocks: [{id: "@a", name: geo.list_scenes}]'
    [found] = await editor.show(folder / "new.yaml", text)
    assert found.message.startswith('block @a missing required args "uri", "year"\n')


async def test_a_pipeline_sees_the_collection_that_it_lies_in(editor, folder):
    (folder / "spade-logic.toml").unlink()
    text = (folder / "terrain.yaml").read_text()
    assert await editor.show(folder / "collection/terrain.yaml", text) == []
