"""The values that clauses compare with each column of the input facts.

Each column has origins: the constants, tables and input columns that its values can come from.
Where an input column meets another origin, in a join or a test, that origin is mentioned for it.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from spade_logic.datalog.graphs import components
from spade_logic.datalog.language.binding_order import assignment, plan
from spade_logic.datalog.language.syntax import (
    Arithmetic,
    Atom,
    Clause,
    Expression,
    Test,
    Var,
    variables,
)
from spade_logic.datalog.language.values import Rows, Value
from spade_logic.rulebook.definitions import Relation
from spade_logic.rulebook.interface import FAULT, FINDING, HIDDEN, REPORTED

# These mix the columns of every finding, so through them everything would meet everything.
_GATHERING = (FAULT, FINDING, HIDDEN, REPORTED)
Column = tuple[str, int]


class Mention(NamedTuple):
    value: Value
    operator: str
    arg: Value | None
    """The one arg that it is about, if it is not about all."""
    is_constant: bool
    """Whether a clause has it. Otherwise it comes from a table."""


class _Input(NamedTuple):
    relation: str
    column: int
    args: frozenset[Value] | None = None


class _Table(NamedTuple):
    relation: str
    column: int


_Origin = _Input | _Table | Value


class Mentions:
    def __init__(
        self,
        clauses: Iterable[Clause],
        relations: Mapping[str, Relation],
        inputs: Collection[str],
        table: Callable[[str], Rows | None],
    ) -> None:
        self._inputs = inputs
        self._table = table
        self._arg_columns = {
            name: kinds.index("arg")
            for name, relation in relations.items()
            if "arg" in (kinds := list(relation.columns.values()))
        }
        self._origins: dict[Column, set[_Origin]] = {}
        self._met: dict[Column, set[tuple[_Input, _Table | Value, str]]] = {}
        defining: dict[str, list[Clause]] = {}
        for clause in clauses:
            if clause.head.relation not in _GATHERING and any(
                not self._is_table(a.relation) for a in clause.atoms
            ):
                defining.setdefault(clause.head.relation, []).append(clause)
        uses = {name: [a.relation for c in own for a in c.atoms] for name, own in defining.items()}
        for members in components(uses):
            own = [clause for name in members for clause in defining[name]]
            recursive = any(name in members for name in uses[members[0]])
            while any([self._follow(clause) for clause in own]) and recursive:  # noqa: C419 (every clause must run)
                pass

    def of(self, relation: str, column: int) -> set[Mention]:
        found: set[Mention] = set()
        for source, other, operator in self._met.get((relation, column), ()):
            for value, arg in self._values(other):
                if arg is None or source.args is None or arg in source.args:
                    args = source.args or [None] if arg is None else [arg]
                    constant = not isinstance(other, _Table)
                    found.update(Mention(value, operator, each, constant) for each in args)
        return found

    def _is_table(self, relation: str) -> bool:
        return relation not in self._inputs and self._table(relation) is not None

    def _values(self, origin: _Table | Value) -> Iterable[tuple[Value, Value | None]]:
        if not isinstance(origin, _Table):
            return [(origin, None)]
        arg = self._arg_columns.get(origin.relation, origin.column)
        rows = self._table(origin.relation) or ()
        return {(row[origin.column], None if arg == origin.column else row[arg]) for row in rows}

    def _follow(self, clause: Clause) -> bool:
        """Notes what meets in the clause. Returns whether its head gained an origin."""
        known: dict[Var, set[_Origin]] = {}
        joined: dict[Var, set[_Origin]] = {}
        for atom in clause.atoms:
            args = self._args(atom, clause)
            for at, term in enumerate(atom.terms):
                origins = self._column(atom.relation, at, args)
                if not isinstance(term, Var):
                    self._meet({term, *origins}, "==")
                elif term.name != "_":
                    joined.setdefault(term, set()).update(origins)
                    known.setdefault(term, set()).update(() if atom.negated else origins)
        bound = set(known)
        for test in plan([c for c in clause.body if isinstance(c, Test)], bound):
            assert isinstance(test, Test)
            sides = {*_origins(test.left, known), *_origins(test.right, known)}
            if assigned := assignment(test, bound):
                computed = isinstance(assigned[1], Arithmetic)
                known[assigned[0]] = {o for o in sides if isinstance(o, _Input) or not computed}
                bound.update(variables(test))
            else:
                self._meet(sides, test.operator)
        for variable, origins in joined.items():
            self._meet(origins | known[variable], "==")
        terms = clause.head.terms
        if clause.aggregate and clause.aggregate.value:
            terms = (*terms[:-1], clause.aggregate.value)
        grown = False
        for at, term in enumerate(terms):
            origins = self._origins.setdefault((clause.head.relation, at), set())
            new = set(_origins(term, known)) - origins
            origins |= new
            grown |= bool(new)
        return grown

    def _args(self, atom: Atom, clause: Clause) -> frozenset[Value] | None:
        """The only args that this atom can be about, if the clause says."""
        if atom.relation not in self._arg_columns:
            return None
        term = atom.terms[self._arg_columns[atom.relation]]
        if not isinstance(term, Var):
            return frozenset([term])
        lists = [
            frozenset(row[other.terms.index(term)] for row in self._table(other.relation) or ())
            for other in clause.atoms
            if term.name != "_" and term in other.terms
            if not other.negated and self._is_table(other.relation)
        ]
        return frozenset.intersection(*lists) if lists else None

    def _column(self, relation: str, at: int, args: frozenset[Value] | None) -> set[_Origin]:
        if relation in self._inputs:
            return {_Input(relation, at, args)}
        if self._is_table(relation):
            return {_Table(relation, at)}
        origins = self._origins.get((relation, at), set())
        if args is None:
            return origins
        return {
            o._replace(args=args if o.args is None else args & o.args)
            if isinstance(o, _Input)
            else o
            for o in origins
        }

    def _meet(self, origins: set[_Origin], operator: str) -> None:
        others = [each for each in origins if not isinstance(each, _Input)]
        for source in origins if others else ():
            if isinstance(source, _Input) and source.args != frozenset():
                met = self._met.setdefault(source[:2], set())
                met.update((source, other, operator) for other in others)


def _origins(expression: Expression, known: Mapping[Var, set[_Origin]]) -> Iterator[_Origin]:
    if isinstance(expression, Arithmetic):
        sides: Sequence[Expression] = expression[1:]
        yield from (origin for side in sides for origin in _origins(side, known))
    elif isinstance(expression, Var):
        yield from known.get(expression, ())
    else:
        yield expression
