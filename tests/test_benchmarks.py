"""The benchmark writes each of its tables to one place of the page, and nothing else."""

from pathlib import Path

import pytest


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "benchmarks")
    import run

    return run


def test_the_page_has_a_region_for_each_section(script):
    page = script.PAGE.read_text("utf-8")
    for name in script.SECTIONS:
        page = script.with_region(page, name, f"table of {name}\n")
    assert page.count("<!-- measured: ") == page.count("\ntable of ") == len(script.SECTIONS)


def test_a_table_replaces_only_its_region(script):
    regions = "<!-- measured: a -->\n{}<!-- end -->\ntext\n<!-- measured: b -->\nkept\n<!-- end -->"
    table = script.table([("A", "B"), (1, r"\1")])
    wanted = regions.format("| A | B |\n| --- | --- |\n| 1 | \\1 |\n")
    assert script.with_region(regions.format("old\n"), "a", table) == wanted
    with pytest.raises(SystemExit, match="needs one region"):
        script.with_region(wanted, "c", table)
