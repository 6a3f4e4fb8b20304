"""Rules built on top of the built-in ones, or for the wheel, equal those built from scratch."""

import sys
from pathlib import Path

import pytest
from kit import EXAMPLES, write

from spade_logic.auditing.cases import Examples
from spade_logic.checking.project import Project
from spade_logic.checking.settings import Options
from spade_logic.documents.source import Source
from spade_logic.rulebook import precompiling
from spade_logic.rulebook.building import build
from spade_logic.rulebook.rule_files import open_rulebook
from spade_logic.support import resources
from spade_logic.support.resources import BUILT_IN_RULES

HIDDEN_RULE = """\
# rule: mine
# message: mine
mine(B) <= block(B, _) & ~depends_on(B, _)
hidden("mine", B, "") <= reported("missing-arg", B)
+ arg_choices("demo.tuned", "label", "north, south")
+ arg_disregarded("known.pick", "strict")
+ output_gives("demo.file", "out", "crs", "EPSG:4326")
"""


def rows_in_examples(book):
    book.example_blocks = open_rulebook().example_blocks
    examples = Examples(Project(Options(), book))
    models = (examples.case(each).subject.model for each in book.examples[::10])
    return [{name: set(model.rows(name)) for name in book.relations} for model in models]


def sources_of(book):
    return [Source.read(file.path) for file in book.files]


@pytest.mark.slow
def test_rules_on_top_equal_rules_from_scratch():
    on_top = open_rulebook([str(EXAMPLES / "policies"), str(write("r.dl", HIDDEN_RULE))])
    built_in = {file.path for file in on_top.files if file.built_in}
    assert rows_in_examples(on_top) == rows_in_examples(build(sources_of(on_top), built_in))


@pytest.fixture
def wheel_data(tmp_path, monkeypatch):
    (tmp_path / resources.PREBUILT).mkdir()
    monkeypatch.setattr(resources, "BUNDLED", str(tmp_path))
    monkeypatch.setattr(precompiling, "_PACKAGE", "")
    monkeypatch.syspath_prepend(tmp_path / resources.PREBUILT)
    precompiling.precompile(str(tmp_path / resources.PREBUILT))
    yield
    for module in (tmp_path / resources.PREBUILT).glob("*.py"):
        sys.modules.pop(module.stem, None)


@pytest.mark.slow
def test_the_wheels_rules_equal_the_cached_ones(request):
    cached = open_rulebook()
    request.getfixturevalue("wheel_data")
    for file in Path(resources.BUNDLED, resources.PREBUILT).glob("*"):
        assert BUILT_IN_RULES.encode() not in file.read_bytes()
    book = open_rulebook()
    assert not book.pickled_parts
    assert (book.rules, book.example_blocks) == (cached.rules, cached.example_blocks)
    assert rows_in_examples(book) == rows_in_examples(cached)


def test_a_folder_whose_name_extends_that_of_the_built_in_rules_is_not_built_in():
    assert resources.is_built_in(resources.BUILT_IN_SCHEMA)
    assert not resources.is_built_in(str(Path(BUILT_IN_RULES + "-team", "mine.dl")))
