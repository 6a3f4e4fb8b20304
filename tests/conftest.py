import shutil
import signal
from typing import NamedTuple

import pytest
from kit import DEMO, EXAMPLES

from spade_logic.cli.main import main


class Run(NamedTuple):
    code: int
    out: str
    err: str


def pytest_configure():
    # A background job ignores SIGINT, and the commands that tests interrupt would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _apart_from_the_user(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.getbasetemp() / "state"))
    monkeypatch.setenv("SPADE_DIR", str(tmp_path / "spade"))
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(capsys):
    def run_command(*arguments):
        code = main([str(each) for each in arguments])
        return Run(code, *capsys.readouterr())

    return run_command


@pytest.fixture
def demo(tmp_path):
    """Settings that supply the demo.* blocks."""
    (tmp_path / "spade-logic.toml").write_text(f"blocks = ['{DEMO}']\n")


@pytest.fixture
def examples(tmp_path):
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
