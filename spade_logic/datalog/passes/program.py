"""The program that the passes rewrite, one clause at a time, with what they know of its sizes."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from functools import reduce
from typing import TypeVar

from spade_logic.datalog.language.syntax import (
    Atom,
    Clause,
    Condition,
    Term,
    Var,
    as_written,
    variables,
    variables_in,
)
from spade_logic.datalog.passes.joins import START, Joins
from spade_logic.datalog.passes.partitions import partition_columns
from spade_logic.datalog.passes.sizes import RARE, Size, Sizes, counted, size_of, united
from spade_logic.datalog.passes.strata import GraphSearch, Stratum, stratum_of

_SLOW_FUNCTIONS = ("sql_names",)
Item = TypeVar("Item")
Pass = Callable[[Clause, Stratum, "Program"], Clause]
"""Gives a clause of a stratum a cheaper form. It may add helper relations to the program."""


class Program:
    """The rewritten strata. They are added from the bottom up, so that a pass knows the size of
    every relation that a clause reads.
    """

    def __init__(
        self,
        written: Sequence[Stratum],
        passes: Sequence[Pass],
        closures: Mapping[str, str],
        sizes: Sizes,
        rare: Set[str],
    ) -> None:
        self.written = {name: stratum for stratum in written for name in stratum.relations}
        usually_empty = {name for name, size in sizes.items() if size.share <= RARE}
        self.usage = Usage(written, rare or self.written.keys(), {*rare, *usually_empty})
        self.closures = closures
        self.sizes = dict(sizes)
        self.rare = rare
        self.strata: list[Stratum] = []
        self._passes = passes
        self._named = 0

    def add(self, stratum: Stratum, growth: float = 1) -> None:
        """`growth` is how many rows a recursion makes of each that it starts with."""
        if stratum.recursive:
            self._estimate_recursion(stratum, growth)
        clauses = [self._rewritten(clause, stratum) for clause in stratum.clauses]
        if not stratum.recursive:
            self.sizes[stratum.relations[0]] = self._estimate(clauses)
        stratum = stratum_of(clauses, stratum.descent)
        for name in stratum.relations:
            if name in self.rare:
                self.sizes[name] = self.sizes[name]._replace(share=RARE)
        read = [size_of(name, 0, self.sizes) for name in stratum.reads]
        depth = max((size.depth + 1 for size in read if not size.static), default=0)
        called = {as_written(each)[0] for clause in clauses for each in clause.body}
        slow = any(size.slow for size in read) or not called.isdisjoint(_SLOW_FUNCTIONS)
        columns = partition_columns(stratum, self.sizes)
        for name in stratum.relations:
            guards = self._guards(name, stratum)
            self.sizes[name] = self.sizes[name]._replace(
                partition=columns.get(name), depth=depth, slow=slow, guards=guards
            )
        self.strata.append(stratum)

    def new_name(self) -> str:
        self._named += 1
        return f"+{self._named}"

    def new_head(self, serving: Clause, terms: Iterable[Term]) -> Atom:
        """An atom of a new helper relation. No user can write a name with "#"."""
        return Atom(f"{serving.head.relation}#{self.new_name()}", tuple(terms), serving.place)

    def define(self, serving: Clause, terms: Iterable[Term], body: Iterable[Condition]) -> Atom:
        head = self.new_head(serving, terms)
        self.add(stratum_of([Clause(head, tuple(body), serving.place)]))
        return head

    def search(self, name: str, search: GraphSearch, size: Size) -> None:
        self.sizes[name] = size._replace(guards=())
        reads = frozenset(filter(None, [search.edge, search.pairs, search.targets]))
        self.strata.append(Stratum((name,), (), reads, recursive=False, search=search))

    def is_static(self, atom: Atom) -> bool:
        return atom.relation in self.sizes and self.sizes[atom.relation].static

    def size(self, terms: Sequence[Term], body: Iterable[Condition]) -> Size:
        """The estimated size of a relation with these columns and this body."""
        return Joins(body, terms, self.sizes).cheapest().size(terms)

    def _guards(self, relation: str, stratum: Stratum) -> tuple[tuple[int, str], ...]:
        """The guards that every clause for the relation reads, directly or not."""

        def of(clause: Clause) -> set[tuple[int, str]]:
            read = (a.relation for a in clause.atoms if not a.negated)
            sizes = {n: size_of(n, 0, self.sizes) for n in read if n not in stratum.relations}
            below = (guard for size in sizes.values() for guard in size.guards)
            return {*below, *((size.depth, name) for name, size in sizes.items() if size.is_guard)}

        own = (clause for clause in stratum.clauses if clause.head.relation == relation)
        return tuple(sorted(set.intersection(*map(of, own))))

    def sizes_for(self, stratum: Stratum) -> Sizes:
        names = (*stratum.relations, *stratum.reads)
        return {name: self.sizes[name] for name in names if name in self.sizes}

    def _rewritten(self, clause: Clause, stratum: Stratum) -> Clause:
        for rewrite in self._passes if clause.body else ():
            clause = rewrite(clause, stratum, self)
        return clause

    def _estimate(self, clauses: Sequence[Clause]) -> Size:
        """The size of a relation that is not recursive. Its bodies must already be in order."""
        facts = [clause.head.terms for clause in clauses if not clause.body]
        parts = [counted(facts)] if facts else []
        for clause in filter(lambda clause: clause.body, clauses):
            joins = Joins(clause.body, clause.collected, self.sizes)
            flow = reduce(joins.following, clause.body, START)
            parts.append(_head_size(clause, flow.size))
        return united(parts)

    def _estimate_recursion(self, stratum: Stratum, growth: float) -> None:
        """Estimate a recursion by one round of each clause, times `growth`."""
        waiting, parts = list(stratum.clauses), dict[str, list[Size]]()
        while waiting:
            unknown = set(stratum.relations).difference(parts)
            ready = [
                clause
                for clause in waiting
                if all(atom.negated or atom.relation not in unknown for atom in clause.atoms)
            ]
            for clause in ready or waiting:
                flow = Joins(clause.body, clause.collected, self.sizes).cheapest()
                parts.setdefault(clause.head.relation, []).append(_head_size(clause, flow.size))
            self.sizes.update({name: united(sizes) for name, sizes in parts.items()})
            waiting = without(waiting, ready or waiting)
        static = all(self.sizes.get(name, START).static for name in stratum.reads)
        for name in stratum.relations:
            size = self.sizes[name]
            self.sizes[name] = size._replace(rows=size.rows * growth, static=static)


def _head_size(clause: Clause, size_with: Callable[[Sequence[Term]], Size]) -> Size:
    aggregate = clause.aggregate
    if aggregate is None:
        return size_with(clause.head.terms)
    keys = size_with(clause.head.terms[:-1])
    if aggregate.value is None:
        results = keys.rows / size_with(aggregate.group).rows
    else:
        results = size_with([aggregate.value]).rows
    return keys._replace(distinct=(*keys.distinct, max(1, min(results, keys.rows))))


def linked(
    start: Iterable[Var], conditions: Sequence[Condition], apart: Set[Var] = frozenset()
) -> list[Condition]:
    """The conditions connected to `start` by shared variables, not counting those in `apart`."""
    reached, before = set(start), -1
    named = [(condition, set(variables(condition)) - apart) for condition in conditions]
    while before < len(reached):
        before = len(reached)
        reached.update(*(each for _, each in named if each & reached))
    return [condition for condition, each in named if each & reached]


def shared_variables(
    part: Sequence[Condition], rest: Sequence[Condition], clause: Clause
) -> list[Var]:
    """The variables of a part of a clause's body that the rest of the body, or the head, needs."""
    needed = {*variables(*rest), *variables_in(clause.collected)}
    return [each for each in dict.fromkeys(variables(*part)) if each in needed]


def without(items: Iterable[Item], removed: Sequence[Item]) -> list[Item]:
    return [item for item in items if item not in removed]


class Usage:
    """Tells which relations are evaluated on a usual input: the `everyday` ones.

    `wanted` are the relations that are always asked for, and `rare` ones are usually empty.
    """

    def __init__(self, strata: Sequence[Stratum], wanted: Set[str], rare: Set[str]) -> None:
        self._rare = set(rare)
        for stratum in strata:
            if all(map(self.rare_atoms, stratum.clauses)):
                self._rare.update(stratum.relations)
        self.everyday = set(wanted)
        for stratum in reversed(strata):
            if not self.everyday.isdisjoint(stratum.relations):
                for clause in stratum.clauses:
                    reached = self.rare_atoms(clause) or clause.atoms
                    self.everyday.update(atom.relation for atom in reached)

    def rare_atoms(self, clause: Clause) -> list[Atom]:
        """The clause's atoms that are usually empty, and so spare it the rest of its body."""
        return [a for a in clause.atoms if a.relation in self._rare and not a.negated]
