"""Searching for a pipeline on which two rule sets differ, with a goal that compares their rows.

The goal has a copy of the other set's clauses, but only from each edit up to the next relation
that is compared. Above that, both sets read our rows, since other rows would be a difference
already. So the search never looks at what the edits cannot reach.
"""

from collections.abc import Iterable, Sequence, Set
from contextlib import suppress
from copy import copy
from functools import partial
from itertools import zip_longest

from spade_logic.auditing.other_rules import OtherRules, under
from spade_logic.checking.project import Project
from spade_logic.checking.subject import PipelineSubject
from spade_logic.datalog.language.syntax import ANY, Atom, Clause, Condition, Term, Var
from spade_logic.datalog.language.values import Rows
from spade_logic.datalog.passes.strata import stratify
from spade_logic.facts.pipelines import PIPELINE_FACTS
from spade_logic.rulebook import interface
from spade_logic.rulebook.definitions import Form, Relation, Rule, finding_key
from spade_logic.searching.bounds import Effort
from spade_logic.searching.deciding.programs import Goal
from spade_logic.searching.deciding.slicing import sliced
from spade_logic.searching.finding import search_within
from spade_logic.searching.witnesses.drafts import loaded
from spade_logic.support.errors import LimitError, Place, UndecidedError

_NOWHERE = Place("<comparison>")
_DIFFER = Atom("differ#", (), _NOWHERE)
_FOUND = "found#"
_SEEN = interface.HIDDEN, interface.BATCH_LINE, interface.WITHHOLDS_LOCKFILE, interface.UNCONFIRMED


def separating(project: Project, other: OtherRules, effort: Effort) -> PipelineSubject | None:
    """A small pipeline on which the rule sets differ; None if they are equal within the bounds."""
    found = _separating(project, other, effort)
    carried = {row[0] for row in project.all_types.rows(interface.CARRIED)}
    if found or carried.isdisjoint(effort.bounds.chosen_types(project)):
        return found
    # A finding is an error only if it also holds without facts carried over from another version
    # of a block type. So the sets must be equal without those facts too.
    exact, theirs = copy(project), copy(other.project)
    exact.all_types = project.exact_types(project.all_types)
    theirs.all_types = theirs.exact_types(other.types)
    twin = partial(under, theirs) if other.project is not project else other.twin
    if _separating(exact, OtherRules(theirs, other.clauses, theirs.all_types, twin), effort):
        raise UndecidedError("the edit bears on facts that are carried over to another version")
    return None


def _separating(project: Project, other: OtherRules, effort: Effort) -> PipelineSubject | None:
    """First asks the easier question, whether any declared relation differs. That is enough if none
    does, or if a user can see the difference.
    """
    inner, seen = (_Differences(project, other, inner) for inner in (True, False))

    def search(goal: Goal) -> PipelineSubject | None:
        is_edited = any(clause.head == _DIFFER for clause in goal.clauses)
        text = search_within(project, goal, effort, any_type=True) if is_edited else None
        return loaded(project, text) if text else None

    is_equal = False
    if inner.clauses != seen.clauses:
        with suppress(LimitError):
            is_equal = not (found := search(inner.goal))
            if found and other.apart(found):
                return found
    goal = seen.goal._replace(test=lambda subject: other.apart(subject) is not None)
    found = None if is_equal else search(goal)
    if found is None and seen.bear_on_collections():
        raise UndecidedError("the edit bears on collections, and a search tries only pipelines")
    return found


