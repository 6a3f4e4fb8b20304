"""How long the language server takes to answer an editor."""

import json
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from timing import COMMAND, Timing, call

_KINDS = {"codeActionKind": {"valueSet": ["quickfix"]}}
_CAPABILITIES = {"textDocument": {"codeAction": {"codeActionLiteralSupport": _KINDS}}}


@contextmanager
def editing(path: Path) -> Iterator["Editor"]:
    """A new server, with this file open."""
    pipe = subprocess.PIPE
    with subprocess.Popen([COMMAND, "lsp"], stdin=pipe, stdout=pipe) as server:
        editor = Editor(server.stdin, server.stdout, path)
        yield editor
        editor.close()


class Editor:
    """The least of a client, so that the time measured is the server's."""

    def __init__(self, to_server: IO[bytes], from_server: IO[bytes], path: Path) -> None:
        self._to_server, self._from_server = to_server, from_server
        self._text, self._uri = path.read_text("utf-8"), path.resolve().as_uri()
        self._version = 0
        self._ask("initialize", {"processId": None, "rootUri": None, "capabilities": _CAPABILITIES})
        self._tell("initialized", {})
        opened = {"uri": self._uri, "languageId": "yaml", "version": 0, "text": self._text}
        self._tell("textDocument/didOpen", {"textDocument": opened})
        self.diagnostics = self._published()
        if any(each["code"] == "load-error" for each in self.diagnostics):
            raise RuntimeError(f"{path} does not load: {self.diagnostics[0]['message']}")

    def edit(self) -> Timing:
        """From a change of the text to its diagnostics."""
        return call(self._edit)

    def first_code_action(self) -> Timing:
        """From the request on the last mistyped reference, after an edit, to its fix."""
        self._edit()
        return call(self._code_action)

    def close(self) -> None:
        self._ask("shutdown", None)
        self._tell("exit", None)

    def _edit(self) -> None:
        self._version += 1
        change = {
            "textDocument": {"uri": self._uri, "version": self._version},
            "contentChanges": [{"text": f"{self._text}# edit {self._version}\n"}],
        }
        self._tell("textDocument/didChange", change)
        if len(self._published()) != len(self.diagnostics):
            raise RuntimeError(f"a comment changed the diagnostics of {self._uri}")

    def _code_action(self) -> None:
        typo = next(
            each for each in reversed(self.diagnostics) if each["code"] == "unresolved-code"
        )
        request = {
            "textDocument": {"uri": self._uri},
            "range": typo["range"],
            "context": {"diagnostics": [typo]},
        }
        if not self._ask("textDocument/codeAction", request):
            raise RuntimeError(f"no code action in {self._uri} for: {typo['message']}")

    def _tell(self, method: str, params: object, **more: object) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self._to_server.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self._to_server.flush()

    def _ask(self, method: str, params: object) -> Any:
        self._tell(method, params, id=method)
        while (message := self._receive()).get("id") != method:
            pass
        return message["result"]

    def _published(self) -> Any:
        while (params := self._receive().get("params", {})).get("version") != self._version:
            pass
        return params["diagnostics"]

    def _receive(self) -> Any:
        headers = {}
        while line := self._from_server.readline().strip():
            name, _, value = line.partition(b":")
            headers[name] = value
        if not headers:
            raise RuntimeError("the language server stopped")
        return json.loads(self._from_server.read(int(headers[b"Content-Length"])))
