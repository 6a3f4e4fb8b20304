"""The clauses that gather every rule's findings into `finding`, `fault` and `reported`."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from spade_logic.datalog.language.dependencies import resting_on
from spade_logic.datalog.language.syntax import Atom, Clause, Term, Var
from spade_logic.datalog.language.values import Row
from spade_logic.rulebook import interface
from spade_logic.rulebook.definitions import Form, Rule, finding_key
from spade_logic.support.errors import RuleError

_BLOCK, _NAME = Var("#block"), Var("#name")
_BLOCK_BY_KIND = {"position": interface.POSITION, "id": interface.UUID}


def finding_clauses(
    rules: Iterable[Rule], built_in: Collection[str], written: Sequence[Clause]
) -> Iterator[Clause]:
    _check_hiding(written)
    # A rule that reads the findings of others cannot also hide findings: that would be circular.
    readers = resting_on((interface.FINDING, interface.FAULT, interface.REPORTED), written)
    for rule in rules:
        facts: list[tuple[str, Row]] = [(interface.RULE_GROUP, (rule.name, g)) for g in rule.groups]
        facts += [(interface.BUILT_IN, (rule.name,))] * (rule.name in built_in)
        facts += [
            (interface.FINDING_OF, (form.relation, rule.name, form.level or rule.level))
            for form in rule.forms
        ]
        yield from (Clause(Atom(*fact, rule.place), (), rule.place) for fact in facts)
        for form in rule.forms:
            yield from _gathering(rule, form, may_hide=form.relation not in readers)


def _gathering(rule: Rule, form: Form, may_hide: bool) -> Iterator[Clause]:
    """The clause for `finding` and, if this form may hide others, for `fault` and `reported`."""

    def atom(relation: str, *terms: Term, negated: bool = False) -> Atom:
        return Atom(relation, terms, rule.place, negated)

    columns = tuple(map(Var, form.columns))
    found = atom(form.relation, *columns)
    key = finding_key(form.relation, columns)
    root = form.at.root if form.at else ""
    kind = form.columns.get(root, "")
    block: Term = Var(root) if kind == "block" else _BLOCK if kind in _BLOCK_BY_KIND else ""
    at = [atom(_BLOCK_BY_KIND[kind], block, Var(root))] if kind in _BLOCK_BY_KIND else []
    named = [atom(interface.WRITTEN, block, _NAME)] if block else []
    shown = (found, *at, *named, atom(interface.HIDDEN, *key, negated=True))
    yield Clause(atom(interface.FINDING, rule.name, _NAME if block else ""), shown, rule.place)
    if may_hide:
        selected = atom(interface.IGNORED, rule.name, negated=True)
        yield Clause(atom(interface.FAULT, *key), (selected, found), rule.place)
        yield Clause(atom(interface.REPORTED, rule.name, block), (selected, found, *at), rule.place)


def _check_hiding(clauses: Sequence[Clause]) -> None:
    hiders = resting_on((interface.FAULT, interface.REPORTED), clauses)
    for clause in clauses:
        read = {atom.relation for atom in clause.atoms if not atom.negated}
        if clause.head.relation == interface.HIDDEN and hiders.isdisjoint(read):
            reason = 'only a finding can hide another; name it, as in reported("cycle", Block)'
            raise RuleError(reason, clause.place)
