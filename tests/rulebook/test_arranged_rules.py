"""The passes leave every relation of the built-in rules with the rows that its clauses give."""

import pytest

from spade_logic.auditing.cases import Examples
from spade_logic.checking.project import Project
from spade_logic.checking.settings import Options
from spade_logic.datalog.engines.model import Model
from spade_logic.datalog.engines.solvers import solvers
from spade_logic.datalog.passes.strata import stratify
from spade_logic.rulebook.rule_files import open_rulebook


@pytest.mark.slow
def test_each_relation_equals_its_clauses_as_written():
    book = open_rulebook(())
    as_written = solvers(stratify([*book.clauses, *book.generated]), "compiled")
    examples = Examples(Project(Options(), book))
    for example in book.examples:
        model = examples.case(example).subject.model
        plain = Model(as_written, parent=model)
        for name in sorted(as_written.keys() - book.static):
            assert sorted(map(repr, model.rows(name))) == sorted(map(repr, plain.rows(name))), name
