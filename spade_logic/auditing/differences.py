"""Where two rule sets differ, as clauses for a search.

The other set's clauses are copied only from the edits up to the next relations that are compared.
Above those, the copy reads our own rows: if they were not the same, that is a difference already.
So the search never looks at what the edits cannot reach.
"""

from collections.abc import Iterable, Iterator, Sequence, Set
from enum import Enum
from itertools import zip_longest

from spade_logic.auditing.rivals import Rival
from spade_logic.checking.project import Project
from spade_logic.datalog.language.syntax import ANY, Atom, Clause, Condition, Term, Var
from spade_logic.datalog.language.values import Rows
from spade_logic.datalog.passes.strata import Stratum, stratify
from spade_logic.facts.pipelines import PIPELINE_FACTS
from spade_logic.rulebook import interface
from spade_logic.rulebook.definitions import Form, Relation, Rule
from spade_logic.searching.slicing import sliced
from spade_logic.support.errors import Place

_NOWHERE = Place("<comparison>")
DIFFER = Atom("differ#", (), _NOWHERE)
_FOUND = "found#"
_SEEN = (interface.HIDDEN, interface.BATCH_LINE, interface.WITHHOLDS_LOCKFILE)


class Closeness(Enum):
    """Each finds every difference that the next does, and is quicker to search."""

    INNER = "any declared relation has other rows"
    TRACED = "a clause of what a user sees reads a row that the other set lacks"
    SEEN = "what a user sees has other rows"


class Differences:
    def __init__(self, project: Project, rival: Rival, closeness: Closeness) -> None:
        self.clauses: list[Clause] = []
        self.tables: dict[str, Rows] = {}
        self.relations: dict[str, Relation] = {}
        self._project, self._rival, self._closeness = project, rival, closeness
        self._ours = _by_relation([*project.book.clauses, *project.book.generated])
        self._theirs = _by_relation(rival.clauses)
        self._forms, self._their_forms = _forms(project), _forms(rival.project)
        self._apart: set[str] = set()
        """The relations for which the copy reads rows of its own."""
        self._static = set(rival.project.book.static) - self._theirs.keys()
        for name in self._ours.keys() - self._theirs.keys():
            self._add([name], frozenset(), recursive=False)
        strata: Sequence[Stratum] = stratify(rival.clauses)
        for stratum in strata:
            self._add(stratum.relations, stratum.reads, stratum.recursive)
        for name in sorted({*self._forms, *self._their_forms}):
            self._compare_headers(name)
        if any(atom.relation == _FOUND for clause in self.clauses for atom in clause.atoms):
            for _, form in self._forms.values():
                self._clause(_atom(_FOUND, _key(form)), [_whole(form.relation, form.columns)])

    @property
    def exist(self) -> bool:
        return any(clause.head == DIFFER for clause in self.clauses)

    def bear_on_collections(self) -> bool:
        """Whether a collection, which has none of a pipeline's facts, might show one."""
        book = self._project.book
        inputs = {name for name, each in book.relations.items() if each.role == "input"}
        clauses = [*book.clauses, *book.generated, *self.clauses]

        def table(relation: str) -> Rows | None:
            if relation in PIPELINE_FACTS.relations:
                return ()
            is_fixed = relation in book.static and relation not in inputs
            return self.tables.get(
                relation, self._project.all_types.rows(relation) if is_fixed else None
            )

        part = sliced(DIFFER, clauses, inputs, table)
        return any(relation not in book.static for relation, _ in part.inputs.values())

    def _add(self, names: Sequence[str], reads: Set[str], recursive: bool) -> None:
        is_static = reads <= self._static and self._project.book.static.issuperset(
            self._ours.keys() & names
        )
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
            if declared := self._rival.project.book.relations.get(name):
                self.relations[_their(name)] = declared
        for name in names:
            if not self._compare(name, renamed, recursive):
                self._apart.add(name)

    def _add_table(self, name: str) -> None:
        rows = set(self._rival.types.rows(name)) if name in self._theirs else set()
        if rows != set(self._project.all_types.rows(name)):
            self.tables[_their(name)] = rows
            self._apart.add(name)
            if any(each.role == "public" for each in self._declared(name)):
                self._differ()

    def _declared(self, name: str) -> list[Relation]:
        books = self._project.book, self._rival.project.book
        return [book.relations[name] for book in books if name in book.relations]

    def _compare(self, name: str, renamed: Set[str], recursive: bool) -> bool:
        """Returns whether the relation is compared in all its columns."""
        declared = self._declared(name)
        is_seen = name in _SEEN or name in self._forms or name in self._their_forms
        is_seen |= any(each.role == "public" for each in declared)
        if not is_seen and not (self._closeness is Closeness.INNER and len(declared) == 2):
            return False
        ours, theirs = list(declared[0].columns), list(declared[-1].columns)
        if len(ours) != len(theirs):
            for one, lacking in _both_ways(_whole(name, ours), _whole(_their(name), theirs)):
                shared = (term if term in one.terms else ANY for term in lacking.terms)
                self._differ(one, lacking._replace(terms=tuple(shared), negated=True))
            return False
        own, other = self._ours.get(name, {}), self._theirs.get(name, {})
        if recursive or any(clause.aggregate for clause in (*own.values(), *other.values())):
            for one, lacking in _both_ways(_whole(name, ours), _whole(_their(name), ours)):
                self._differ(one, lacking._replace(negated=True), *_if_hiding(one))
            return True
        same = {key for key in own.keys() & other if self._traced(own[key], _if_hiding(key.head))}
        for clause in (c for key, c in own.items() if key not in same):
            lacking = clause.head._replace(relation=_their(name), negated=True)
            self._differ(*clause.body, lacking, *_if_hiding(clause.head))
        for clause in (c for key, c in other.items() if key not in same):
            lacking = clause.head._replace(negated=True)
            self._differ(*_copied(clause, renamed).body, lacking, *_if_hiding(clause.head))
        return True

    def _traced(self, clause: Clause, given: Sequence[Atom]) -> bool:
        """For a clause that both sets have. Returns whether its rows need no comparing."""
        theirs = _copied(clause, self._apart)
        pairs = [
            pair for pair in zip(clause.atoms, theirs.atoms, strict=True) if pair[0] != pair[1]
        ]
        if self._closeness is Closeness.SEEN:
            return not pairs
        for one, other in pairs:
            self._differ(*given, *clause.body, other._replace(negated=not other.negated))
            self._differ(*given, *theirs.body, one._replace(negated=not one.negated))
        return True

    def _compare_headers(self, name: str) -> None:
        """Other words, places or fixes show wherever they are used."""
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
        for one, other in zip_longest(form.hints, theirs[1].hints):
            rows = [_whole(one.relation, one.columns)] if one else []
            if other:
                own = _their(other.relation) if other.relation in self._apart else other.relation
                rows.append(_whole(own, other.columns))
            if one != other:
                for each in rows:
                    self._differ(*shown, *[each] * bool(each.relation))
            elif rows[0] != rows[1] and not self._traced_hint(rows[0].relation, shown):
                for each, lacking in _both_ways(*rows):
                    self._differ(*shown, each, lacking._replace(negated=True))

    def _traced_hint(self, name: str, shown: Sequence[Atom]) -> bool:
        ours = self._ours[name]
        same = ours.keys() == self._theirs[name].keys()
        return same and all(self._traced(clause, shown) for clause in ours.values())

    def _differ(self, *body: Condition) -> None:
        self._clause(DIFFER, body)

    def _clause(self, head: Atom, body: Iterable[Condition]) -> None:
        self.clauses.append(Clause(head, tuple(body), _NOWHERE))


