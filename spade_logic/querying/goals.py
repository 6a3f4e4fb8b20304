"""A query's text as clauses: those before the goal, and one whose rows are the answers."""

from collections.abc import Sequence
from functools import cached_property

from spade_logic.datalog.engines.model import Solver
from spade_logic.datalog.engines.solvers import arrange, solvers
from spade_logic.datalog.language.builder import Goal, as_clause
from spade_logic.datalog.language.lowering import lowered
from spade_logic.datalog.language.parser import parse
from spade_logic.datalog.language.resolution import resolved
from spade_logic.datalog.language.syntax import (
    ANY,
    Atom,
    Clause,
    Var,
    operands,
    variables,
)
from spade_logic.datalog.language.validation import validate
from spade_logic.datalog.passes.closures import find_closures
from spade_logic.datalog.passes.strata import stratify
from spade_logic.querying.tuning import tuned
from spade_logic.rulebook.book import Rulebook
from spade_logic.rulebook.definitions import Relation, column_names
from spade_logic.rulebook.inference import inferred_columns
from spade_logic.support.errors import Place, RuleError

ANSWER = "#answer"


class Question:
    """`earlier` are clauses from before, as in a REPL. The text may end without a goal."""

    def __init__(
        self, text: str, book: Rulebook, earlier: Sequence[Clause] = (), path: str = "<query>"
    ) -> None:
        self.book = book
        self.relations = dict(book.relations)
        self.columns: list[str] = []
        self._engines: dict[str, dict[str, Solver]] = {}
        try:
            statements = parse(text, path)
            self.goal = statements[-1] if statements and isinstance(statements[-1], Goal) else None
            given = statements[:-1] if self.goal else statements
            self.definitions = [*earlier, *map(as_clause, given)]
            self._check([*self.definitions, *([self._as_clause(self.goal)] if self.goal else ())])
        except RuleError as error:
            error.text = text if error.place and error.place.path == path else ""
            raise

    def _check(self, parsed: list[Clause]) -> None:
        for clause in parsed:
            name = clause.head.relation
            if name in self.book.relations:
                reason = f"{name} is already a relation; choose another name, or use --rules"
                raise RuleError(reason, clause.head.place)
            columns = inferred_columns(clause, self.relations)
            role = "bookkeeping" if "#" in name else "public"
            self.relations.setdefault(name, Relation(name, columns, role, "", clause.place))
        names = column_names(self.relations)
        self.written = [resolved(clause, names) for clause in parsed]
        self.clauses = lowered(self.written)
        for clause in self.clauses:
            validate(clause, names)
            name = clause.head.relation
            columns = inferred_columns(clause, self.relations)
            self.relations.setdefault(
                name, Relation(name, columns, "bookkeeping", "", clause.place)
            )
        self.closures = {**self.book.closures, **find_closures(stratify(self.clauses))}

    def _as_clause(self, goal: Goal) -> Clause:
        self.columns = list({v.name: None for v in variables(*goal.body) if v.name[0].isupper()})
        head = Atom(ANSWER, tuple(map(Var, self.columns)), goal.place)
        return Clause(head, goal.body, goal.place, totals=goal.totals)

    def require_goal(self) -> None:
        if self.goal is None:
            place = self.clauses[-1].place if self.clauses else Place("<query>")
            raise RuleError("a query ends with a goal, such as block(B, T)", place)

    def solvers(self, engine: str) -> dict[str, Solver]:
        if engine not in self._engines:
            fast = [
                new for old in self.clauses for new in tuned(old, self.relations, self.closures)
            ]
            self._engines[engine] = solvers(arrange(fast, self.book.closures), engine)
        return self._engines[engine]

    @cached_property
    def short_codes(self) -> set[str]:
        """The short codes that the query gives where a block belongs."""
        codes = set()
        for condition in (each for clause in self.clauses for each in clause.body):
            terms = operands(condition)
            if isinstance(condition, Atom):
                kinds = self.relations[condition.relation].columns.values()
                terms = tuple(t for t, kind in zip(terms, kinds, strict=True) if kind == "block")
            elif condition.operator not in ("==", "!="):
                continue
            codes |= {term for term in terms if isinstance(term, str) and term.startswith("@")}
        return codes

    @cached_property
    def needs_all_types(self) -> bool:
        """Whether it asks about any block type that is not the type of some block."""
        for clause in self.written:
            blocks = [a for a in clause.atoms if a.relation == "block" and not a.negated]
            in_use = {atom.terms[1] for atom in blocks} - {ANY}
            for atom in clause.conditions:
                if isinstance(atom, Atom) and atom.relation in self.book.static:
                    kinds = list(self.relations[atom.relation].columns.values())
                    if kinds[:1] != ["type"] or atom.terms[0] not in in_use:
                        return True
        return False
