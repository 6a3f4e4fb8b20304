import shutil
from pathlib import Path

import pytest
import pytest_asyncio
from lsp_editor import started


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(Path(__file__).parents[2] / "examples", tmp_path / "examples")


@pytest.fixture
def terrain(folder):
    return folder / "terrain.yaml"


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def running_editor():
    async with started("--stdio") as editor:
        yield editor


@pytest_asyncio.fixture(loop_scope="module")
async def editor(running_editor):
    yield running_editor
    for uri in list(running_editor.texts):
        await running_editor.close(Path(uri.removeprefix("file://")))
    assert running_editor.client.messages == []
