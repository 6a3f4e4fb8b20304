import json
import operator
import re
from fnmatch import fnmatchcase

import pytest
from kit import DEMO, chain, pipeline, write

import spade_logic
from spade_logic.auditing.cases import Examples
from spade_logic.checking.checker import check_pipeline
from spade_logic.checking.project import Workspace
from spade_logic.checking.settings import Options
from spade_logic.datalog.language.syntax import ANY, Arithmetic, Atom, Var
from spade_logic.datalog.language.values import TEXT_FUNCTIONS, TEXT_TESTS
from spade_logic.datalog.proofs.lookups import Lookups
from spade_logic.datalog.proofs.prover import Prover
from spade_logic.datalog.proofs.search import Fact, Search
from spade_logic.documents.masking import Mask
from spade_logic.documents.source import Source
from spade_logic.querying.explanation import Explanation, explanation_record
from spade_logic.querying.explanation_text import explanation_text

OPERATIONS = {
    **TEXT_FUNCTIONS,  # For those that read SQL or a CRS. The others are written again below.
    **{"/": operator.truediv, "//": operator.floordiv},
    **{"+": operator.add, "-": operator.sub, "*": operator.mul, "==": operator.eq},
    **{"!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
    **{"starts_with": str.startswith, "contains": operator.contains, "matches": fnmatchcase},
    "ends_with": str.endswith,
    "regex": lambda text, pattern: bool(re.search(pattern, text)),
    **{"length": lambda text, _: len(text), "lower": lambda text, _: text.lower()},
    **{"concat": "{}{}".format, "%": operator.mod},
}


class Verifier:
    """Checks a proof's JSON against the clauses, with none of the code that builds proofs."""

    def __init__(self, subject, steps):
        book = subject.project.book
        self.clauses = {
            (*each.place[:3], each.head.relation, len(each.body)): each
            for each in (*book.clauses, *book.generated)
        }
        self.relations = subject.project.book.relations
        self.rows = subject.model.rows
        self.steps = steps

    def verify(self, number, above=()):
        assert number not in above, "the proof is circular"
        step = self.steps[number]
        assert tuple(step["row"]) in set(self.rows(step["relation"]))
        if "clause" not in step:
            assert self.relations[step["relation"]].role == "input"
            assert step["place"]["line"] >= 1
            return
        conditions = len(step["solutions"][0]["premises"])
        clause = self.clauses[*step["clause"].values(), step["relation"], conditions]
        for solution in step["solutions"]:
            self.verify_head(clause, step, solution["bindings"])
            for condition, premise in zip(clause.body, solution["premises"], strict=True):
                self.verify_condition(condition, premise, solution["bindings"])
                if "step" in premise:
                    self.verify(premise["step"], (*above, number))

    def verify_head(self, clause, step, values):
        aggregate = clause.aggregate
        keys = clause.head.terms[:-1] if aggregate else clause.head.terms
        assert [value(term, values) for term in keys] == step["row"][: len(keys)]
        if aggregate and aggregate.function == "len_":
            assert step["row"][-1] == len(step["solutions"])
        elif aggregate and aggregate.value:
            assert step["row"][-1] == values[aggregate.value.name]

    def verify_condition(self, condition, premise, values):
        if not isinstance(condition, Atom):
            sides = value(condition.left, values), value(condition.right, values)
            on_text = condition.operator not in TEXT_TESTS or all(isinstance(s, str) for s in sides)
            assert (on_text and OPERATIONS[condition.operator](*sides)) != condition.negated
        elif "#split" in condition.relation:
            text, separator, index, part = (
                t if t == ANY else value(t, values) for t in condition.terms[:4]
            )
            pieces = enumerate(text.split(separator))
            found = any(index in (at, ANY) and part in (piece, ANY) for at, piece in pieces)
            assert found != condition.negated
        elif condition.negated:
            assert premise["absent"] == condition.relation
            assert not any(fits(condition, row, values) for row in self.rows(condition.relation))
        else:
            used = self.steps[premise["step"]]
            assert used["relation"] == condition.relation
            assert fits(condition, used["row"], values)


def value(term, values):
    if isinstance(term, Arithmetic):
        return OPERATIONS[term.operator](value(term.left, values), value(term.right, values))
    return values[term.name] if isinstance(term, Var) else term


def fits(atom, row, values):
    return all(
        term == ANY or value(term, values) == cell
        for term, cell in zip(atom.terms, row, strict=True)
    )


@pytest.mark.slow
def test_every_step_of_every_examples_proof_follows_from_its_clause():
    project = Workspace(Options(blocks=(str(DEMO),))).project_in(".")
    examples, proved = Examples(project), set()
    for example in project.book.examples:
        if example.fails and example.pipeline:
            subject = examples.case(example).subject
            subject.source.mask = Mask("")  # A masked row is no row of the model.
            explanation = Explanation(subject, None, None)
            record = json.loads(json.dumps(explanation_record(explanation)))
            for proof in record["proofs"]:
                Verifier(subject, record["steps"]).verify(proof["step"])
                proved.add(proof["rule"])
            assert (
                max(len(each.splitlines()) for each in explanation_text(explanation).split("\n\n"))
                <= 24
            )
    assert proved == {rule.name for rule in project.rules if "collection" not in rule.groups}


def test_the_proof_is_a_shortest_one():
    text = chain(6) + '  - {id: "@end", inputs: ["@b5", "@b1"]}\n'
    steps = (
        spade_logic.load_text(text, blocks=DEMO).explain('upstream("@end", "@b0")').record["steps"]
    )
    assert [step["row"] for step in steps if step["relation"] == "upstream"] == [
        ["@end", "@b0"],
        ["@end", "@b1"],
    ]


@pytest.mark.usefixtures("demo")
def test_why_not_names_the_condition_and_what_is_in_its_way(run):
    write("p.yaml", pipeline('{id: "@a", name: demo.fetch, args: {uri: x}}'))
    lines = [
        line.strip()
        for line in run("explain", "p.yaml", "missing_arg(P, R, T, I)").out.splitlines()
    ]
    assert lines[:2] == ["no", "missing_arg(P, R, T, I)  fails"]
    assert lines[2].startswith("by rules/spade/missing-arg.dl:")
    assert lines[2].endswith(': ~argument("@a", "uri", _, _)  fails')
    assert lines[3] == 'because of argument("@a", "uri", "string", "x")  at p.yaml:3:46'


@pytest.mark.usefixtures("demo")
@pytest.mark.parametrize(
    "goal", ['upstream("@b9999", "@b0")', 'map_depth("@b9999", D)', 'upstream("@b9999", "@b9999")']
)
@pytest.mark.slow
def test_a_long_chain_fits_a_screen(run, goal):
    write("p.yaml", chain(10_000))
    code, out, _ = run("explain", "p.yaml", goal)
    assert code == 0
    assert 3 <= len(out.splitlines()) <= 30


def test_a_proof_of_twins_compares_only_their_keys():
    others = (f'{{id: "@b{n}", name: demo.file, args: {{n: {n}}}}}' for n in range(20))
    twins = '{id: "@x", name: demo.file}', '{id: "@y", name: demo.file, secrets: {db: live}}'
    source = Source.of_text("p.yaml", pipeline(*others, *twins))
    subject = check_pipeline(Workspace(Options((str(DEMO),))).project_in("."), source).subject
    search = Search(subject.project.book.clauses, Lookups(subject.model, {}))
    assert Prover(search).step(Fact("first_with_key", ("@y", "@x"))).premises
    assert "key_differs" not in subject.model
