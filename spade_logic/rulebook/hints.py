"""The clauses that headers stand for: one for each hint's `when`, and those of `finding`."""

import re

from spade_logic.datalog.language.builder import Goal
from spade_logic.datalog.language.parser import parse
from spade_logic.datalog.language.syntax import ANY, Atom, Clause, Condition, Var, variables
from spade_logic.datalog.language.validation import validate
from spade_logic.rulebook import header_fields
from spade_logic.rulebook.definitions import Form, Hint, Relation, Rule, column_names
from spade_logic.rulebook.headers import Header
from spade_logic.rulebook.inference import variable_kinds


def attach_hint(header: Header, form: Form, relations: dict[str, Relation]) -> list[Clause]:
    """Add the hint to its form. Returns the clause for its `when`, if it has one."""
    body = _conditions(header)
    kinds = variable_kinds([each for each in body if isinstance(each, Atom)], relations)
    own = {each.name: kinds.get(each.name, "value") for each in variables(*body)}
    visible = {**own, **form.columns}
    # Leaving the finding's other columns out lets many findings share one list of candidates.
    shown = " ".join(header.text(key) for key in header.fields if key != "when")
    wanted = {*form.columns, *re.findall(r"\w+", shown)}
    columns = {name: visible[name] for name in own if name in wanted}
    relation = f"{form.relation}#hint{len(form.hints)}" if body else ""
    nearest = header.words("nearest")
    if nearest and (len(nearest) != 3 or nearest[1] != "to" or nearest[0] not in own):
        raise header.error("nearest", "write nearest: Candidate to Word, with Candidate from when")
    hint = Hint(
        header_fields.template(header, "hint", visible),
        relation,
        columns,
        header_fields.locator(header, "at", header.words("at"), visible),
        header_fields.known(header, "each", header.words("each"), own),
        header_fields.known(header, "nearest", nearest[::2], visible),
        header_fields.remedy(header, visible),
    )
    form.hints.append(hint)
    if not body:
        return []
    place = header.places["when"]
    found = Atom(form.relation, tuple(Var(n) if n in own else ANY for n in form.columns), place)
    clause = Clause(Atom(relation, tuple(map(Var, columns)), place), (found, *body), place)
    names = column_names(relations)
    validate(clause, {**names, relation: list(columns)})
    return [clause]


def _conditions(header: Header) -> tuple[Condition, ...]:
    if "when" not in header:
        return ()
    path, line, column, _, _ = header.places["when"]
    statements = parse("\n ".join(header.fields["when"]), path, line, column)
    if len(statements) != 1 or not isinstance(statements[0], Goal) or statements[0].totals:
        raise header.error("when", "when takes conditions joined by &")
    return statements[0].body


def finding_clause(rule: Rule, form: Form, relations: dict[str, Relation]) -> Clause:
    place = relations[form.relation].place
    columns = tuple(map(Var, form.columns))
    body = [Atom(form.relation, columns, place)]
    if "consequence" in relations and len(columns) > 1:
        body.append(Atom("consequence", (form.relation, *columns[:2]), place, negated=True))
    root = form.at.root if form.at else ""
    kind = form.columns.get(root)
    block = Var(root if kind == "block" else "#block")
    if kind in ("position", "id"):
        known = (Var(root), block, ANY) if kind == "position" else (ANY, block, Var(root))
        body.append(Atom("invocation", (*known, ANY), place))
    head = Atom("finding", (rule.name, block if kind in ("position", "id", "block") else ""), place)
    return Clause(head, tuple(body), place)
