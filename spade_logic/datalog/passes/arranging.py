"""All the passes, from validated clauses to the strata that an engine evaluates."""

from collections.abc import Iterable, Mapping, Set

from spade_logic.datalog.language.syntax import Clause
from spade_logic.datalog.passes.closures import narrow_closures
from spade_logic.datalog.passes.inlining import inline
from spade_logic.datalog.passes.program import Program
from spade_logic.datalog.passes.projection import order_and_project
from spade_logic.datalog.passes.sharing import share
from spade_logic.datalog.passes.sizes import GROWTH, Sizes
from spade_logic.datalog.passes.static_parts import check_static_parts_first, join_static_parts
from spade_logic.datalog.passes.strata import Stratum, refuse_deep_chains, stratify
from spade_logic.datalog.passes.transitivity import find_closures, with_plain_edges
from spade_logic.datalog.passes.unions import split_unions

PASSES = (
    inline,
    split_unions,
    narrow_closures,
    join_static_parts,
    order_and_project,
    check_static_parts_first,
)


def arrange(
    clauses: Iterable[Clause],
    closures: Mapping[str, str] | None = None,
    sizes: Sizes | None = None,
    rare: Set[str] = frozenset(),
) -> list[Stratum]:
    """`closures` and `sizes` describe relations defined elsewhere; `rare` ones are usually empty.

    Every relation that the clauses define keeps its name and its rows.
    """
    written = list(with_plain_edges(stratify(clauses)))
    closures = {**(closures or {}), **find_closures(written)}
    program = Program(written, PASSES, closures, sizes or {}, rare)
    for stratum in written:
        program.add(stratum, growth=10 * GROWTH if stratum.relations[0] in closures else 1)
    refuse_deep_chains(program.strata)
    return share(program)
