"""A user's fact that can never apply is reported, with the nearest name."""

import pytest
from kit import DEMO, FILE, pipeline, write
from real_blocks import REAL, needs_real

import spade_logic
from spade_logic.checking.fact_names import misnamed_facts
from spade_logic.checking.project import Workspace
from spade_logic.checking.settings import Options

FAULTS = {
    'arg_form("demo.tuned", "size", "integer")': (
        '"integer" is no known form; did you mean whole number?'
    ),
    'arg_form("demo.fetch", "uri", "URL")': '"URL" is no known form; did you mean URI?',
    'arg_above("demo.tunned", "size", 0)': (
        'no block type is called "demo.tunned"; did you mean demo.tuned?'
    ),
    'arg_above("demo.tuned", "sise", 0)': 'demo.tuned has no arg "sise"; did you mean size?',
    'arg_less_than("demo.tuned", "size", "top")': (
        'demo.tuned has no arg "top"; there are fast, label, size'
    ),
    'arg_like("demo.tuned", "label", "demo.fetch", "url")': (
        'demo.fetch has no arg "url"; did you mean uri?'
    ),
    'arg_accepts("demo.tuned", "label", "null, anycase")': (
        '"anycase" is no known word; did you mean any case?'
    ),
    'block_writes("demo.fetch", "uri", "directory")': (
        '"directory" is no known word; did you mean folder?'
    ),
    'block_port_format("demo.file", "output", "CSV")': (
        'demo.file has no port "output"; did you mean out?'
    ),
    'arg_above("gdal.slope@0.1", "scale", 0)': (
        'no block type is called "gdal.slope@0.1"; did you mean gdal.slope@0.1.0?'
    ),
}
SOUND = """\
+ form_name("colour", "a colour")
+ arg_form("demo.tuned", "label", "colour")
+ arg_choices("sizes", "size", "1, 2")
+ arg_like("demo.tuned", "size", "sizes", "size")
+ block_signature("demo.tuned@0.0.1", "00000000")
+ arg_above("demo.tuned@0.0.1", "gone", 0)
+ arg_aliases("gdal.warp", "resampling", "gauss")
+ arg_above("known.numbers", "whole", 0)
"""


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    facts = "".join(f"+ {fact}\n" for fact in FAULTS)
    return write(tmp_path_factory.mktemp("rules") / "team.dl", facts + SOUND)


def test_each_misnamed_fact_is_a_warning_at_its_line(team):
    result = spade_logic.check_text(pipeline(FILE), blocks=DEMO, rules=team)
    assert [(f.line, f.message.partition(", ")[2]) for f in result.findings] == list(
        enumerate(FAULTS.values(), 1)
    )
    assert {(f.rule, f.level, f.place.path) for f in result.findings} == {
        ("unknown-name", "warning", str(team))
    }
    assert result.valid


@pytest.mark.parametrize("format", ["spade", "full", "concise", "json", "sarif", "github"])
def test_every_format_shows_it_and_strict_fails(run, team, format):
    write("p.yaml", pipeline(FILE))
    done = run("check", "p.yaml", "--blocks", DEMO, "--rules", team, "--strict", "--format", format)
    assert done.code == 1
    assert "did you mean whole number?" in done.out + done.err


def test_spades_own_output_never_has_it(team):
    assert not spade_logic.check_text(
        pipeline(FILE), blocks=DEMO, rules=team, select="spade"
    ).findings


@needs_real
def test_the_built_in_facts_name_only_what_exists():
    project = Workspace(Options(blocks=(str(REAL),))).project_in(".")
    book = project.book
    book.users_facts = [
        (book.relations[clause.head.relation], clause.head.terms, clause.place)
        for clause in book.clauses
        if not clause.body and "knowledge" in clause.place.path
        if "example" not in clause.place.path
    ]
    assert len(book.users_facts) > 800
    assert [f"{each.place}: {each.message}" for each in misnamed_facts(project)] == []
