"""The mutation score means what it says: its shortcuts are held against the slow, plain way."""

import random
import re
from pathlib import Path

import pytest
from kit import ROOT, write

from spade_logic.auditing.cases import Examples
from spade_logic.auditing.expectations import expectations
from spade_logic.auditing.mutation import Mutator, mutate
from spade_logic.auditing.scope import Scope
from spade_logic.checking.project import Project
from spade_logic.checking.settings import Options
from spade_logic.datalog.language.mutants import Mutant, mutants_of
from spade_logic.documents.source import Source
from spade_logic.rulebook.rule_files import open_rulebook


def test_the_score_says_what_it_measures_and_lists_the_survivors(run):
    rule = """\
    # rule:    big
    # message: {Block} is big
    big(Block) <= arg(Block, "size", Size) & (Size > 9)
    # fails: far over
    #   - {id: "@a", name: demo.file, args: {size: 99}}
    # passes: far under
    #   - {id: "@a", name: demo.file, args: {size: 1}}
    """
    out = run("audit", "--rules", write("big.dl", rule), "--mutate").out
    assert "No mutant adds a condition, swaps a relation" in out
    assert re.search(r"big.dl:3:\d+: survived: .* becomes \(Size >= 9\), in big\n", out)


def expected(*rules):
    scope = Scope(Project(Options(rules=rules), open_rulebook(rules)))
    return scope, expectations(
        list(map(Examples(scope.project).case, scope.examples)), scope.paths
    )[0]


@pytest.mark.slow
def test_rules_compiled_for_mutation_pass_every_example_unchanged():
    scope, every = expected()
    mutator = Mutator(scope.book)
    for relation in "declares_input", "depends_on", "hidden":
        clause = next(each for each in scope.clauses if each.head.relation == relation)
        same = mutator.apply(Mutant(clause, clause, "none", "", clause.place))
        assert [f for each in every for f in each.failures(same.subject(each.case.subject))] == []


@pytest.mark.parametrize("name", ["spade/batch.dl", "spade/unclosed-map.dl", "shared/wiring.dl"])
@pytest.mark.slow
def test_mutant_is_caught_if_and_only_if_the_edited_file_fails_an_example(run, name):
    scope, every = expected()
    source = Source.read(str(ROOT / "rules" / name))
    clause = random.Random(name).choice([c for c in scope.written if c.place.path == source.path])
    fates = dict(mutate(scope.book, [clause], every))
    start, end = source.offset(*clause.place[1:3]), source.offset(*clause.place[3:])
    run("rules", "--copy", "copy")
    Path("copy", name).write_text(source.text[:start] + source.text[end:], "utf-8")
    fails = any(any(each.failures(each.case.subject)) for each in expected("copy")[1])
    assert fails == (fates[next(mutants_of(clause))] != "survived")
