"""A query over many pipelines at once, in which each relation about one starts with its file.

The rules never see two files together. So the query is cut in two: parts that each file answers
alone, and clauses that join those answers.
"""

from collections.abc import Iterable, Iterator, Set
from itertools import count

from spade_logic.datalog.language.syntax import ANY, Atom, Clause, variables, variables_in
from spade_logic.datalog.passes.strata import Stratum
from spade_logic.rulebook.definitions import Relation
from spade_logic.support.errors import RuleError


def with_file(relation: Relation) -> Relation:
    name = "File" if "File" not in relation.columns else "PipelineFile"
    return relation._replace(columns={name: "file", **relation.columns})


def refuse_mixed_graphs(strata: Iterable[Stratum]) -> None:
    """Such a recursion follows two columns alone, so blocks of one name would meet across files."""
    for stratum in strata:
        edge = stratum.descent and stratum.descent.edge
        for atom in (atom for clause in stratum.clauses for atom in clause.atoms):
            if edge and atom.relation == edge.relation and len(atom.terms) > 2:
                reason = (
                    "a recursion that negates or aggregates along this relation must stay within "
                    "one file; define it without the file column, in a file for --rules"
                )
                raise RuleError(reason, atom.place)


def divided(clauses: Iterable[Clause], per_file: Set[str]) -> tuple[list[Clause], list[Clause]]:
    """The clauses for each file, which have no file column, and those for all files together."""
    parts, joined, numbers = [], [], count(1)
    for clause in clauses:
        body = list(clause.body)
        for group in _groups([atom for atom in clause.atoms if atom.relation in per_file]):
            for atom in group:
                body.remove(atom)
            first, name = group[0], f"#part{next(numbers)}"
            wanted = {*variables(*body), *variables_in([*clause.collected, first.terms[0]])}
            local = [atom._replace(terms=atom.terms[1:]) for atom in group]
            local[0] = local[0]._replace(negated=False)
            kept = tuple(each for each in dict.fromkeys(variables(*local)) if each in wanted)
            parts.append(Clause(Atom(name, kept, first.place), tuple(local), first.place))
            body.append(first._replace(relation=name, terms=(first.terms[0], *kept)))
        joined.append(clause._replace(body=tuple(body)))
    return parts, joined


def _groups(atoms: list[Atom]) -> Iterator[list[Atom]]:
    """Atoms that join within one file. A negation goes with the group that binds it, or alone."""
    waiting = sorted(atoms, key=lambda atom: atom.negated)
    while waiting:
        group = [waiting.pop(0)]
        while fitting := next((atom for atom in waiting if _joins(atom, group)), None):
            waiting.remove(fitting)
            group.append(fitting)
        yield group


def _joins(atom: Atom, group: list[Atom]) -> bool:
    file = group[0].terms[0]
    if group[0].negated or file == ANY or atom.terms[0] != file:
        return False
    bound = set(variables_in(term for each in group for term in each.terms[1:]))
    own = set(variables_in(atom.terms[1:]))
    return own <= bound if atom.negated else not own.isdisjoint(bound)
