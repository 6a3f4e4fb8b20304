import json
import sqlite3
from contextlib import closing
from pathlib import Path

import clingo
import pytest
from kit import DEMO, chain, evaluated, pipeline, write
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document

from spade_logic.auditing.cases import Examples
from spade_logic.auditing.reference import clingo_lines
from spade_logic.checking.project import Workspace
from spade_logic.checking.settings import Options
from spade_logic.checking.subject import PipelineSubject
from spade_logic.cli.repl import Session, SessionCompleter
from spade_logic.querying.answers import Loaded
from spade_logic.querying.exports import clingo_facts


def example_subjects():
    project = Workspace(Options(blocks=(str(DEMO),))).project_in(".")
    cases = map(Examples(project).case, project.book.examples)
    return [case.subject for case in cases if isinstance(case.subject, PipelineSubject)]


@pytest.mark.usefixtures("examples")
def test_every_format_holds_the_same_facts(run):
    wanted = {("@relief", "@clipped"), ("@upload", "@relief")}
    as_datalog = set(evaluated(run("facts", "terrain.yaml").out, "compiled").rows("depends_on"))
    relations = json.loads(run("facts", "terrain.yaml", "--format=json").out)["relations"]
    assert wanted < as_datalog == {tuple(row.values()) for row in relations["depends_on"]}
    run("facts", ".", "--format=sqlite", "-o", "facts.db")
    with closing(sqlite3.connect("facts.db")) as db:
        assert (
            set(db.execute("SELECT Block, Source FROM depends_on WHERE file = 'terrain.yaml'"))
            == as_datalog
        )
        assert db.execute("SELECT count(*) FROM kind").fetchone() == (11,)
    run("facts", "terrain.yaml", "--format=csv", "-o", "out")
    assert "terrain.yaml,'@upload,'@relief\n" in Path("out/depends_on.csv").read_text()


@pytest.mark.usefixtures("examples")
def test_database_replaces_only_an_earlier_export(run):
    assert [
        run("facts", ".", "--format=sqlite", "-o", n).code for n in ("f.db", "f.db", "mapped.yaml")
    ] == [0, 0, 2]


@pytest.mark.usefixtures("demo")
def test_large_export_says_that_it_leaves_out_the_closure(run):
    write("p.yaml", chain(501))
    _, out, err = run("facts", "p.yaml")
    assert ("+ upstream(" in out, err.startswith("Note: upstream is left out")) == (False, True)


def test_schema(run):
    assert "block(Block: block, Type: type)\n    The pipeline has" in run("facts", "--schema").out


def solved(text):
    control = clingo.Control()
    control.add("base", [], text)
    control.ground([("base", [])])
    with control.solve(yield_=True) as answers:
        (symbols,) = [answer.symbols(shown=True) for answer in answers]
    is_number = clingo.SymbolType.Number
    return {
        (s.name, tuple(a.number if a.type == is_number else a.string for a in s.arguments))
        for s in symbols
    }


@pytest.mark.slow
def test_clingo_finds_what_we_find_in_every_example():
    subjects = example_subjects()
    project = subjects[0].project
    rules = "\n".join(clingo_lines(project.book, project.rules))
    shown = ["finding", *(form.relation for rule in project.rules for form in rule.forms)]
    exported = [(subject, *clingo_facts(subject)) for subject in subjects]
    # Clingo has no fractions and no large numbers, which the examples of bounds need.
    exact = [(subject, facts) for subject, facts, is_exact in exported if is_exact]
    assert len(exact) > 0.9 * len(subjects)
    for subject, facts in exact:
        ours = {(name, row) for name in shown for row in subject.model.rows(name)}
        assert solved("\n".join([rules, *facts])) == ours, subject.source.text


@pytest.mark.usefixtures("examples")
@pytest.mark.slow
def test_clingo_runs_what_the_commands_print(run):
    write("p.yaml", Path("terrain.yaml").read_text().replace("s3://maps", "ftp://maps"))
    text = run("rules", "--export=clingo", "--rules=policies").out
    text += run("facts", "p.yaml", "--format=clingo", "--rules=policies").out
    assert [row for name, row in solved(text) if name == "finding"] == [
        ("approved-storage", "@upload")
    ]


