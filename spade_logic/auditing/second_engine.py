"""Holding the compiled engine's rows against pyDatalog's, one stratum at a time."""

from collections.abc import Callable, Iterator, Set
from functools import cache

from spade_logic.auditing.cases import Case
from spade_logic.auditing.scope import Scope
from spade_logic.datalog.engines.model import Model
from spade_logic.datalog.engines.solvers import solver
from spade_logic.datalog.language.syntax import shown_name
from spade_logic.datalog.language.values import Row
from spade_logic.datalog.passes.strata import Stratum, stratify

# pyDatalog would take ten seconds or more over each such stratum.
MOST_ROWS_READ = 200_000


class SecondEngine:
    """Each stratum starts from the compiled engine's rows, so equal inputs are tried once.

    On examples, pyDatalog gets the clauses as written, which also tests the engine's rewrites.
    Other inputs may be too large for that.
    """

    def __init__(self, scope: Scope) -> None:
        def audited(stratum: Stratum) -> bool:
            return not scope.only_own or not scope.relations.isdisjoint(stratum.relations)

        book = scope.book
        self._written = list(filter(audited, stratify([*book.clauses, *book.generated])))
        self._rewritten = list(filter(audited, book.strata))
        self._compared: set[object] = set()

    def disagreements(self, case: Case) -> Iterator[str]:
        compiled = case.subject.model
        rows = cache(lambda name: frozenset(compiled.rows(name)))
        for whole in self._written if case.example else self._rewritten:
            if not all(map(case.affordable, (*whole.relations, *whole.reads))):
                continue
            stratum = _fed_part(whole, rows)
            inputs = [(name, rows(name)) for name in sorted(stratum.reads)]
            trial = (*inputs, *((name, rows(name)) for name in stratum.relations))
            if trial in self._compared or sum(len(read) for _, read in inputs) > MOST_ROWS_READ:
                continue
            self._compared.add(trial)
            model = Model({}, parent=compiled)
            found = solver(stratum, "pydatalog")(model) if stratum.clauses or stratum.search else {}
            for name in stratum.relations:
                if rows(name) != set(found.get(name, ())):
                    yield shown_name(name)


def _fed_part(stratum: Stratum, rows: Callable[[str], Set[Row]]) -> Stratum:
    """Less the clauses that need a row of an empty relation, as most do on a small input."""
    if stratum.recursive or stratum.search:
        return stratum
    fed = tuple(
        clause
        for clause in stratum.clauses
        if all(atom.negated or rows(atom.relation) for atom in clause.atoms)
    )
    reads = frozenset(atom.relation for clause in fed for atom in clause.atoms)
    return stratum._replace(clauses=fed, reads=reads)
