"""Private helpers, open tables, and the interface that Python reads."""

import re
import shutil
from pathlib import Path

import pytest
from kit import FILE, ROOT, pipeline, write

from spade_logic.rulebook.declarations import Declarations
from spade_logic.rulebook.rule_files import open_rulebook

pytestmark = pytest.mark.usefixtures("demo")
UNCLOSED = pipeline('{id: "@m", name: demo.range}')
STUCK = "stuck(B) <= block(B, _) & ~depends_on(_, B)\n"
LEAF = "# rule: leaf\n# message: {B} is a leaf\nleaf(B) <= stuck(B)\n"
OWN_STUCK = "\n# relation: stuck(B: block)\n" + STUCK


def check(run, text, *options):
    write("p.yaml", text)
    code, out, err = run("check", "p.yaml", "--no-write", "--format=concise", *options)
    return code, re.findall(r"(?m)\[([a-z-]+)\]$", out), err


def test_a_clause_cannot_extend_a_built_in_helper(run):
    write("r.dl", LEAF + STUCK)
    code, _, err = check(run, UNCLOSED, "--rules", "r.dl")
    assert code == 2
    assert err.startswith("Error: r.dl:4:1: stuck belongs to rules/shared/graph.dl, and is no open")


def test_a_declared_helper_is_apart_from_the_built_in_one_of_its_name(run):
    write("r.dl", LEAF + OWN_STUCK)
    assert check(run, UNCLOSED, "--rules", "r.dl") == (1, ["unclosed-map", "leaf"], "")


def test_two_rules_may_each_have_a_helper_of_one_name(run):
    write("mine/a.dl", LEAF + OWN_STUCK)
    write("mine/b.dl", (LEAF + OWN_STUCK.replace("~", "")).replace("leaf", "used"))
    assert check(run, pipeline(FILE), "--rules", "mine") == (1, ["leaf"], "")


def test_a_helper_is_private_until_it_is_shared(run):
    first = (LEAF + OWN_STUCK).replace("stuck", "unused")
    write("mine/a.dl", first)
    write("mine/b.dl", LEAF.replace("stuck", "unused").replace("leaf", "end"))
    code, _, err = check(run, pipeline(FILE), "--rules", "mine")
    assert (code, "b.dl:3:11: unused is private to mine/a.dl" in err) == (2, True)
    write("mine/a.dl", first.replace("# relation:", "# public:"))
    assert check(run, pipeline(FILE), "--rules", "mine") == (1, ["leaf", "end"], "")


def test_a_file_without_a_rule_shares_its_relations(run):
    write("mine/a.dl", LEAF)
    write("mine/helpers.dl", OWN_STUCK)
    assert check(run, UNCLOSED, "--rules", "mine") == (1, ["unclosed-map", "leaf"], "")


def test_an_open_table_takes_facts_and_cannot_be_declared_again(run):
    text = pipeline('{id: "@a", name: demo.raster}', '{id: "@b", name: demo.stats, inputs: ["@a"]}')
    assert check(run, text)[1] == ["format-mismatch"]
    fact = '+ also_reads("demo.", "CSV", "GeoTIFF")\n'
    write("r.dl", fact)
    assert check(run, text, "--rules", "r.dl") == (0, [], "")
    write("r.dl", "# relation: also_reads(A, B, C)\n" + fact)
    assert "also_reads is already declared" in check(run, text, "--rules", "r.dl")[2]


def test_no_built_in_file_needs_the_file_of_a_rule():
    declared = Declarations(open_rulebook().files)
    of_rules = {rule.place.path for rule in declared.rules.values()}
    borrowed = {
        (Path(atom.place.path).name, atom.relation)
        for clause in (*declared.clauses, *declared.hint_clauses)
        for atom in (clause.head, *clause.atoms)
        if (relation := declared.relations.get(atom.relation))
        and relation.place.path in of_rules - {atom.place.path}
    }
    assert borrowed == set()


@pytest.mark.slow
def test_a_copy_works_with_one_rule_left(run):
    shutil.copytree(ROOT / "rules", "copy")
    for path in Path("copy").rglob("*.dl"):
        if re.search(r"(?m)^# rule: +(?! |unclosed-map)", path.read_text("utf-8")):
            path.unlink()
    assert check(run, UNCLOSED, "--rules", "copy") == (1, ["unclosed-map"], "")
    assert "has no reduce block" in run("check", "p.yaml", "--rules", "copy").err


@pytest.mark.slow
def test_a_copy_must_keep_what_python_reads(run):
    shutil.copytree(ROOT / "rules", "copy")
    for path in Path("copy").rglob("*.dl"):
        path.write_text(re.sub(r"\btakes([(\[])", r"gets\1", path.read_text("utf-8")), "utf-8")
    write("p.yaml", UNCLOSED)
    code, out, err = run("graph", "p.yaml", "--rules", "copy")
    assert (code, out) == (2, "")
    assert "spade-logic reads takes(block, number, text) from the rules" in err


def test_python_names_relations_only_through_the_interface():
    literal = re.compile(r"""\.(?:rows|matching)\(\s*["'][a-z]""")
    # `comparing` reads a program of its own, which no copy of the rules can replace.
    sources = (p for p in Path(ROOT, "spade_logic").rglob("*.py") if p.parent.name != "comparing")
    assert [path.name for path in sources if literal.search(path.read_text("utf-8"))] == []
