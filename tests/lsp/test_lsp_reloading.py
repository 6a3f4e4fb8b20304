import shutil
import sqlite3
from contextlib import closing

import pytest
from lsp_editor import placed, started

pytestmark = pytest.mark.asyncio(loop_scope="module")

RULE = """\
# rule:    no-uploads
# level:   warning
# message: {Block} uploads
#
# Nothing is uploaded.
no_uploads(Block) <= block(Block, "geo.publish")
"""
SLOPE_LACKS_ARG = ("missing-arg", 24, 4, 24, 8)
ON_FIRST_LINE = [("load-error", 0, 0, 0, 13)]


def rewrite(path, old, new):
    path.write_text(path.read_text().replace(old, new))


async def test_a_changed_manifest_is_seen_with_no_edit_and_no_event(editor, folder, terrain):
    assert await editor.show(terrain) == []
    rewrite(folder / "collection/blocks/slope.yaml", "units:", "scale:")
    assert placed(await editor.next_diagnostics(terrain)) == [SLOPE_LACKS_ARG]


async def test_a_new_manifest_is_seen_at_the_next_edit(editor, folder, terrain):
    text = terrain.read_text().replace("geo.slope", "geo.steep")
    assert placed(await editor.show(terrain, text)) == [("unknown-block-type", 22, 10, 22, 19)]
    blocks = folder / "collection/blocks"
    rewrite(shutil.copy(blocks / "slope.yaml", blocks / "steep.yaml"), "geo.slope", "geo.steep")
    assert await editor.show(terrain, text) == []


async def test_manifests_in_a_folder_that_was_empty_are_seen(editor, folder, terrain):
    (folder / "spade-logic.toml").write_text('blocks = "all"')
    (folder / "all/geo/blocks").mkdir(parents=True)
    assert placed(await editor.show(terrain)) == ON_FIRST_LINE
    shutil.copytree(folder / "collection/blocks", folder / "all/geo/blocks", dirs_exist_ok=True)
    assert await editor.next_diagnostics(terrain) == []


async def test_own_rules_are_added_broken_and_mended(editor, folder, terrain):
    assert await editor.show(terrain) == []
    rule = folder / "own.dl"
    rule.write_text(RULE)
    (folder / "spade-logic.toml").write_text('blocks = "collection"\nrules = "own.dl"')
    [warning] = await editor.show(terrain)
    assert (warning.message, warning.severity) == ("@upload uploads", 2)

    rule.write_text(RULE.replace("<= block", "<= <= block"))
    found = await editor.show(terrain)
    assert placed(found) == ON_FIRST_LINE
    [related] = found[0].related_information
    assert (related.location.uri, related.location.range.start.line) == (rule.as_uri(), 5)

    rule.write_text(RULE.replace("geo.publish", "geo.mosaic"))
    assert await editor.show(terrain) == []


async def test_broken_settings_are_a_diagnostic_until_mended(editor, folder, terrain):
    settings = folder / "spade-logic.toml"
    rewrite(settings, "blocks", "blokcs")
    [found] = await editor.show(terrain)
    assert found.message.startswith(f"{settings}:1:1: unknown setting blokcs")
    rewrite(settings, "blokcs", "blocks")
    assert await editor.show(terrain) == []


async def test_the_lockfile_is_followed_on_disk_and_in_the_editor(editor, folder, terrain):
    lockfile = folder / "terrain.lock.yaml"
    good = lockfile.read_text()
    assert await editor.show(terrain) == []
    lockfile.write_text("bindings: [")
    assert placed(await editor.show(terrain)) == ON_FIRST_LINE
    editor.send(lockfile, good)
    assert await editor.next_diagnostics(terrain) == []


@pytest.mark.slow
async def test_a_snapshot_given_as_an_option_is_followed(folder):
    snapshot, path = folder / "types.json", folder / "new.yaml"
    snapshot.write_text('{"spade_logic_snapshot": 1, "block_types": {"a.b": {}}}')
    text = 'blocks: [{id: "@a", name: a.c}]'
    async with started("--blocks", str(snapshot), "--select", "spade") as editor:
        assert placed(await editor.show(path, text)) == [("unknown-block-type", 0, 26, 0, 29)]
        rewrite(snapshot, "a.b", "a.c")
        assert await editor.show(path, text) == []


@pytest.mark.slow
async def test_blocks_that_spade_installs_later_are_picked_up(folder, terrain):
    (folder / "spade-logic.toml").unlink()
    collection = folder / "collection"
    rows = [(f"geo.{each.stem}", "1.0.0", str(collection)) for each in collection.glob("blocks/*")]
    async with started(spade_dir=folder) as editor:
        [missing] = await editor.show(terrain)
        assert missing.message.startswith(f"no block manifests: {folder}/registry.db does not")
        with closing(sqlite3.connect(folder / "draft.db")) as registry, registry:
            columns = "id INTEGER PRIMARY KEY, block_id, collection_version, installed_path"
            registry.execute(f"CREATE TABLE block_registry_entries ({columns})")
            registry.executemany("INSERT INTO block_registry_entries VALUES (NULL, ?, ?, ?)", rows)
        (folder / "draft.db").rename(folder / "registry.db")
        assert await editor.show(terrain) == []
        rewrite(collection / "blocks/slope.yaml", "units:", "scale:")
        assert placed(await editor.show(terrain)) == [SLOPE_LACKS_ARG]