@pytest.mark.slow
@pytest.mark.usefixtures("demo")
def test_clingo_is_given_a_public_closure_that_nothing_reads(run):
    write(
        "own.dl",
        """\
        # public: feeds_into(Source: block, Block: block)
        # Data flows from Source to Block.
        feeds_into(Source, Block) <= step(Source, Block)
        feeds_into(Source, Block) <= feeds_into(Source, Between) & step(Between, Block)

        # relation: step(Source: block, Block: block)
        # One wire.
        step(Source, Block) <= wire(Source, _, Block, _)
        """,
    )
    write("p.yaml", chain(3))
    text = run("rules", "cycle", "--export=clingo", "--rules=own.dl").out
    text += run("facts", "p.yaml", "--format=clingo", "--rules=own.dl").out
    assert ("feeds_into", ("@b0", "@b2")) in solved(text)


@pytest.mark.usefixtures("examples")
def test_graph_nests_maps_and_marks_faults(run):
    assert run("graph", "mapped.yaml").out.endswith(
        "┌─ for each item of @each_tile\n│ @slope (geo.slope)\n"
        "│     source <- @each_tile.item  (GeoTIFF)\n└─\n"
        "@mosaic (geo.mosaic)\n    parts <- @slope.raster  (GeoTIFF)\n"
    )
    mermaid = run("graph", "nested.yaml", "--format=mermaid").out.splitlines()
    assert [line.split()[0] for line in mermaid if "-->" not in line][3:11] == [
        *("subgraph", 'b3["@tiles<br>geo.tile"]', 'b4["@each_tile<br>geo.each"]'),
        *("subgraph", 'b5["@relief<br>geo.hillshade"]', "end", 'b6["@scene<br>geo.mosaic"]', "end"),
    ]
    dot = run("graph", "broken.yaml", "--format=dot").out
    assert '"@slope\\ngeo.slope\\nerror: missing-arg", fillcolor="#fde0dd"' in dot
    assert 'b1 -> b5 [label=" raster → boundary\\n GeoTIFF"];' in dot


@pytest.mark.usefixtures("demo")
def test_names_stay_text_in_drawings(run):
    write("p.yaml", pipeline("""{id: "@a", name: '"]; <b>&\\'}"""))
    assert '\\n\\"]; <b>&amp;\\\\\\nerror' in run("graph", "p.yaml", "--format=dot").out
    assert (
        "<br>#34;#93;#59; #60;b#62;#38;#92;<br>" in run("graph", "p.yaml", "--format=mermaid").out
    )


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("rege", ["regex"]),
        ("upst", ["upstream"]),
        ('block("@f', ['"@far"']),
        ("block(@f", ['"@far"']),
        (":rel", [":reload"]),
    ],
)
def test_repl_completion(typed, offered):
    subject = next(each for each in example_subjects() if '"@near2"' in each.source.text)
    loaded = Loaded(Workspace(Options()), [subject], several=False)
    completer = SessionCompleter(Session(lambda: loaded, "auto", False))
    assert [each.text for each in completer.get_completions(Document(typed), CompleteEvent())][
        :1
    ] == offered


def test_the_repl_describes_the_rules_as_they_are_after_a_reload():
    def load():
        return Loaded(Workspace(Options(rules=("mine.dl",))), [], several=False)

    write("mine.dl", "# public: mine(X: text)\n# Before.\n+ mine(1)\n")
    session = Session(load, "auto", False)
    session.respond("entered(X) <= mine(X)")
    write("mine.dl", "# public: mine(X: text)\n# After.\n+ mine(1)\n")
    session.respond(":reload")
    assert session.respond(":help mine") == "mine(X: text)\n    After."
    assert session.respond(":help entered").startswith("entered(")


@pytest.mark.usefixtures("demo")
def test_graph_does_not_mark_what_a_comment_silences(run):
    block = '{id: "@a", name: demo.file, args: {x: 1}}'
    write("p.yaml", pipeline(block))
    assert run("graph", "p.yaml").out == "@a (demo.file)  [warning: unknown-arg]\n"
    write("p.yaml", pipeline(f"{block} # spade-logic: ignore[unknown-arg]"))
    assert run("graph", "p.yaml").out == "@a (demo.file)\n"
