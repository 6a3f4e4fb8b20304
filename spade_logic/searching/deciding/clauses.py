"""Translates one clause to clingo rules over abstract values.

A test on a summary has no sure outcome, so a clause with one gets two bodies. The clause must fire
if the first holds, in which such tests fail. It may fire if the second holds, in which they pass.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count

from spade_logic.datalog.engines.clingo import call, rule, written_atom, written_expression
from spade_logic.datalog.language.dependencies import assignment, plan
from spade_logic.datalog.language.syntax import (
    ANY,
    Arithmetic,
    Atom,
    Clause,
    Expression,
    Term,
    Test,
    Var,
    variables,
    variables_in,
)
from spade_logic.datalog.language.values import TEXT_TESTS
from spade_logic.searching.deciding.theory import IS_UNKNOWN, Call, Theory, result_domain
from spade_logic.searching.deciding.unknowns import (
    ANY_VALUE,
    SMALL,
    Domain,
    common,
    domain_of,
    has_summary,
    is_exact,
    is_text,
    pools,
    without_summaries,
)

Domains = Mapping[str, Sequence[Domain]]
"""For each relation, what its columns can hold."""
_MUST, _MAY = _MODES = 0, 1


class Body:
    """A translated clause. `known` has the domain of each variable.

    `name` starts the names of its helpers. Values of the `growing` variables are widened.
    """

    def __init__(
        self, clause: Clause, name: str, domains: Domains, theory: Theory, growing: Sequence[Var]
    ) -> None:
        self.must: list[str] = []
        self.may: list[str] = []
        self.helpers: list[str] = []
        self.known: dict[Var, Domain] = {}
        self._domains, self._theory, self._growing = domains, theory, growing
        self._helper_names = (f"{name}#{number}" for number in count())
        self._numbers = count()
        self._renamed: dict[Term, Var] = {}
        self._filters: list[Atom | Test] = []
        # Filters come last, when the joins have narrowed each variable as far as they can.
        for condition in plan(clause.body):
            if isinstance(condition, Test) and (assigned := assignment(condition, set(self.known))):
                self._assign(condition, *assigned)
            elif isinstance(condition, Atom) and not condition.negated:
                self._join(condition)
            else:
                self._filters.append(condition)
        for condition in self._filters:
            if isinstance(condition, Atom):
                self._join(condition)
            else:
                self._test(condition)
        self.head = call(clause.head.relation, map(self.written, clause.head.terms))

    def domain(self, term: Expression) -> Domain:
        if isinstance(term, Arithmetic):
            return SMALL if self._is_native(term) else result_domain(term, self.known)
        return self.known[term] if isinstance(term, Var) else domain_of([term])

    def written(self, term: Expression) -> str:
        if isinstance(term, Arithmetic):
            return f"({self.written(term.left)} {term.operator} {self.written(term.right)})"
        return written_expression(self._renamed.get(term, term))

    def rules(self) -> Iterator[str]:
        yield from self.helpers
        yield rule(self.head, self.must)
        if self.may != self.must:
            yield rule(f"{{ {self.head} }}", self.may)

    def add(self, must: str, may: str = "") -> None:
        self.must.append(must)
        self.may.append(may or must)

    def _fresh(self) -> Var:
        return Var(f"#{next(self._numbers)}")

    def _is_native(self, side: Expression) -> bool:
        if isinstance(side, Arithmetic):
            return side.operator in ("+", "-") and all(map(self._is_native, side[1:]))
        return self.domain(side) <= SMALL

    def _join(self, atom: Atom) -> None:
        columns, terms = self._domains[atom.relation], list(atom.terms)
        new: dict[Var, Domain] = {}
        unsure: dict[int, Var] = {}
        for at, (term, column) in enumerate(zip(atom.terms, columns, strict=True)):
            if isinstance(term, Var) and term not in self.known:
                if term != ANY and term in new:
                    terms[at] = again = self._fresh()
                    self._filters.append(Test("==", term, again, atom.place))
                    term = again
                new[term] = column
            elif not is_exact(self.domain(term), column):
                unsure[at] = self._fresh()
            elif isinstance(term, Var) and not atom.negated:
                self.known[term] = common(self.known[term], column)
        atom = atom._replace(terms=tuple(terms))
        if unsure:
            self._look_up(atom, unsure)
        else:
            self.add(written_atom(atom, self.written))
        self.known |= {variable: column for variable, column in new.items() if variable != ANY}

    def _look_up(self, atom: Atom, unsure: Mapping[int, Var]) -> None:
        """A join in which different terms may stand for one value, so the theory compares them.

        `unsure` has those columns, each with a new variable for the row's term.
        """
        columns = self._domains[atom.relation]
        row = [self.written(unsure.get(at, term)) for at, term in enumerate(atom.terms)]
        given = list(dict.fromkeys(self.written(v) for v in variables(atom) if v in self.known))
        start = [call(atom.relation, row)]
        if given:
            start.append(call(next(self._helper_names), given))
            self.helpers.append(rule(start[1], self.may))
        kept = dict.fromkeys([*given, *(() if atom.negated else (c for c in row if c != "_"))])
        sides = [(self.written(atom.terms[at]), row[at]) for at in unsure]
        domains = [each for at in unsure for each in (self.domain(atom.terms[at]), columns[at])]
        same = self._call(Test("==", Var("A"), Var("B"), atom.place))
        doubts = []  # The theory is slow, so it is asked only where one of these holds.
        for at, side in enumerate(each for pair in sides for each in pair):
            own, other = domains[at], without_summaries(domains[at ^ 1])
            if any(
                pool.may_equal(each) for pool in pools(without_summaries(own)) for each in other
            ):
                doubts.append(f"{side} {IS_UNKNOWN}")
            elif has_summary(own):
                doubts.append(f"_summary({side})")
        found: list[str] = []
        for mode in _MODES if any(map(has_summary, domains)) else [_MUST]:
            found.append(head := call(next(self._helper_names), kept))
            identical = (f"{a} = {b}, not _summary({b})" for a, b in sides)
            self.helpers.append(rule(head, [*start, *identical]))
            asked = [self._asked(same, mode, pair) for pair in sides]
            self.helpers += (rule(head, [*start, doubt, *asked]) for doubt in doubts)
        if atom.negated:
            self.add(f"not {found[-1]}", f"not {found[0]}")
            return
        self.add(found[0], found[-1])
        for at, stored in unsure.items():  # Of two equal terms, go on with the more precise.
            term = atom.terms[at]
            if isinstance(term, Var) and _vagueness(columns[at]) < _vagueness(self.known[term]):
                self._renamed[term], self.known[term] = stored, columns[at]

    def _assign(self, test: Test, variable: Var, expression: Expression) -> None:
        domain, name = self.domain(expression), self.written(variable)
        is_native = not isinstance(expression, Arithmetic) or self._is_native(expression)
        # `Grounding` caps a small counter. Any other growing value is widened to a summary.
        is_widened = variable in self._growing and isinstance(expression, Arithmetic)
        if is_native and not is_widened:
            self.add(f"{name} = {self.written(expression)}")
        else:
            given = list(dict.fromkeys(variables_in([expression])))
            number = len(self._theory.calls)
            self._theory.calls.append(
                Call(test._replace(right=expression), given, set() if is_widened else None)
            )
            domain = result_domain(expression, self.known) | ({ANY_VALUE} if is_widened else set())
            is_sure = not any(pools(self.known[each]) for each in given)
            values = (
                call("@value", [str(number), str(mode), *map(self.written, given)])
                for mode in ((_MUST, _MUST) if is_sure else _MODES)
            )
            self.add(*(f"{name} = {each}" for each in values))
        self.known[variable] = domain
        self._theory.know(domain)

    def _test(self, test: Test) -> None:
        left, right = self.domain(test.left), self.domain(test.right)
        is_plain = not any(isinstance(side, Arithmetic) for side in (test.left, test.right))
        if test.operator in ("==", "!="):
            is_native = is_plain and is_exact(left, right)
        else:
            is_native = is_plain and sorts_natively(left | right)
        is_native |= self._is_native(test.left) and self._is_native(test.right)
        if is_native and test.operator not in TEXT_TESTS:
            sides = self.written(test.left), self.written(test.right)
            self.add("not " * test.negated + f" {test.operator.replace('==', '=')} ".join(sides))
            return
        given = list(dict.fromkeys(variables(test)))
        number, values = self._call(test), list(map(self.written, given))
        if any(pools(self.known[each]) for each in given):
            modes = _MODES if any(has_summary(self.known[each]) for each in given) else [_MUST]
            answer = self.written(self._fresh())
            self.add(*(self._asked(number, mode, values, answer) for mode in modes))
        else:
            self.add(f"1 = {call('@ask', [str(number), '0', *values])}")

    def _call(self, test: Test) -> int:
        self._theory.calls.append(Call(test, list(dict.fromkeys(variables(test)))))
        return len(self._theory.calls) - 1

    def _asked(self, number: int, mode: int, values: Sequence[str], answer: str = "") -> str:
        answer = answer or self.written(self._fresh())
        return f"{answer} = {call('@ask', [str(number), str(mode), *values])}, _holds({answer})"


def sorts_natively(domain: Domain) -> bool:
    """Whether clingo orders these values as the rule language does."""
    return domain <= SMALL or (not pools(domain) and all(map(is_text, domain)))


def _vagueness(domain: Domain) -> tuple[bool, bool]:
    return has_summary(domain), bool(pools(domain))
