"""An editor for tests: a pytest-lsp client on the real process, and the texts that it has open."""

import asyncio
import itertools
import os
import re
import sys
from contextlib import asynccontextmanager
from pathlib import Path

from lsprotocol import types
from pytest_lsp import ClientServerConfig, client_capabilities

COMMAND = [sys.executable, "-m", "spade_logic", "lsp"]
CURSOR = "‸"
PATIENCE_SECONDS = 20


@asynccontextmanager
async def started(*arguments, capabilities=None, spade_dir=os.devnull):
    env = {**os.environ, "SPADE_DIR": str(spade_dir)}
    client = await ClientServerConfig([*COMMAND, *arguments], server_env=env).start()
    editor = Editor(client)
    capabilities = capabilities or client_capabilities("visual-studio-code")
    editor.initialized = await client.initialize_session(types.InitializeParams(capabilities))
    try:
        yield editor
    finally:
        await client.shutdown_session()
        await client.stop()


class Editor:
    def __init__(self, client):
        self.client = client
        self.texts = {}
        self._versions = itertools.count(1)

    def send(self, path: Path, text: str) -> int:
        uri, version = path.as_uri(), next(self._versions)
        if uri in self.texts:
            document = types.VersionedTextDocumentIdentifier(version=version, uri=uri)
            change = types.TextDocumentContentChangeWholeDocument(text)
            params = types.DidChangeTextDocumentParams(document, [change])
            self.client.text_document_did_change(params)
        else:
            item = types.TextDocumentItem(uri, "yaml", version, text)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        self.texts[uri] = text
        return version

    async def show(self, path: Path, text: str | None = None):
        """Open or change a file, and return its diagnostics."""
        self.send(path, path.read_text() if text is None else text)
        return await self.next_diagnostics(path)

    async def close(self, path: Path):
        del self.texts[path.as_uri()]
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(identifier(path)))
        return await self.next_diagnostics(path)

    async def next_diagnostics(self, path: Path):
        self.client.diagnostics.pop(path.as_uri(), None)
        async with asyncio.timeout(PATIENCE_SECONDS):
            while path.as_uri() not in self.client.diagnostics:
                await asyncio.sleep(0.002)
        return list(self.client.diagnostics[path.as_uri()])

    async def point(self, path: Path, marked: str):
        """Show the text without its cursor mark, and return the fields of a request there."""
        await self.show(path, marked.replace(CURSOR, ""))
        lines = re.split(r"\r\n?|\n", marked.partition(CURSOR)[0])
        position = types.Position(len(lines) - 1, len(lines[-1].encode("utf-16-le")) // 2)
        return {"text_document": identifier(path), "position": position}

    def edited(self, edit: types.WorkspaceEdit):
        """The new text of each file that a workspace edit changes, by name."""
        changes = edit.changes or {
            each.text_document.uri: each.edits for each in edit.document_changes or ()
        }
        texts = {}
        for uri, edits in changes.items():
            path = Path(uri.removeprefix("file://"))
            before = self.texts.get(uri) or path.read_bytes().decode("utf-8-sig")
            texts[path.name] = applied(before, edits)
        return texts


def identifier(path: Path):
    return types.TextDocumentIdentifier(path.as_uri())


def applied(text: str, edits) -> str:
    units = text.encode("utf-16-le")
    lines = [line.encode("utf-16-le") for line in re.findall(r".*\n", text)]

    def offset(position):
        return sum(map(len, lines[: position.line])) + 2 * position.character

    for edit in sorted(edits, key=lambda each: offset(each.range.start), reverse=True):
        start, end = offset(edit.range.start), offset(edit.range.end)
        units = units[:start] + edit.new_text.encode("utf-16-le") + units[end:]
    return units.decode("utf-16-le")


def corners(span: types.Range):
    return span.start.line, span.start.character, span.end.line, span.end.character


def placed(diagnostics):
    return [(each.code, *corners(each.range)) for each in diagnostics]


def marked(path: Path, snippet: str) -> str:
    """The file's text, with the cursor as in the first match of the snippet."""
    text = path.read_text()
    assert snippet.replace(CURSOR, "") in text
    return text.replace(snippet.replace(CURSOR, ""), snippet, 1)
