"""Which rule files an audit is about, and how large they are."""

from collections import Counter
from itertools import groupby

from spade_logic.auditing.faults import Record, shown_relations
from spade_logic.checking.project import Project
from spade_logic.datalog.language.dependencies import underlying
from spade_logic.datalog.language.lowering import helper_role
from spade_logic.datalog.language.syntax import Clause, Var
from spade_logic.datalog.passes.strata import stratify
from spade_logic.support.errors import Place
from spade_logic.support.resources import is_built_in


class Scope:
    """The audited files: the user's own, or all files if none of the user's rules is selected."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.book = book = project.book
        places = [clause.place for clause in book.clauses] + [each.place for each in book.examples]
        places += [rule.place for rule in book.rules.values()]
        places += [theorem.place for theorem in book.theorems]
        own_rules = {name for name, rule in book.rules.items() if _is_own(rule.place)}
        left_out = own_rules and own_rules.isdisjoint(rule.name for rule in project.rules)
        self.only_own = any(map(_is_own, places)) and not left_out
        self.paths = sorted({place.path for place in places if self.holds(place)})
        self.writable = [path for path in self.paths if book.built_in_only or _is_own(Place(path))]
        """The files that `--update` covers. A user's rules must not alter built-in golden files."""
        self.rules = [rule for rule in book.rules.values() if self.holds(rule.place)]
        self.examples = [each for each in book.examples if self.holds(each.place)]
        self.theorems = [each for each in book.theorems if self.holds(each.place)]
        held = [clause for clause in book.clauses if self.holds(clause.place)]
        reasoning = {clause.place.path for clause in held if clause.body}
        reasoning |= {rule.place.path for rule in self.rules}
        self.clauses = [clause for clause in held if clause.place.path in reasoning]
        self.written = [clause for clause in self.clauses if not helper_role(clause.head.relation)]
        """`clauses` without the helpers that lowering makes for aggregates and `split`."""
        self.data = [clause for clause in held if clause.place.path not in reasoning]
        """The facts in files that hold only facts. An example could only repeat them."""

    def holds(self, place: Place) -> bool:
        return not self.only_own or _is_own(place)

    @property
    def clauses_to_mutate(self) -> list[Clause]:
        """All the clauses, or those beneath the selected rules and their hints."""
        if len(self.project.rules) == len(self.book.rules):
            return self.clauses
        shown = shown_relations(self.book, self.project.rules)
        needed = underlying(shown, [*self.book.clauses, *self.book.generated])
        return [clause for clause in self.clauses if clause.head.relation in needed]


def _is_own(place: Place) -> bool:
    return not is_built_in(place.path) and not place.path.startswith("<generated>")


def figures(scope: Scope) -> Record:
    """The size of the rules. Files of facts are counted apart, as they would skew the averages."""
    blanks = sum(
        isinstance(term, Var) and term.name.startswith("_")
        for clause in scope.clauses
        for atom in clause.atoms
        if not helper_role(atom.relation)
        for term in atom.terms
    )
    relations = [each for each in scope.book.relations.values() if scope.holds(each.place)]
    widths = Counter(len(relation.columns) for relation in relations)
    return {
        "rules": len(scope.rules),
        "clauses": len(scope.written),
        "clauses_by_file": dict(Counter(clause.place.path for clause in scope.written)),
        "relations_by_width": {str(width): widths[width] for width in sorted(widths)},
        "blanks_per_clause": round(blanks / max(len(scope.written), 1), 2),
        "data_facts_by_file": dict(Counter(fact.place.path for fact in scope.data)),
    }


def strata_by_level(scope: Scope) -> list[list[str]]:
    """The audited relations by level. Each is above everything that it negates or aggregates."""
    level_of: dict[str, int] = {}
    for stratum in stratify(scope.book.clauses):
        above = [
            level_of[atom.relation] + (atom.negated or clause.aggregate is not None)
            for clause in stratum.clauses
            for atom in clause.atoms
            if atom.relation in level_of
        ]
        level_of.update(dict.fromkeys(stratum.relations, max(above, default=0)))
    names = sorted({c.head.relation for c in scope.written}, key=lambda n: (level_of[n], n))
    return [list(level) for _, level in groupby(names, level_of.get)]
