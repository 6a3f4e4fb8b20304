"""The clauses that headers stand for: one for each hint's `when`, and those of `finding`."""

import re

from spade_logic.datalog.builder import Goal
from spade_logic.datalog.parser import parse
from spade_logic.datalog.syntax import ANY, Atom, Clause, Condition, Var, variables
from spade_logic.datalog.validation import validate
from spade_logic.rulebook import wording
from spade_logic.rulebook.inference import variable_kinds
from spade_logic.rulebook.parts import Form, Hint, Relation, Rule, column_names
from spade_logic.rulebook.stanzas import Stanza


def attach_hint(stanza: Stanza, form: Form, relations: dict[str, Relation]) -> list[Clause]:
    """Add the hint to its form. Returns the clause for its `when`, if it has one."""
    body = _conditions(stanza)
    kinds = variable_kinds([each for each in body if isinstance(each, Atom)], relations)
    own = {each.name: kinds.get(each.name, "value") for each in variables(*body)}
    visible = {**own, **form.columns}
    # Leaving the finding's other columns out lets many findings share one list of candidates.
    shown = " ".join(stanza.text(key) for key in stanza.fields if key != "when")
    wanted = {*form.columns, *re.findall(r"\w+", shown)}
    columns = {name: visible[name] for name in own if name in wanted}
    relation = f"{form.relation}#hint{len(form.hints)}" if body else ""
    nearest = stanza.words("nearest")
    if nearest and (len(nearest) != 3 or nearest[1] != "to" or nearest[0] not in own):
        raise stanza.error("nearest", "write nearest: Candidate to Word, with Candidate from when")
    hint = Hint(
        wording.template(stanza, "hint", visible),
        relation,
        columns,
        wording.locator(stanza, "at", stanza.words("at"), visible),
        wording.known(stanza, "each", stanza.words("each"), own),
        wording.known(stanza, "nearest", nearest[::2], visible),
        wording.remedy(stanza, visible),
    )
    form.hints.append(hint)
    if not body:
        return []
    place = stanza.places["when"]
    found = Atom(form.relation, tuple(Var(n) if n in own else ANY for n in form.columns), place)
    clause = Clause(Atom(relation, tuple(map(Var, columns)), place), (found, *body), place)
    names = column_names(relations)
    validate(clause, {**names, relation: list(columns)})
    return [clause]


def _conditions(stanza: Stanza) -> tuple[Condition, ...]:
    if "when" not in stanza:
        return ()
    path, line, column, _, _ = stanza.places["when"]
    statements = parse("\n ".join(stanza.fields["when"]), path, line, column)
    if len(statements) != 1 or not isinstance(statements[0], Goal) or statements[0].totals:
        raise stanza.error("when", "when takes conditions joined by &")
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
