"""A query's text as clauses: those before the goal, and one whose rows are the answers."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from spade_logic.datalog.engines.model import Solver
from spade_logic.datalog.engines.solvers import arrange, solvers
from spade_logic.datalog.language.builder import Goal, Total, as_clause
from spade_logic.datalog.language.parser import parse
from spade_logic.datalog.language.syntax import (
    ANY,
    TOTAL,
    Atom,
    Clause,
    Condition,
    Var,
    operands,
    variables,
)
from spade_logic.datalog.language.validation import validate
from spade_logic.datalog.passes.closures import find_closures
from spade_logic.datalog.passes.planning import plan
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
            self.clauses = [*self.definitions, *(self._lowered(self.goal) if self.goal else ())]
            self._check()
        except RuleError as error:
            error.text = text if error.place and error.place.path == path else ""
            raise

    def _check(self) -> None:
        for clause in self.clauses:
            name = clause.head.relation
            if name in self.book.relations:
                reason = f"{name} is already a relation; choose another name, or use --rules"
                raise RuleError(reason, clause.head.place)
            columns = inferred_columns(clause, self.relations)
            role = "bookkeeping" if "#" in name else "public"
            self.relations.setdefault(name, Relation(name, columns, role, "", clause.place))
        names = column_names(self.relations)
        for clause in self.clauses:
            validate(clause, names)
        self.closures = {**self.book.closures, **find_closures(stratify(self.clauses))}

    def _lowered(self, goal: Goal) -> Iterator[Clause]:
        named = variables(*goal.body)
        self.columns = list({each.name: None for each in named if each.name[0].isupper()})
        body = list(goal.body)
        for total in goal.totals:
            yield from _total_clauses(total, plan(body))
            body.append(_total_atom(total, plan(body), "total", total.result))
        head = Atom(ANSWER, tuple(map(Var, self.columns)), goal.place)
        yield Clause(head, tuple(body), goal.place)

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
        for clause in self.clauses:
            blocks = [a for a in clause.atoms if a.relation == "block" and not a.negated]
            in_use = {atom.terms[1] for atom in blocks} - {ANY}
            for atom in clause.atoms:
                kinds = list(self.relations[atom.relation].columns.values())
                about_used = kinds[:1] == ["type"] and atom.terms[0] in in_use
                if atom.relation in self.book.static and not about_used:
                    return True
        return False


def _total_atom(total: Total, outer: Sequence[Condition], part: str, *last: Var | int) -> Atom:
    """The variables that an aggregate shares with the conditions around it form its groups."""
    shared = dict.fromkeys(each for each in variables(*total.body) if each in variables(*outer))
    return Atom(f"{part}{total.result.name}", (*shared, *last), total.place)


def _total_clauses(total: Total, outer: list[Condition]) -> Iterator[Clause]:
    def atom(part: str, *last: Var | int) -> Atom:
        return _total_atom(total, outer, part, *last)

    place, group, value = total.place, atom("group"), Var("#value")
    yield Clause(group, tuple(outer) if group.terms else (), place)
    yield Clause(atom("fold", TOTAL), (group, *total.body), place, total.aggregate)
    yield Clause(atom("total", value), (atom("fold", value),), place)
    if total.aggregate.function in ("len_", "sum_"):
        yield Clause(atom("rows"), (group, *total.body), place)
        yield Clause(atom("total", 0), (group, atom("rows")._replace(negated=True)), place)
