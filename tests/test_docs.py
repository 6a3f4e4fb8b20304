import re
import subprocess
import sys

import pytest
from kit import ROOT

from spade_logic.checking.settings import settings_of
from spade_logic.documents.source import Source

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_generated_text_and_command_outputs_are_current(page):
    done = subprocess.run(
        [sys.executable, ROOT / "docs/generate.py", "--check", page], capture_output=True
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_links_lead_somewhere():
    links = [
        (page, link)
        for page in PAGES
        for link in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text("utf-8"))
    ]
    assert links
    assert [link for page, link in links if not (page.parent / link).exists()] == []


def test_the_settings_that_it_shows_load():
    text = (ROOT / "docs/checking.md").read_text("utf-8")
    (shown,) = re.findall(r"```toml\n(.*?)```", text, re.S)
    assert settings_of(Source.of_text("spade-logic.toml", shown)).format == "full"


@pytest.mark.slow
def test_python_examples_run(monkeypatch):
    monkeypatch.chdir(ROOT)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.S)
    done = subprocess.run([sys.executable, "-c", "\n".join(blocks)], capture_output=True, text=True)
    assert (done.stderr, done.stdout.split()[:2]) == ("", ["18", "unresolved-code"])
