import json
import re
import subprocess
import sys

import pytest
from lsp_editor import COMMAND, PATIENCE_SECONDS

INITIALIZE = {"id": 1, "method": "initialize", "params": {"capabilities": {}}}
SHUTDOWN = {"id": 2, "method": "shutdown"}
EXIT = {"method": "exit"}


def converse(*messages):
    bodies = [
        each if isinstance(each, bytes) else json.dumps({"jsonrpc": "2.0", **each}).encode()
        for each in messages
    ]
    sent = b"".join(b"Content-Length: %d\r\n\r\n%b" % (len(body), body) for body in bodies)
    return subprocess.run(COMMAND, input=sent, capture_output=True, timeout=PATIENCE_SECONDS)


@pytest.mark.parametrize(
    ("messages", "code"),
    [([INITIALIZE, SHUTDOWN, EXIT], 0), ([INITIALIZE, EXIT], 1), ([INITIALIZE], 1)],
)
def test_the_exit_code_says_whether_the_editor_shut_it_down(messages, code):
    done = converse(*messages)
    assert (done.returncode, done.stderr) == (code, b"")


def test_every_request_gets_the_answer_that_the_protocol_names():
    at = {"textDocument": {"uri": "untitled:p"}, "position": {"line": 0, "character": 0}}
    hover = {"method": "textDocument/hover", "params": at}
    document = {"uri": "untitled:p", "languageId": "yaml", "version": 1, "text": "blocks: ["}
    opened = {"method": "textDocument/didOpen", "params": {"textDocument": document}}
    done = converse(
        {"id": "early", **hover},
        opened,
        INITIALIZE,
        {**INITIALIZE, "id": "again"},
        {"id": "params", **hover, "params": {}},
        {"id": "method", "method": "nothing/known"},
        b"{",
        b'{"id": "bare"}',
        SHUTDOWN,
        opened,
        {"id": "late", **hover},
        EXIT,
    )
    answers = map(json.loads, re.split(rb"Content-Length.*?\r\n\r\n", done.stdout, flags=re.S)[1:])
    assert [(each["id"], each.get("error", {}).get("code")) for each in answers] == [
        ("early", -32002),
        (1, None),
        ("again", -32600),
        ("params", -32602),
        ("method", -32601),
        (None, -32700),
        ("bare", -32600),
        (2, None),
        ("late", -32600),
    ]
    assert done.returncode == 0


def test_without_the_extra_it_says_how_to_install_it():
    script = "import sys; sys.modules['pygls'] = None; import spade_logic.__main__"
    done = subprocess.run([sys.executable, "-c", script, "lsp"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr == (
        'Error: the language server needs the lsp extra; run pip install ".[lsp]" in a clone of '
        "spade-logic\n"
    )
