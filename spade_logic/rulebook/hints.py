"""Reads a `hint` header: its text, the clause that its `when` stands for, and its edit action."""

import re

from spade_logic.datalog.language.builder import Goal
from spade_logic.datalog.language.lowering import lowered, validate
from spade_logic.datalog.language.syntax import ANY, Atom, Clause, Var, variables
from spade_logic.rulebook.definitions import Columns, Form, Hint, Relation, Remedy
from spade_logic.rulebook.headers import Header
from spade_logic.rulebook.kinds import check_kinds, clause_kinds


def read_hint(
    header: Header, form: Form, number: int, when: Clause, relations: dict[str, Relation]
) -> tuple[Hint, list[Clause]]:
    """The form's hint with this number, and the clauses for its `when`, if it has one."""
    body, kinds = when.body, clause_kinds(when, relations)
    grouping = [each for each in variables(*when.conditions) if each.name in form.columns]
    own = {each.name: kinds.get(each.name, "value") for each in (*variables(*body), *grouping)}
    visible = {**own, **form.columns}
    # Leaving the finding's other columns out lets many findings share one list of candidates.
    shown = " ".join(header.text(key) for key in header.fields if key != "when")
    wanted = {*form.columns, *re.findall(r"\w+", shown)}
    columns = {name: visible[name] for name in own if name in wanted}
    relation = f"{form.relation}#hint{number}" if body else ""
    nearest = header.words("nearest")
    if nearest and (len(nearest) != 3 or nearest[1] != "to" or nearest[0] not in own):
        raise header.error("nearest", "write nearest: Candidate to Word, with Candidate from when")
    hint = Hint(
        header.template("hint", visible),
        relation,
        columns,
        header.locator(visible),
        header.variables("each", own),
        header.variables("nearest", visible, nearest[::2]),
        _remedy(header, visible),
    )
    if not body:
        return hint, []
    place = header.places["when"]
    found = Atom(form.relation, tuple(Var(n) if n in own else ANY for n in form.columns), place)
    head = Atom(relation, tuple(map(Var, columns)), place)
    when = when._replace(head=head, body=(found, *body))
    check_kinds(when, relations)
    clauses = lowered([when])
    read = {a.relation for clause in clauses for a in clause.atoms} & relations.keys()
    names = {name: list(relations[name].columns) for name in read} | {relation: list(columns)}
    for clause in clauses:
        validate(clause, names)
    return hint, clauses


def hint_conditions(header: Header, form: Form) -> Clause:
    """A hint's conditions, as the body of a clause about its finding."""
    head = Atom(form.relation, tuple(map(Var, form.columns)), header.place)
    if "when" not in header:
        return Clause(head, (), header.place)
    place, statements = header.places["when"], header.conditions
    if len(statements) != 1 or not isinstance(statements[0], Goal):
        raise header.error("when", "when takes conditions joined by &")
    return Clause(head, statements[0].body, place, totals=statements[0].totals)


# How each action is written, and the variables that may follow its place.
_ACTIONS = {
    "quote": ("quote PLACE", ""),
    "set": ("set PLACE = Value [as Kind]", r"= (\w+)(?: as (\w+))?"),
    "write": ("write PLACE = Yaml", r"= (\w+)"),
    "refer": ("refer PLACE = Source Output [Input]", r"= (\w+) (\w+)(?: (\w+))?"),
    "rename": ("rename Code = New", r"= (\w+)"),
}


def _remedy(header: Header, columns: Columns) -> Remedy | None:
    key = "fix" if "fix" in header else "guess"
    if key not in header:
        return None
    target, equals, rest = header.text(key).partition("=")
    action, at = "".join(target.split()[:1]), header.locator(columns, key)
    values = " ".join([equals, *rest.split()])
    given = re.fullmatch(_ACTIONS[action][1], values) if action in _ACTIONS else None
    if at is None or not given:
        forms = "; ".join(form for form, _ in _ACTIONS.values())
        raise header.error(key, f"a {key} is one of {forms}")
    if action == "rename" and (at.steps or at.root not in columns):
        raise header.error(key, "rename takes the variable of a short code, and no path")
    if action == "refer" and (at.key or at.steps[-2:-1] != ("inputs",)):
        raise header.error(key, "refer takes the place of a reference, such as Block inputs Index")
    names = header.variables(key, columns, filter(None, given.groups()))
    return Remedy(action, at, names, safe=key == "fix")