def _by_relation(clauses: Iterable[Clause]) -> dict[str, dict[Clause, Clause]]:
    """Each clause under its form without places."""
    defining: dict[str, dict[Clause, Clause]] = {}
    for clause in clauses:
        defining.setdefault(clause.head.relation, {})[clause.without_places()] = clause
    return defining


def _forms(project: Project) -> dict[str, tuple[Rule, Form]]:
    return {form.relation: (rule, form) for rule in project.rules for form in rule.forms}


def _wording(rule: Rule, form: Form) -> object:
    return (
        rule.name,
        "spade" in rule.groups,
        form._replace(hints=[], level=form.level or rule.level),
    )


def _their(relation: str) -> str:
    return f"their#{relation}"


def _copied(clause: Clause, renamed: Set[str]) -> Clause:
    return clause.with_atoms(
        lambda atom: (
            atom._replace(relation=_their(atom.relation)) if atom.relation in renamed else atom
        )
    )


def _atom(relation: str, terms: Iterable[Term], negated: bool = False) -> Atom:
    return Atom(relation, tuple(terms), _NOWHERE, negated)


def _whole(relation: str, columns: Iterable[str]) -> Atom:
    return _atom(relation, map(Var, columns))


def _key(form: Form) -> tuple[Term, ...]:
    padded: list[Term] = [form.relation, *map(Var, form.columns), "", ""]
    return tuple(padded[:3])


def _both_ways(one: Atom, other: Atom) -> Iterator[tuple[Atom, Atom]]:
    yield from ((one, other), (other, one))


def _if_hiding(atom: Atom) -> list[Atom]:
    """A row of `hidden` matters only if there is such a finding."""
    is_hiding = atom.relation in (interface.HIDDEN, _their(interface.HIDDEN))
    return [_atom(_FOUND, atom.terms)] if is_hiding else []
