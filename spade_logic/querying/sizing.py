"""Choosing the engine for a query, once and before any of it runs."""

from spade_logic.checking.subject import PipelineSubject
from spade_logic.datalog.language.binding_order import plan
from spade_logic.datalog.language.syntax import Atom, Clause, Var, variables
from spade_logic.querying.goals import Question

# About as much as pyDatalog can take on before a person would notice the wait.
MOST_BLOCKS = 50
MOST_JOINED_ROWS = 2_500


def engine_for(question: Question, subject: PipelineSubject) -> str:
    """pyDatalog for an ordinary pipeline, unless the query multiplies large relations."""
    if len(subject.pipeline.blocks) > MOST_BLOCKS:
        return "compiled"
    sizes: dict[str, float] = {}
    for clause in question.clauses:
        rows = _joined_rows(clause, subject, sizes)
        if rows > MOST_JOINED_ROWS:
            return "compiled"
        sizes[clause.head.relation] = sizes.get(clause.head.relation, 0) + rows
    return "pydatalog"


def _joined_rows(clause: Clause, subject: PipelineSubject, sizes: dict[str, float]) -> float:
    """An estimate: each join multiplies the rows by the average number that share its key."""
    rows, bound = 1.0, set[Var]()
    for atom in plan(clause.body):
        if isinstance(atom, Atom) and not atom.negated and rows:
            known = (not isinstance(term, Var) or term in bound for term in atom.terms)
            key = [at for at, is_known in enumerate(known) if is_known]
            if atom.relation in subject.project.book.relations:
                table = subject.model.rows(atom.relation)
                rows *= len(table) / max(1, len({tuple(row[at] for at in key) for row in table}))
            elif not key:
                rows *= sizes.get(atom.relation, MOST_BLOCKS)
        bound.update(variables(atom))
    return rows
