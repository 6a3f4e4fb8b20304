"""Which attempt and which rows an explanation of a missing row offers."""

import pytest
from kit import pipeline, write

import spade_logic

MANIFESTS = {
    "data.read": {"inputs": {"uri": {"type": "string"}}},
    "data.write": {"inputs": {"uri": {"type": "string"}}},
}
FACTS = '+ block_reads("data.read", "uri", "file")\n+ block_writes("data.write", "uri", "file")\n'
READERS = [f'{{id: "@r{n}", name: data.read, args: {{uri: /{n}.tif}}}}' for n in range(5)]
WRITER = '{id: "@w", name: data.write, args: {uri: /w.tif}}'


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    rules = write(tmp_path_factory.mktemp("rules") / "facts.dl", FACTS)
    return spade_logic.load_text(pipeline(*READERS, WRITER), manifests=MANIFESTS, rules=rules)


def test_a_free_block_stands_for_the_one_that_comes_nearest(loaded):
    text = loaded.explain('finding("write-conflict", B)').text
    assert '("@w" != "@w")  fails' in text
    assert "@r" not in text


@pytest.mark.parametrize(
    "goal",
    ['finding("write-conflict", "@r0")', 'finding("reduce-order", B)', 'writes_file("@r0",_,_,_)'],
)
def test_the_types_of_the_rules_examples_are_never_offered(loaded, goal):
    text = loaded.explain(goal, depth=0).text
    assert text.startswith("no\n")
    assert '"known.' not in text
    assert '"demo.' not in text
