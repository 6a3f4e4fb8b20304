"""Translates a slice of the rules to a clingo program, and grounds it over a space's choices."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise, permutations
from typing import Any

import clingo

from spade_logic.datalog.engines.clingo import (
    aggregation,
    call,
    fact,
    rule,
    written_atom,
    written_expression,
)
from spade_logic.datalog.graphs import components
from spade_logic.datalog.language.lowering import helper_role
from spade_logic.datalog.language.syntax import ANY, Atom, Clause, Test, Var
from spade_logic.datalog.language.values import in_order
from spade_logic.datalog.passes.descent import head_terms
from spade_logic.searching.deciding.caps import Caps, unbounded
from spade_logic.searching.deciding.clauses import Body, sorts_natively
from spade_logic.searching.deciding.slicing import KEPT, determined, projection
from spade_logic.searching.deciding.space import BLOCK, Space
from spade_logic.searching.deciding.splitting import Splitter
from spade_logic.searching.deciding.theory import ANSWERS, SORTS_BEFORE, Call, Theory, written
from spade_logic.searching.deciding.unknowns import (
    ANY_NUMBER,
    SMALL,
    Domain,
    Unknown,
    domain_of,
    has_summary,
    is_exact,
    pools,
)
from spade_logic.support.errors import Place

_NOWHERE = Place("")
# Added to a counter's cap. Only the values that it can reach are grounded, so this costs little.
_SPARE = 8
Rank = tuple[Atom, Callable[[list[Any]], Iterable[str]]]
"""A rank's rows, and what writes its rules once the grounder knows which of them might hold."""


