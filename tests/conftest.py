import gc
import os
import shutil
import signal
from typing import NamedTuple

import pytest
from kit import DEMO, EXAMPLES

from spade_logic.cli.main import main
from spade_logic.support import cache

_PRODUCTS = {}


class Run(NamedTuple):
    code: int
    out: str
    err: str


def pytest_configure():
    # A background job ignores SIGINT, and the commands that tests interrupt would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # The command runs without the collector, whose scans of rows would double the tests' time.
    gc.set_threshold(500_000)


@pytest.fixture(autouse=True)
def _apart_from_the_user(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.getbasetemp() / "state"))
    monkeypatch.setenv("SPADE_DIR", str(tmp_path / "spade"))
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def _rules_compiled_once(request, monkeypatch):
    """The cache has an entry for each folder. Quick tests with equal rule files share one."""
    cached = cache.cached

    def by_content(slot, inputs, build):
        key = slot.replace(os.getcwd(), "")
        if _PRODUCTS.get(key, (None,))[0] != inputs:
            _PRODUCTS[key] = inputs, build() if key != slot else cached(slot, inputs, build)
        return _PRODUCTS[key][1]

    if not request.node.get_closest_marker("slow"):
        monkeypatch.setattr(cache, "cached", by_content)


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
