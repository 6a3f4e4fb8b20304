import pytest
from test_lsp_diagnostics import quick_fixes

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def test_respelling_a_code_moves_its_binding(editor, terrain):
    lockfile = terrain.with_suffix(".lock.yaml")
    text, bound = terrain.read_text(), lockfile.read_text()
    lockfile.write_text(bound.replace("@dem", "@my-dem"))
    [found] = await editor.show(terrain, text.replace("@dem", "@my-dem"))
    [fix] = await quick_fixes(editor, terrain, found.range.start.line)
    assert editor.edited(fix.edit) == {
        terrain.name: text.replace("@dem", "@my_dem"),
        lockfile.name: bound.replace("@dem", "@my_dem"),
    }


async def test_a_guess_that_makes_a_cycle_is_not_offered(editor, terrain):
    text = terrain.read_text().replace('["@relief"]', '["@uploda"]')
    [found] = await editor.show(terrain, text)
    assert 'did you mean "@upload"?' in found.message
    assert await quick_fixes(editor, terrain, found.range.start.line) == ()
