"""How long the language server takes from an edit to its diagnostics."""

import json
import re
import statistics
import subprocess
import time
from pathlib import Path
from typing import IO, Any

_WARM_UPS, _EDITS = 3, 31
_BLOCK_TYPE = re.compile(r"(?m)^[ -]+name: *[\w.]+")


def edit_latency(command: list[str], path: Path, env: dict[str, str], broken: bool) -> float:
    """Median seconds from didChange to publishDiagnostics.

    `command` starts the server, such as ["spade-logic", "lsp"]. With `broken`, the last block's
    type is misspelt in every edit.
    """
    text, uri = path.read_text(encoding="utf-8"), path.resolve().as_uri()
    edited = _misspelt(text) if broken else text
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, env=env) as server:
        assert server.stdin and server.stdout
        editor = _Editor(server.stdin, server.stdout)
        editor.ask("initialize", {"processId": None, "rootUri": None, "capabilities": {}})
        editor.tell("initialized", {})
        opened = {"uri": uri, "languageId": "yaml", "version": 0, "text": text}
        editor.tell("textDocument/didOpen", {"textDocument": opened})
        at_first = editor.diagnostics(0)
        if any(each["code"] == "load-error" for each in at_first):
            raise RuntimeError(f"{path} does not load: {at_first[0]['message']}")
        seconds = []
        for version in range(1, 1 + _WARM_UPS + _EDITS):
            change = {
                "textDocument": {"uri": uri, "version": version},
                "contentChanges": [{"text": f"{edited}\n# edit {version}\n"}],
            }
            start = time.perf_counter()
            editor.tell("textDocument/didChange", change)
            found = editor.diagnostics(version)
            seconds.append(time.perf_counter() - start)
            if (found != at_first) != broken:
                raise RuntimeError(f"unexpected diagnostics for {path}: {found}")
        editor.ask("shutdown", None)
        editor.tell("exit", None)
    return statistics.median(seconds[_WARM_UPS:])


def _misspelt(text: str) -> str:
    end = list(_BLOCK_TYPE.finditer(text))[-1].end()
    return f"{text[:end]}x{text[end:]}"


class _Editor:
    """The least of a client, so that the time measured is the server's."""

    def __init__(self, to_server: IO[bytes], from_server: IO[bytes]) -> None:
        self._to_server, self._from_server = to_server, from_server

    def tell(self, method: str, params: object, **more: object) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self._to_server.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self._to_server.flush()

    def ask(self, method: str, params: object) -> None:
        self.tell(method, params, id=method)
        while self._receive().get("id") != method:
            pass

    def diagnostics(self, version: int) -> Any:
        while True:
            params = self._receive().get("params", {})
            if params.get("version") == version:
                return params["diagnostics"]

    def _receive(self) -> Any:
        headers = {}
        while line := self._from_server.readline().strip():
            name, _, value = line.partition(b":")
            headers[name] = value
        if not headers:
            raise RuntimeError("the language server stopped")
        return json.loads(self._from_server.read(int(headers[b"Content-Length"])))
