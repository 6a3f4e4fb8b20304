import random

import pytest
from credential_slips import some_case
from lsp_editor import identifier
from lsprotocol import types

from spade_logic.documents.source import Source

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def test_no_response_holds_a_credential(editor, terrain):
    chance, client, document = random.Random(3), editor.client, identifier(terrain)
    for _ in range(40):
        data, halves = some_case(chance)
        text = Source("p.yaml", data).text.replace("demo.fetch", "geo.read_raster")
        responses = [await editor.show(terrain, text)]
        whole = types.Range(types.Position(0, 0), types.Position(text.count("\n"), 0))
        asked = types.CodeActionParams(document, whole, types.CodeActionContext([]))
        responses.append(await client.text_document_code_action_async(asked))
        line, written = next(each for each in enumerate(text.split("\n")) if halves[1] in each[1])
        at = types.Position(line, written.index(halves[1]) + 1)
        responses += [
            await client.text_document_hover_async(types.HoverParams(document, at)),
            await client.text_document_completion_async(types.CompletionParams(document, at)),
        ]
        assert not any(half in repr(responses) for half in halves), text
