"""What the default proofs say."""

import re

import pytest
from kit import DEMO, pipeline, write

import spade_logic
from spade_logic.auditing.cases import Examples
from spade_logic.checking.project import Workspace
from spade_logic.checking.settings import Options
from spade_logic.querying.explanation import Explanation
from spade_logic.querying.explanation_text import explanation_text

# The decisive line, for each finding whose own clause does not already hold it.
REASONS = {
    "ambiguous_match": r"contested\(",
    "bad_map_manifest": r'~declares_output\(.*"expansion"\)  absent',
    "bad_reduce_manifest": r'~declares_input\(.*"collection"\)  absent',
    "cache_twins": r"first_with_key\(",
    "clashing_value": r'state\(.*"needed"',
    "collection_per_item": r"inside_map\(",
    "crossed_inputs": r'(?s)refuses_format\(.*"boundary" comes first by name',
    "cycle": r"upstream\(.*\n.*(depends_on|through)",
    "dropped_reference": r"because of taken\(",
    "duplicate_code": r"has_id\(",
    "exponent_number": r"misreads_exponent\(",
    "format_mismatch": r"refuses_format\(",
    "implicit_input": r'"a" comes first by name, against "b"',
    "loose_boolean": r"read_as_meant\(",
    "malformed_value": r"breaks_form\(",
    "map_into_reduce": r"closes\(",
    "map_without_expansion": r'~declares_output\(.*"expansion"\)  absent',
    "misfit_input": r'"directory"\)  fails',
    "mixed_contexts": r"~encloses\(",
    "nesting_depth": r'nesting\("@m4", Depth=4\)',
    "no_free_input": r'accepts\(.*"json"\)  fails',
    "overwritten_input": r"0 would do, but 2 is the greatest",
    "reduce_order": r"> 10\)  holds",
    "unclosed_map": r"is_reduce\(.*\)  fails",
    "unfed_input": r"brings\(.*\)  fails",
    "unknown_arg": r"~scalar_input\(",
    "unknown_block_key": r"~known_key\(",
    "unknown_choice": r"~names_choice\(",
    "unknown_input": r'~declares_input\(.*"scr"',
    "unordered_read": r"(?s)reads_file\(.*writes_file\(",
    "unregistered_type": r"~kind\(",
    "unresolved_code": r"~has_type\(",
    "unstable_wiring": r"could_feed\(.*Turn=1",
    "write_conflict": r"first_writer\(",
}


@pytest.fixture(scope="module")
def proofs():
    """The proofs of each finding, from the failing examples of its rule."""
    project = Workspace(Options(blocks=(str(DEMO),))).project_in(".")
    examples = Examples(project)
    found = {form.relation: [] for rule in project.rules for form in rule.forms}
    for example in (each for each in project.book.examples if each.kind == "fails"):
        explanation = Explanation(examples.case(example).subject, None, None)
        texts = explanation_text(explanation).split("\n\n")
        for claim, text in zip(explanation.claims, texts, strict=True):
            if claim.finding.rule == example.rule:
                found[claim.fact.relation].append(text)
    return found


@pytest.mark.slow
def test_each_proof_fits_a_screen_and_reaches_the_files(proofs):
    for text in (text for texts in proofs.values() for text in texts):
        assert len(text.splitlines()) <= 22, text
        assert re.search(r"  (at \S+:\d+:\d+|input)$", text, re.M), text
        assert not re.search(r"\w#[a-z]|\w'\(", text.partition("\n")[2]), text


@pytest.mark.parametrize("finding", REASONS)
@pytest.mark.slow
def test_each_proof_shows_the_real_reason(proofs, finding):
    assert any(re.search(REASONS[finding], text) for text in proofs[finding]), proofs[finding][0]


@pytest.mark.usefixtures("examples")
@pytest.mark.parametrize(
    ("goal", "line"),
    [
        (
            'wire("@dem", "raster", "@clipped", "source")',
            '"source" would do, but "boundary" comes first by name',
        ),
        ('wire("@valley", "outline", "@clipped", "boundary")', 'because of taken("@clipped"'),
        ('wire("@dem", "raster", "@relief", _)', 'reference("@relief", Index, "@dem")  fails'),
        ('3 == len_(S, depends_on("@clipped", S))', "len_(S, ...) is 2"),
        ('"@valley" == min_(S, depends_on("@clipped", S))', '"@dem" comes first by name'),
        ('0 < len_(B, block(B, "geo.tile"))', 'has_type(Block, "geo.tile")  fails'),
        ('block("@dem", T) & split(T, ".", 2, _)', 'split("geo.read_raster", ".", 2, _)  fails\n'),
        ('block("@dem", T) & regex(T, "^r")', 'regex("geo.read_raster", "^r")  fails'),
        ('upstream("@dem", "@clipped")', "no chain of depends_on leads there"),
    ],
)
def test_why_not_starts_from_the_goals_constants(run, goal, line):
    out = run("explain", "broken.yaml", goal).out
    assert (out.startswith("no\n"), line in out, "@slope" in out) == (True, True, False), out
    assert len(out.splitlines()) <= 22


@pytest.mark.usefixtures("examples")
def test_built_ins_show_as_written(run):
    goal = 'block("@dem", T) & split(T, ".", 1, P) & length(P, 11) & concat(P, "/", 1, J)'
    assert [line.strip() for line in run("explain", "broken.yaml", goal).out.splitlines()[1:4]] == [
        'length("read_raster", 11)  holds',
        'concat("read_raster", "/", 1, "read_raster/1")  holds',
        'split("geo.read_raster", ".", 1, "read_raster")  holds',
    ]


@pytest.mark.slow
def test_a_long_cycle_shows_as_a_path():
    ring = (f'{{id: "@b{n}", name: demo.step, inputs: ["@b{n + 1}"]}}' for n in range(9_999))
    text = pipeline(*ring, '{id: "@b9999", name: demo.step, inputs: ["@b0"]}')
    loaded = spade_logic.load_text(text, blocks=DEMO)
    path = 'through 10,000 steps: "@b0" -> "@b1" -> "@b2" -> ... -> "@b9998" -> "@b9999" -> "@b0"'
    assert path in loaded.explain().text
    assert "on or behind a cycle of depends_on" in loaded.explain('receives("@b5", _)').text


def test_a_collection_is_explained(run):
    write("c/blocks/cut.yaml", "id: c.cut\nversion: '1'\nkind: map\ninputs: {}\noutputs: {}\n")
    out = run("explain", "c", "--select", "kind-ports").out
    assert 'kind("cut", "map")  at c/blocks/cut.yaml:3:7' in out
