"""Rewrites a program so that one model evaluates it for many files at once.

Every relation about a file gets the file as its first column, and all the atoms of a clause get the
same variable there. So the rows of two files never meet, and each file gets the rows that it would
get alone. This pass runs last, and keeps the join orders and relation names of the others.
"""

from collections.abc import Iterable, Iterator, Set

from spade_logic.datalog.language.syntax import Atom, Clause, Condition, Var
from spade_logic.datalog.language.values import FILES
from spade_logic.datalog.passes.descent import Descent, Edge
from spade_logic.datalog.passes.sizes import Size
from spade_logic.datalog.passes.strata import GraphSearch, Stratum, stratum_of
from spade_logic.datalog.signatures import Reading, Sharing
from spade_logic.support.errors import Place

_FILE = Var("#file")


def with_file_column(strata: Iterable[Stratum], static: Set[str]) -> Iterator[Stratum]:
    """The strata that are not `static`, rewritten. Static relations are the same for all files."""
    for stratum in strata:
        if stratum.relations[0] in static:
            continue
        if stratum.search:
            yield from _search(stratum, stratum.search, static)
            continue
        sizes = {
            name: size if name in static else _size(size)
            for name, size in (stratum.sizes or {}).items()
        }
        yield stratum._replace(
            clauses=tuple(_clause(clause, static) for clause in stratum.clauses),
            descent=stratum.descent and _descent(stratum.descent, static),
            sizes=sizes | {FILES: Size(1, (1,))},
            sharing=stratum.sharing and _sharing(stratum.sharing),
        )


def _clause(clause: Clause, static: Set[str]) -> Clause:
    clause = clause.with_atoms(
        lambda atom: atom if atom.relation in static else atom._replace(terms=(_FILE, *atom.terms))
    )
    # A negation cannot give the file a value, so it waits for an atom that does.
    about_file = [atom for atom in clause.atoms if atom.relation not in static]
    first = next((a for a in about_file if not a.negated), Atom(FILES, (_FILE,), clause.place))
    body: list[Condition] = [*clause.body, *([] if first in about_file else [first])]
    end = body.index(first) + 1
    body[:end] = sorted(body[:end], key=lambda each: each.negated and each in about_file)
    aggregate = clause.aggregate
    if aggregate and aggregate.value is None:
        aggregate = aggregate._replace(group=(_FILE, *aggregate.group))
    return clause._replace(body=tuple(body), aggregate=aggregate)


def _size(size: Size) -> Size:
    partition = None if size.partition is None else size.partition + 1
    return size._replace(distinct=(1, *size.distinct), partition=partition)


def _descent(descent: Descent, static: Set[str]) -> Descent:
    edge, steps = descent.edge, {name: at + 1 for name, at in descent.steps.items()}
    if edge and edge.relation not in static:
        edge = Edge(edge.relation, edge.later + 1, edge.earlier + 1, by_file=True)
    return descent._replace(edge=edge, steps=steps)


def _search(stratum: Stratum, search: GraphSearch, static: Set[str]) -> Iterator[Stratum]:
    """A search follows rows of one file, so each file gets a copy of any static ones."""
    copies = {name: f"{stratum.relations[0]}#{name}" for name in stratum.reads & static}
    sizes, place = stratum.sizes or {}, Place("")
    for name, copy in copies.items():
        width = 2 if name == search.edge else len(sizes[name].distinct)
        row = tuple(Var(f"#{at}") for at in range(width))
        clause = Clause(Atom(copy, row, place), (Atom(name, row, place),), place)
        yield stratum_of([_clause(clause, static)])
    edge, pairs, targets = (copies.get(n, n) for n in (search.edge, search.pairs, search.targets))
    search = search._replace(edge=edge, pairs=pairs, targets=targets, by_file=True)
    yield stratum._replace(search=search)


def _sharing(sharing: Sharing) -> Sharing:
    def shifted(reading: Reading) -> Reading:
        link = reading.link and (reading.link[0], reading.link[1] + 1)
        columns = tuple(at + 1 for at in reading.columns)
        return reading._replace(columns=columns, link=link, by_file=True)

    return sharing._replace(readings=tuple(map(shifted, sharing.readings)))
