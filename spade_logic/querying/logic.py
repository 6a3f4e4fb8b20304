"""A pipeline as a pyDatalog Logic, for people who write pyDatalog themselves."""

from typing import Any

from spade_logic.checking.subject import PipelineSubject
from spade_logic.datalog.engines.pydatalog import engine_terms, isolated_logic, pyEngine
from spade_logic.datalog.language.dependencies import plan
from spade_logic.datalog.language.syntax import Atom
from spade_logic.datalog.passes.strata import Stratum, stratify
from spade_logic.querying.exports import masked_rows


def pydatalog_logic(subject: PipelineSubject) -> Any:
    """Plain joins and closures are loaded as clauses. pyDatalog cannot be trusted with the rest
    (negation, comparisons, aggregates, folds), so those relations come as their rows.
    """
    book = subject.project.book
    strata = stratify([*book.clauses, *book.generated])
    live = [each for each in strata if _is_plain(each, book.closures)]
    as_clauses = {name for stratum in live for name in stratum.relations}
    with isolated_logic() as logic:
        for name, relation in book.relations.items():
            pyEngine.insert(pyEngine.Pred(name, len(relation.columns)))
            for row in () if name in as_clauses else masked_rows(subject, name):
                _assert(Atom(name, row, relation.place), [])
        for clause in (clause for stratum in live for clause in stratum.clauses):
            _assert(clause.head, [each for each in plan(clause.body) if isinstance(each, Atom)])
        return logic


def _is_plain(stratum: Stratum, closures: dict[str, str]) -> bool:
    if any("#" in name for name in (*stratum.relations, *stratum.reads)):
        return False
    return (not stratum.recursive or stratum.relations[0] in closures) and all(
        not clause.aggregate and all(isinstance(c, Atom) and not c.negated for c in clause.body)
        for clause in stratum.clauses
    )


def _assert(head: Atom, body: list[Atom]) -> None:
    literals = [
        pyEngine.Literal(atom.relation, engine_terms(atom.terms, pyEngine.Term_of))
        for atom in (head, *body)
    ]
    pyEngine.assert_(pyEngine.Clause(literals[0], literals[1:]))