class _Differences:
    """A goal: that what a user sees differs or, with `inner`, that any declared relation does."""

    def __init__(self, project: Project, other: OtherRules, inner: bool) -> None:
        self.clauses: list[Clause] = []
        self.tables: dict[str, Rows] = {}
        self.relations: dict[str, Relation] = {}
        self._project, self._other, self._inner = project, other, inner
        self._ours = _by_relation([*project.book.clauses, *project.book.generated])
        self._theirs = _by_relation(other.clauses)
        self._forms, self._their_forms = _forms(project), _forms(other.project)
        self._apart: set[str] = set()
        """The relations for which the copy reads rows of its own."""
        self._static = set(other.project.book.static) - self._theirs.keys()
        for name in self._ours.keys() - self._theirs.keys():
            self._add([name], frozenset(), recursive=False)
        for stratum in stratify(other.clauses):
            self._add(stratum.relations, stratum.reads, stratum.recursive)
        for name in sorted({*self._forms, *self._their_forms}):
            self._compare_headers(name)
        if any(atom.relation == _FOUND for clause in self.clauses for atom in clause.atoms):
            for _, form in self._forms.values():
                self._differ(_whole(form.relation, form.columns), head=_atom(_FOUND, _key(form)))
        self.goal = Goal(_DIFFER, self.clauses, self.relations, self.tables)

    def bear_on_collections(self) -> bool:
        """Whether a difference might show on a collection, which has no facts of a pipeline."""
        book = self._project.book
        inputs = {name for name, each in book.relations.items() if each.role == "input"}
        clauses = [*book.clauses, *book.generated, *self.clauses]

        def table(relation: str) -> Rows | None:
            if relation in PIPELINE_FACTS.relations:
                return ()
            if relation in self.tables:
                return self.tables[relation]
            is_fixed = relation in book.static and relation not in inputs
            return self._project.all_types.rows(relation) if is_fixed else None

        part = sliced(_DIFFER, clauses, inputs, table)
        return any(relation not in book.static for relation, _ in part.inputs.values())

    def _add(self, names: Sequence[str], reads: Set[str], recursive: bool) -> None:
        """Copies and compares one stratum of the other rules, if an edit reaches it."""
        is_static = reads <= self._static and self._ours.keys() & names <= self._project.book.static
        if is_static:
            self._static.update(names)
        edited = any(self._ours.get(n, {}).keys() != self._theirs.get(n, {}).keys() for n in names)
        if not edited and self._apart.isdisjoint(reads):
            return
        if is_static:
            for name in names:
                self._add_table(name)
            return
        renamed = {*self._apart, *names}
        for name in names:
            self.clauses += (_copied(c, renamed) for c in self._theirs.get(name, {}).values())
            if declared := self._other.project.book.relations.get(name):
                self.relations[_their(name)] = declared
        for name in names:
            if not self._compare(name, renamed, recursive):
                self._apart.add(name)

    def _add_table(self, name: str) -> None:
        rows = set(self._other.types.rows(name)) if name in self._theirs else set()
        if rows != set(self._project.all_types.rows(name)):
            self.tables[_their(name)] = rows
            self._apart.add(name)
            if any(each.role == "public" for each in self._declared(name)):
                self._differ()

    def _declared(self, name: str) -> list[Relation]:
        books = self._project.book, self._other.project.book
        return [book.relations[name] for book in books if name in book.relations]

    def _compare(self, name: str, renamed: Set[str], recursive: bool) -> bool:
        """Adds the clauses that compare a relation. Returns whether they cover all its columns."""
        declared = self._declared(name)
        is_seen = name in _SEEN or name in self._forms or name in self._their_forms
        is_seen |= any(each.role == "public" for each in declared)
        if not is_seen and not (self._inner and len(declared) == 2):
            return False
        ours, theirs = list(declared[0].columns), list(declared[-1].columns)
        own, other = self._ours.get(name, {}), self._theirs.get(name, {})
        has_aggregate = any(clause.aggregate for clause in (*own.values(), *other.values()))
        if len(ours) != len(theirs) or recursive or has_aggregate:
            columns = ours if len(ours) == len(theirs) else theirs
            self._either_lacks(_whole(name, ours), _whole(_their(name), columns))
            return len(ours) == len(theirs)
        # A clause that both have, and that reads the same rows, gives the same rows.
        same = {key for key in own.keys() & other if _copied(own[key], self._apart) == own[key]}
        for clause in (c for key, c in own.items() if key not in same):
            self._lacks(clause.head._replace(relation=_their(name)), clause.body)
        for clause in (c for key, c in other.items() if key not in same):
            self._lacks(clause.head, _copied(clause, renamed).body)
        return True

    def _either_lacks(self, ours: Atom, theirs: Atom, *given: Atom) -> None:
        for one, other in (ours, theirs), (theirs, ours):
            shared = tuple(term if term in one.terms else ANY for term in other.terms)
            self._lacks(other._replace(terms=shared), [*given, one])

    def _lacks(self, row: Atom, body: Sequence[Condition]) -> None:
        """The sets differ if `body` holds without `row`. For `hidden`, the finding must exist."""
        is_hiding = row.relation in (interface.HIDDEN, _their(interface.HIDDEN))
        self._differ(*body, row._replace(negated=True), *[_atom(_FOUND, row.terms)] * is_hiding)

    def _compare_headers(self, name: str) -> None:
        """The sets differ wherever a finding shows whose message, place, hints or fixes differ."""
        ours, theirs = self._forms.get(name), self._their_forms.get(name)
        if ours is None or theirs is None:
            for _, form in filter(None, [ours, theirs]):
                own = name if ours or _their(name) not in self.relations else _their(name)
                self._differ(_whole(own, form.columns))
            return
        form = ours[1]
        shown = _whole(name, form.columns), _atom(interface.HIDDEN, _key(form), negated=True)
        if _wording(*ours) != _wording(*theirs):
            self._differ(*shown)
        hints = self._project.book.hints[name], self._other.project.book.hints[name]
        for one, other in zip_longest(*hints):
            rows = [_whole(one.relation, one.columns)] if one else []
            if other:
                own = _their(other.relation) if other.relation in self._apart else other.relation
                rows.append(_whole(own, other.columns))
            if one != other:
                for each in rows:
                    self._differ(*shown, *[each] * bool(each.relation))
            elif rows[0] != rows[1]:
                self._either_lacks(rows[0], rows[1], *shown)

    def _differ(self, *body: Condition, head: Atom = _DIFFER) -> None:
        self.clauses.append(Clause(head, body, _NOWHERE))


def _by_relation(clauses: Iterable[Clause]) -> dict[str, dict[object, Clause]]:
    """Each clause under a key that ignores its place and the order of its conditions."""
    defining: dict[str, dict[object, Clause]] = {}
    for clause in clauses:
        bare = clause.without_places()
        key = bare.head, frozenset(bare.body), bare.aggregate
        defining.setdefault(clause.head.relation, {})[key] = clause
    return defining


def _forms(project: Project) -> dict[str, tuple[Rule, Form]]:
    return {form.relation: (rule, form) for rule in project.rules for form in rule.forms}


def _wording(rule: Rule, form: Form) -> object:
    level = form.level or rule.level
    return rule.name, "spade" in rule.groups, form._replace(level=level)


def _their(relation: str) -> str:
    return f"their#{relation}"


def _copied(clause: Clause, renamed: Set[str]) -> Clause:
    def theirs(atom: Atom) -> Atom:
        return atom._replace(relation=_their(atom.relation)) if atom.relation in renamed else atom

    return clause.with_atoms(theirs)


def _atom(relation: str, terms: Iterable[Term], negated: bool = False) -> Atom:
    return Atom(relation, tuple(terms), _NOWHERE, negated)


def _whole(relation: str, columns: Iterable[str]) -> Atom:
    return _atom(relation, map(Var, columns))


def _key(form: Form) -> tuple[Term, ...]:
    return finding_key(form.relation, map(Var, form.columns))