class Grounding:
    """The program for a space's slice. It reads the input relation R as `_in_R`."""

    def __init__(self, space: Space, caps: Caps) -> None:
        part, inputs = space.part, space.domains
        self.theory = Theory()
        self._guessed_folds: list[Place] = []
        self._part, self._caps, self._is_proof = part, caps, space.covers_every_file
        self._domains = {f"_in_{name}": list(columns) for name, columns in inputs.items()}
        self._steps: list[str | Rank] = [ANSWERS]
        self._splitter = Splitter(part)
        self._loose: set[str] = set()
        """The relations in which the solver may choose rows, even for a fixed pipeline."""
        self.theory.know(frozenset([ANY_NUMBER]).union(*(c for cs in inputs.values() for c in cs)))
        for name, rows in part.tables.items():
            self._domains[name] = [domain_of(column) for column in zip(*rows, strict=True)]
            self._steps += sorted(fact(name, row) for row in rows)
        for name, (relation, pattern) in part.inputs.items():
            self._add([projection(name, f"_in_{relation}", pattern, _NOWHERE)], recursive=False)
        reads = {n: [a.relation for c in own for a in c.atoms] for n, own in part.clauses.items()}
        for names in components(reads):
            recursive = any(name in names for name in reads[names[0]])
            self._add([clause for name in names for clause in part.clauses[name]], recursive)
        self._steps += [*self._agreements(), f"_goal :- {call(part.goal, ())}."]

    def ground(self, control: clingo.Control, before: Iterable[str], after: str) -> None:
        """Grounds in stages, since a rank's rules depend on which rows are possible."""
        summaries = (pool for pool in self.theory.pools.values() if pool.is_summary)
        lines = [*before, *(f"_summary({written(Unknown(pool))})." for pool in summaries)]
        for number, step in enumerate([*self._steps, after, None]):
            if isinstance(step, str):
                lines.append(step)
                continue
            control.add(f"part{number}", [], "\n".join(lines))
            control.ground([(f"part{number}", [])], self.theory)
            if step:
                rows, ranked = step
                name = call(rows.relation, ())
                atoms = control.symbolic_atoms.by_signature(name, len(rows.terms))
                possible = [tuple(map(self.theory.read, each.symbol.arguments)) for each in atoms]
                lines = list(ranked(possible))

    def guessed(self) -> set[Place]:
        """The places of the tests and aggregates that have met values they cannot judge."""
        tests = (self.theory.calls[number].test for number in self.theory.guessed)
        return {*self._guessed_folds, *(test.place for test in tests)}

    def _add(self, whole: Sequence[Clause], recursive: bool) -> None:
        """Adds one stratum, going round a recursion until its domains stop growing."""
        origins = {
            each: self._part.uses[clause.head.relation][0]
            for clause in whole
            for each in self._splitter.split(clause)
        }
        counters = unbounded(list(origins)) if recursive else {}
        for head in (clause.head for clause in origins):
            self._domains[head.relation] = [frozenset()] * len(head.terms)
        steps, calls, growing = len(self._steps), len(self.theory.calls), True
        while growing:
            del self._steps[steps:], self.theory.calls[calls:]
            growing = False
            for clause, origin in origins.items():
                name = clause.head.relation
                if clause.aggregate:
                    found = self._fold(clause, origin, recursive)
                else:
                    found = self._clause(clause, origin, counters.get(clause, ()))
                before = self._domains[name]
                self._domains[name] = [a | b for a, b in zip(before, found, strict=True)]
                growing |= recursive and self._domains[name] != before
        if any(atom.relation in self._loose for clause in origins for atom in clause.atoms):
            self._loose.update(clause.head.relation for clause in origins)

    def _clause(self, clause: Clause, origin: str, counters: Sequence[Var]) -> list[Domain]:
        """Adds a clause's rules, with a bound on each counter. Returns the head's domains."""
        body_with = partial(Body, clause, f"_join{len(self._steps)}", self._domains, self.theory)
        body = body_with(())
        is_vague = any(map(has_summary, body.known.values()))
        if helper_role(origin) == "split" and not any(map(pools, body.known.values())):
            counters = ()  # A real text has only so many parts.
        widened = [each for each in counters if is_vague or not body.known[each] <= SMALL]
        if widened:
            body = body_with(widened)
        walk = self._caps.walks.get(origin.partition("#rows")[0])
        for name in (body.written(each) for each in counters if each not in widened):
            if walk and body.domain(clause.head.terms[0]) <= {BLOCK}:
                body.add(f"_blocks(Size'), |{name}| <= {walk.start} + {walk.stride} * Size'")
            else:
                cap = self._caps.of(origin) + _SPARE
                self._steps.append(rule(_overflow(origin), [*body.may, f"|{name}| > {cap}"]))
                body.add(f"|{name}| <= {cap}")
        self._steps += body.rules()
        if body.must != body.may:
            self._loose.add(clause.head.relation)
        return list(map(body.domain, clause.head.terms))

    def _fold(self, fold: Clause, origin: str, recursive: bool) -> list[Domain]:
        """Adds an aggregate's rules. Returns the head's domains."""
        assert fold.aggregate is not None
        (rows,), function = fold.atoms, fold.aggregate.function
        columns = self._domains[rows.relation]
        known: dict[object, Domain] = dict(zip(rows.terms, columns, strict=True))
        grouped = fold.aggregate.layout(fold.head.terms[:-1])[1]
        head, row = fold.head._replace(terms=head_terms(fold)), written_atom(rows)
        picks = function in ("min_", "max_") or head.terms[-1] == 0
        exact = [is_exact(column, column) for column in columns]
        result = known.get(head.terms[-1], SMALL)
        is_whole = function == "len_" or (function == "sum_" and columns[-1] <= SMALL)
        if all(exact) and (picks or is_whole):
            self._steps += aggregation(fold, partial(self._before, columns))
        elif function == "rank_" and not recursive and (width := self._deciding(fold, exact)):
            self._steps.append((rows, partial(self._rank, fold, origin, width)))
        else:  # Any row may be the one that is picked, and a count may be any number.
            guess = written_atom(head)
            if not picks:
                result = frozenset([ANY_NUMBER])
                keys = map(written_expression, head.terms[:-1])
                guess = call(head.relation, [*keys, written(Unknown(ANY_NUMBER))])
            has_result = function in ("len_", "rank_") and not picks
            self._steps.append(rule(guess if has_result else f"{{ {guess} }}", [row]))
            self._loose.add(head.relation)
            self._guessed_folds.append(fold.place)
        if picks and all(exact[:grouped]):  # A lemma: some row of each group is picked.
            group = call(f"{head.relation}#picked", (f"C{at}" for at in range(grouped)))
            self._steps += [rule(group, [row, written_atom(head)]), rule("", [row, f"not {group}"])]
        return [*(known[each] for each in head.terms[:-1]), result]

    def _before(self, columns: Sequence[Domain], at: int, one: str, other: str) -> str:
        if sorts_natively(columns[at]):
            return f"{one} < {other}"
        sides = Var("A"), Var("B")
        self.theory.calls.append(Call(Test(SORTS_BEFORE, *sides, _NOWHERE), sides))
        return f"Q = @ask({len(self.theory.calls) - 1}, 0, {one}, {other}), _holds(Q)"

    def _deciding(self, fold: Clause, exact: Sequence[bool]) -> int:
        """How many of a rank's columns put its rows in order; 0 if that order is not known.

        A search for witnesses takes symbols to be distinct, and sorts them by their numbers.
        """
        assert fold.aggregate is not None
        rows, grouped = fold.atoms[0].relation, len(fold.aggregate.group)
        columns, ordered = self._domains[rows], grouped + len(fold.aggregate.by)
        fixed = determined(self._part, rows, set(range(ordered)))
        deciding = [*range(grouped, ordered), *(set(range(len(columns))) - fixed)]
        is_known = all(exact) and not any(pools(columns[at]) for at in deciding)
        return max(deciding, default=-1) + 1 if is_known or not self._is_proof else 0

    def _rank(self, fold: Clause, origin: str, width: int, possible: list[Any]) -> Iterator[str]:
        """Lines up all the rows that might hold, and counts along the line.

        Rows that agree in the first `width` columns never hold together, so they share a place.
        """
        assert fold.aggregate is not None
        name, grouped = fold.head.relation, len(fold.aggregate.group)
        line, follows, passed, holds, number = (
            call(f"{name}#{part}", ()) for part in ("line", "follows", "passed", "holds", "number")
        )
        keys = [
            tuple(written(c) if isinstance(c, Unknown) else c for c in r[:width]) for r in possible
        ]
        places = {key: at for at, key in enumerate(in_order(set(keys)))}
        for key, row in zip(keys, possible, strict=True):
            yield f"{line}({places[key]}, {', '.join(map(written, row))})."
        for earlier, later in pairwise(places):
            if earlier[:grouped] == later[:grouped]:
                yield f"{follows}({places[later]})."
        columns = ", ".join(f"C{at}" for at in range(len(fold.collected)))
        lined = f"{written_atom(fold.atoms[0])}, {line}(At, {columns})"
        head = call(name, [*map(written_expression, fold.head.terms[:-1]), "N"])
        step, cap = f"{passed}(At, N), {holds}(At)", self._caps.of(origin)
        yield f"""
            {holds}(At) :- {lined}.
            {passed}(0..{len(places)}, 0).
            {passed}(At + 1, N) :- {passed}(At, N), {follows}(At + 1).
            {passed}(At + 1, N + 1) :- {step}, {follows}(At + 1), N <= {cap}.
            {number}(At, N) :- {step}, not {passed}(At, N + 1), N <= {cap}.
            {head} :- {lined}, {number}(At, N).
            {_overflow(origin)} :- {step}, N > {cap}."""

    def _agreements(self) -> Iterator[str]:
        """Constraints that keep the narrowings of one relation consistent where rows are chosen."""
        narrowings: dict[str, list[str]] = {}
        for name in (*self._part.inputs, *self._part.clauses):
            if name not in self._part.relaxed:
                narrowings.setdefault(self._part.uses[name][0], []).append(name)
        for names in narrowings.values():
            for wide, narrow in permutations(names, 2):
                yield from self._agreement(wide, narrow) if self._loose & {wide, narrow} else ()

    def _agreement(self, wide: str, narrow: str) -> Iterator[str]:
        """For example, `f(Block, _)` holds exactly if `f(Block, Arg)` does for some Arg."""
        patterns = list(zip(self._part.uses[wide][1], self._part.uses[narrow][1], strict=True))
        if any(w not in (ANY, n) and not (w == KEPT and n != ANY) for w, n in patterns):
            return
        wide_domains, narrow_domains = iter(self._domains[wide]), iter(self._domains[narrow])
        wide_terms, narrow_terms = [], []
        for at, (w, n) in enumerate(patterns):
            if n == KEPT:
                narrow_terms.append(f"C{at}" if w == KEPT else "_")
                domain = next(narrow_domains)
            else:
                domain = domain_of([] if isinstance(n, Var) else [n])
            if w == KEPT:
                wide_terms.append(f"C{at}" if isinstance(n, Var) else written(n))
                if not is_exact(next(wide_domains), domain):
                    return
        one, other = call(wide, wide_terms), call(narrow, narrow_terms)
        yield rule("", [other, f"not {one}"])
        if all(w == n or n == KEPT for w, n in patterns):
            yield rule("", [one, f"not {other}"])


def _overflow(cap: str) -> str:
    return call("_overflow", [written(cap)])
