"""A slice as a ground clingo program, over input facts that the solver chooses."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from functools import partial
from itertools import count

import clingo

from spade_logic.datalog.engines.clingo import call, fact, written_expression
from spade_logic.datalog.graphs import components
from spade_logic.datalog.language.binding_order import assignment, plan
from spade_logic.datalog.language.lowering import helper_role
from spade_logic.datalog.language.syntax import (
    ANY,
    Arithmetic,
    Atom,
    Clause,
    Expression,
    Test,
    Var,
    variables,
)
from spade_logic.datalog.language.values import TEXT_TESTS, Row
from spade_logic.searching.aggregates import Fold
from spade_logic.searching.callbacks import Callbacks
from spade_logic.searching.caps import Caps, unbounded
from spade_logic.searching.keys import settled
from spade_logic.searching.slicing import KEPT, Pattern, Slice
from spade_logic.searching.sorts import Sort, Sorts, expression_sort, infer, sort_of, variable_sorts
from spade_logic.searching.splitting import Splitter
from spade_logic.support.errors import UndecidedError

_NATIVELY_ORDERED = (Sort.SMALL, Sort.TEXT | Sort.NAME)
_ROOM = 200


class Grounding:
    def __init__(self, part: Slice, input_sorts: Sorts, caps: Caps, closures: Set[str]) -> None:
        self.callbacks = Callbacks()
        self.compares_names = False
        """Whether the blocks' names must keep their real order."""
        self.orders_names = False
        """Whether `_precedes(Name, Name)` is wanted, as any order of the names."""
        self.name_test: Test | None = None
        """One that looks into the text of a name, of which the search tries but a few."""
        self._part = part
        self.capped: set[str] = set()
        self._caps = caps
        self._drawn: list[int] = []
        self._sorts = dict(input_sorts)
        self._splitter = Splitter(part)
        self._steps: list[str | tuple[Atom, Callable[[list[Row]], Iterable[str]]]] = []
        for name, rows in part.tables.items():
            self._sorts[name] = list(map(sort_of, zip(*rows, strict=True)))
            self._steps += sorted(fact(name, row) for row in rows)
        uses = {n: [a.relation for c in own for a in c.atoms] for n, own in part.clauses.items()}
        for members in components(uses):
            self._add(members, any(name in members for name in uses[members[0]]))
        for name, own in part.clauses.items():
            if part.originals[name] in closures and len(own[0].head.terms) == 2:
                # It follows from the clauses, but the solver would find it out path by path.
                first, second, whole = (call(name, pair) for pair in ("AB", "BC", "AC"))
                self._steps.append(f":- {first}, {second}, not {whole}.")

    def ground(self, control: clingo.Control, choices: Iterable[str], aims: str) -> None:
        """A rank waits until it is known which rows it might have to number."""
        lines, parts = list(choices), (f"part{number}" for number in count())

        def flush() -> None:
            name = next(parts)
            control.add(name, [], "\n".join(lines))
            control.ground([(name, [])], self.callbacks)
            lines.clear()

        for step in self._steps:
            if isinstance(step, str):
                lines.append(step)
                continue
            flush()
            rows, ranked = step
            atoms = control.symbolic_atoms.by_signature(call(rows.relation, ()), len(rows.terms))
            read = self.callbacks.value_of
            lines += ranked([tuple(map(read, each.symbol.arguments)) for each in atoms])
        lines += [f"_goal :- {call(self._part.goal, ())}.", aims]
        flush()

    def unmet_test(self) -> Test | None:
        """A test that failed on every value that the search has to offer it."""
        unmet = (n for n in self._drawn if self.callbacks.outcomes.get(n) is False)
        return next((self.callbacks.tests[number][0] for number in unmet), None)

    def _add(self, members: Sequence[str], recursive: bool) -> None:
        written = [clause for name in members for clause in self._part.clauses[name]]
        clauses = [(c, each) for c in written for each in self._splitter.split(c)]
        infer([each for _, each in clauses], self._sorts, recursive)
        endless = unbounded([each for _, each in clauses]) if recursive else {}
        for whole, clause in clauses:
            original = self._part.originals[whole.head.relation]
            if clause.aggregate:
                self._add_aggregate(clause, recursive)
            else:
                # The parts of a text come to an end by themselves.
                counters = () if helper_role(original) == "split" else endless.get(clause, ())
                self._steps += self._rules(clause, counters, original)

    def _rules(self, clause: Clause, counters: Iterable[Var], original: str) -> Iterator[str]:
        sorts = variable_sorts(clause, self._sorts)
        body, bound = [], set[Var]()
        for condition in plan(clause.body):
            if isinstance(condition, Atom):
                atom = call(condition.relation, map(written_expression, condition.terms))
                body.append(f"not {atom}" if condition.negated else atom)
            else:
                body.append(self._test(condition, sorts, assignment(condition, bound)))
            bound.update(variables(condition))
        for counter in counters:
            name, cap = written_expression(counter), self._caps.of_counter(original)
            size = f"|{name}|"
            if sorts[counter] not in Sort.SMALL:  # Most often a text that soon stops growing.
                size, cap = f"@size({name})", cap + _ROOM
            yield f"{self._overflow(original)} :- {', '.join(body)}, {size} > {cap}."
            body.append(f"{size} <= {cap}")
        head = call(clause.head.relation, map(written_expression, clause.head.terms))
        yield f"{head} :- {', '.join(body)}." if body else f"{head}."

    def _overflow(self, cap: str) -> str:
        self.capped.add(cap)
        return call("_overflow", [written_expression(cap)])

    def _test(
        self, test: Test, sorts: Mapping[Var, Sort], assigned: tuple[Var, Expression] | None
    ) -> str:
        sides = test.left, test.right
        both = expression_sort(test.left, sorts) | expression_sort(test.right, sorts)
        plain = not any(isinstance(side, Arithmetic) for side in sides)
        equality = test.operator in ("==", "!=")
        ordering = not equality and test.operator not in TEXT_TESTS
        if ordering and plain and both == Sort.NAME:
            self.orders_names = True
            first, second = sides if test.operator in ("<", ">=") else reversed(sides)
            precedes = call("_precedes", map(written_expression, (first, second)))
            return precedes if test.negated == ("=" in test.operator) else f"not {precedes}"
        if ordering and Sort.NAME in both:
            self.compares_names, self.name_test = True, test
        if (equality and (plain or both in Sort.SMALL)) or (
            ordering and plain and any(both in each for each in _NATIVELY_ORDERED)
        ):
            left, right = map(written_expression, sides)
            return f"{'not ' * test.negated}{left} {test.operator.replace('==', '=')} {right}"
        result = assigned[0] if assigned else None
        given = [each for each in dict.fromkeys(variables(test)) if each != result]
        number = len(self.callbacks.tests)
        self.callbacks.tests.append((test, given, result))
        if any(Sort.NAME in sorts.get(each, Sort.NONE) for each in given):
            self.name_test = test
        # A value on each side of every limit is drawn, so a plain comparison has had its chance.
        if Sort.DRAWN in both and not (ordering and plain):
            self._drawn.append(number)
        arguments = ", ".join([str(number), *map(written_expression, given)])
        return f"{written_expression(result or 1)} = @test({arguments})"

    def _add_aggregate(self, clause: Clause, recursive: bool) -> None:
        assert clause.aggregate is not None
        function, original = clause.aggregate.function, self._part.originals[clause.head.relation]
        sorts = self._sorts[clause.atoms[0].relation]
        fold = Fold(clause, self._overflow(original), self._caps.of(original))

        def before(column: int, one: str, other: str) -> list[str]:
            native = any(sorts[column] in each for each in _NATIVELY_ORDERED)
            order = f"{one} < {other}" if native else f"1 = @before({one}, {other})"
            if Sort.NAME not in sorts[column]:
                return [order]
            self.orders_names = True
            unnamed = (f"{order}, not _name({each})" for each in (one, other))
            return [f"_precedes({one}, {other})", *unnamed]

        if function in ("min_", "max_") or clause.head.terms[-1] == 0:
            self._steps += fold.extreme(before, greatest=function == "max_")
        elif function == "len_":
            self._steps += fold.count()
        elif function == "sum_" and sorts[-1] in Sort.SMALL:
            self._steps += fold.total()
        elif function == "rank_" and not recursive:
            grouped = len(clause.aggregate.group)
            rows, ordering = clause.atoms[0], set(range(grouped + len(clause.aggregate.by)))
            may_tie = len(settled(self._part, rows.relation, ordering)) < len(rows.terms)
            deciding = sorts[grouped:] if may_tie else sorts[grouped : len(ordering)]
            self.compares_names |= any(Sort.NAME in each for each in deciding)
            if may_tie:  # To prove a cap on so long a line takes longer than to do without one.
                fold = Fold(clause, self._overflow(original), self._caps.of(original) + _ROOM)
            self._steps.append((rows, partial(fold.rank, may_tie=may_tie)))
        else:
            what = {"sum_": "sum_ of arg values", "rank_": "rank_ within a recursion"}
            reason = f"the search cannot work out a {what.get(function, function)}"
            raise UndecidedError(reason, clause.place)


def narrowing(pattern: Pattern) -> tuple[list[str], list[str]]:
    """For clingo, the columns of a narrowed relation, and those of the whole one."""
    columns = [Var(f"C{at}") if term == KEPT else term for at, term in enumerate(pattern)]
    kept = [each.name for each in columns if isinstance(each, Var) and each != ANY]
    return kept, list(map(written_expression, columns))
