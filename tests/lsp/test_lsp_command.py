import json
import subprocess
import sys

import pytest
from lsp_editor import COMMAND, PATIENCE_SECONDS

INITIALIZE = {"id": 1, "method": "initialize", "params": {"capabilities": {}}}
SHUTDOWN = {"id": 2, "method": "shutdown"}
EXIT = {"method": "exit"}


@pytest.mark.parametrize(
    ("messages", "code"),
    [([INITIALIZE, SHUTDOWN, EXIT], 0), ([INITIALIZE, EXIT], 1), ([INITIALIZE], 1)],
)
def test_the_exit_code_says_whether_the_editor_shut_it_down(messages, code):
    bodies = [json.dumps({"jsonrpc": "2.0", **each}).encode() for each in messages]
    sent = b"".join(b"Content-Length: %d\r\n\r\n%b" % (len(body), body) for body in bodies)
    done = subprocess.run(COMMAND, input=sent, capture_output=True, timeout=PATIENCE_SECONDS)
    assert (done.returncode, done.stderr) == (code, b"")


def test_without_the_extra_it_says_how_to_install_it():
    script = "import sys; sys.modules['pygls'] = None; import spade_logic.__main__"
    done = subprocess.run([sys.executable, "-c", script, "lsp"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr == (
        'Error: the language server needs the lsp extra; run pip install ".[lsp]" in a clone of '
        "spade-logic\n"
    )
