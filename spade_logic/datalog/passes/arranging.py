"""Takes validated clauses through all the passes, to the strata that an engine evaluates.

The last pass is here too: join ordering, with projections pushed in front of wide joins.
"""

from collections.abc import Iterable, Mapping, Set
from itertools import accumulate, pairwise

from spade_logic.datalog.language.syntax import (
    Arithmetic,
    Atom,
    Clause,
    Condition,
    Expression,
)
from spade_logic.datalog.passes.closures import find_closures, narrow_closures, with_plain_edges
from spade_logic.datalog.passes.equal_sets import with_sets_grouped
from spade_logic.datalog.passes.joins import START, Joins
from spade_logic.datalog.passes.partitions import push_down
from spade_logic.datalog.passes.program import Program, shared_variables
from spade_logic.datalog.passes.sharing import choose_sharings
from spade_logic.datalog.passes.sizes import GROWTH, Sizes
from spade_logic.datalog.passes.strata import Stratum, refuse_deep_chains, stratify
from spade_logic.datalog.passes.unfolding import inline, specialise


def arrange(
    clauses: Iterable[Clause],
    closures: Mapping[str, str] | None = None,
    sizes: Sizes | None = None,
    rare: Set[str] = frozenset(),
) -> list[Stratum]:
    """`closures` and `sizes` describe relations defined elsewhere; `rare` ones are usually empty.

    Every relation that the clauses define keeps its name and its rows.
    """
    written = list(with_plain_edges(with_sets_grouped(stratify(clauses))))
    closures = {**(closures or {}), **find_closures(written)}
    passes = limit_text, inline, specialise, narrow_closures, order_and_project
    program = Program(written, passes, closures, sizes or {}, rare)
    for stratum in written:
        program.add(stratum, growth=10 * GROWTH if stratum.relations[0] in closures else 1)
    refuse_deep_chains(program.strata)
    push_down(program.strata, program.sizes)
    sharings = choose_sharings(program)
    return [
        each._replace(sizes=program.sizes_for(each), sharing=sharings.get(each.relations[0]))
        for each in program.strata
    ]


def limit_text(clause: Clause, stratum: Stratum, _: Program) -> Clause:
    """In a recursion, `concat` gets a low limit, so that a text that keeps growing stops soon."""

    def limited(term: Expression) -> Expression:
        if not isinstance(term, Arithmetic):
            return term
        operator = "concat in a recursion" if term.operator == "concat" else term.operator
        return Arithmetic(operator, limited(term.left), limited(term.right))

    if not stratum.recursive:
        return clause
    body = (
        c if isinstance(c, Atom) else c._replace(left=limited(c.left), right=limited(c.right))
        for c in clause.body
    )
    return clause._replace(body=tuple(body))


# A helper relation is not free, so it must be expected to divide the rows by this much.
_WORTH_A_HELPER = 2
# Before a join with fewer matches for each row than this, repeats cost little.
_WIDE_JOIN = 10


def order_and_project(clause: Clause, stratum: Stratum, program: Program) -> Clause:
    joins = Joins(clause.body, clause.collected, program.sizes)
    body = list(joins.cheapest().order)
    if stratum.recursive or sum(not atom.negated for atom in clause.atoms) < 2:
        return clause._replace(body=tuple(body))
    flows = list(accumulate(body, joins.following, initial=START))
    for at, (before, after) in enumerate(pairwise(flows)):
        if after.rows < before.rows * _WIDE_JOIN or not before.distinct:
            continue
        live = shared_variables(body[:at], body[at:], clause)
        if before.rows > before.size(live).rows * _WORTH_A_HELPER:
            shorter = (program.define(clause, live, body[:at]), *body[at:])
            return order_and_project(clause._replace(body=shorter), stratum, program)
        body[at] = _projected(body[at], [*body[:at], *body[at + 1 :]], clause, program)
    return clause._replace(body=tuple(body))


def _projected(
    atom: Condition, others: list[Condition], clause: Clause, program: Program
) -> Condition:
    """Project the atom onto its used columns, if very many of its rows differ only in others."""
    assert isinstance(atom, Atom)
    live = shared_variables([atom], others, clause)
    whole = program.sizes.get(atom.relation)
    if whole and whole.rows > program.size(live, [atom]).rows * GROWTH:
        return program.define(clause, live, [atom])
    return atom
