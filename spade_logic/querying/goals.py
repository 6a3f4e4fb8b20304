"""Parses and checks a query. Its goal becomes a clause whose rows are the answers."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property

from spade_logic.datalog.engines.solvers import solvers
from spade_logic.datalog.language.builder import Goal, as_clause
from spade_logic.datalog.language.lowering import lowered, validate
from spade_logic.datalog.language.parser import parse
from spade_logic.datalog.language.resolution import BUILT_INS, resolved
from spade_logic.datalog.language.syntax import ANY, Atom, Clause, Var, shown_name, variables
from spade_logic.datalog.passes.arranging import arrange
from spade_logic.datalog.passes.closures import find_closures
from spade_logic.datalog.passes.sizes import SOME, Size
from spade_logic.datalog.passes.strata import Stratum, beneath, stratify
from spade_logic.rulebook.book import Rulebook
from spade_logic.rulebook.definitions import Relation, column_names
from spade_logic.rulebook.kinds import check_kinds, inferred_relations
from spade_logic.support.errors import Place, RuleError
from spade_logic.support.resources import is_built_in

ANSWER = "#answer"


class Question:
    """A parsed query. In a REPL it may lack a goal, and comes after the `earlier` clauses.

    In a `corpus`, each relation about a pipeline has the file as its first column.
    """

    def __init__(
        self,
        text: str,
        book: Rulebook,
        earlier: Sequence[Clause] = (),
        path: str = "<query>",
        corpus: bool = False,
    ) -> None:
        self.book = book
        self._text, self._path, self._corpus = text, path, corpus
        self._about_pipelines = book.relations.keys() - book.static
        self.relations = dict(book.relations)
        if corpus:
            self.relations |= {n: _with_file(book.relations[n]) for n in self._about_pipelines}
        self.columns: list[str] = []
        self.solvers = cache(lambda engine: solvers(self._strata, engine))
        try:
            statements = parse(text, path)
            self.goal = statements[-1] if statements and isinstance(statements[-1], Goal) else None
            given = statements[:-1] if self.goal else statements
            self.definitions = [*earlier, *map(as_clause, given)]
            parsed = [*self.definitions, *([self._as_clause(self.goal)] if self.goal else ())]
            self.written = self._resolved(parsed)
            self.clauses = lowered(self.written)
            self._validate()
        except RuleError as error:
            raise self._with_text(error) from None

    def _with_text(self, error: RuleError) -> RuleError:
        error.text = self._text if error.place and error.place.path == self._path else ""
        return error

    def _as_clause(self, goal: Goal) -> Clause:
        self.columns = list({v.name: None for v in variables(*goal.body) if v.name[0].isupper()})
        head = Atom(ANSWER, tuple(map(Var, self.columns)), goal.place)
        return Clause(head, goal.body, goal.place, totals=goal.totals)

    def _resolved(self, parsed: list[Clause]) -> list[Clause]:
        """A query's own relation shadows any other of its name, unless that one is public."""
        self._keys = _keys_by_name(self.relations.values())
        for head in (each.head for each in parsed):
            name, other = head.relation, self.book.relations.get(self._keys.get(head.relation, ""))
            if (
                other
                and is_public(other)
                and len(head.terms) == len(self.relations[other.name].columns)
            ):
                reason = f"{name} is already a relation; choose another name, or use --rules"
                raise RuleError(reason, head.place)
            self._keys[name] = f"{name}#query" if name in self.book.relations else name

        def own(atom: Atom) -> Atom:
            self._refuse_file_column(atom)
            return atom._replace(relation=self._keys.get(atom.relation, atom.relation))

        parsed = [clause.with_atoms(own) for clause in parsed]
        self.relations |= inferred_relations(parsed, self.relations)
        names = column_names({key: self.relations[key] for key in self._keys.values()})
        written = [resolved(clause, names) for clause in parsed]
        for clause in written:
            check_kinds(clause, self.relations)
        return written

    def _refuse_file_column(self, atom: Atom) -> None:
        key = self._keys.get(atom.relation)
        if key not in self._about_pipelines or "file" in self.relations[key].columns.values():
            return
        has_one_more = len(atom.terms) == len(self.relations[key].columns) + 1
        if has_one_more and atom.terms[0] in (Var("F"), Var("File")):
            raise RuleError(f"{atom.relation} has a file column only with --corpus", atom.place)

    def _validate(self) -> None:
        names = column_names(self.relations)
        for clause in self.clauses:
            validate(clause, names)
        strata = stratify(self.clauses)
        self.closures = {**self.book.closures, **find_closures(strata)}
        if self._corpus:
            _refuse_mixed_graphs(strata)

    @property
    def visible(self) -> dict[str, Relation]:
        """The relations that the REPL's next entry can use, under the names that it would write."""
        keys = ((name, key) for name, key in self._keys.items() if name != ANSWER)
        return {name: self.relations[key]._replace(name=name) for name, key in keys}

    def require_goal(self) -> None:
        if self.goal is None:
            place = self.clauses[-1].place if self.clauses else Place(self._path)
            raise RuleError("a query ends with a goal, such as block(B, T)", place)

    def require_no_pipeline(self) -> None:
        for atom in (atom for clause in self.clauses for atom in clause.atoms):
            if atom.relation in self._about_pipelines:
                reason = f"{shown_name(atom.relation)} is about a pipeline; name a file or a folder"
                raise self._with_text(RuleError(reason, atom.place))

    @cached_property
    def reads(self) -> list[str]:
        """The relations about a pipeline that the query reads."""
        return sorted(self._about_pipelines & beneath([ANSWER], self._strata))

    @cached_property
    def _strata(self) -> list[Stratum]:
        sizes = dict(self.book.sizes)
        for name in self._about_pipelines & sizes.keys() if self._corpus else ():
            rows, distinct, share, *_ = sizes[name]
            sizes[name] = Size(rows * SOME, (SOME, *distinct), share)
        return arrange(self.clauses, self.book.closures, sizes)

    @cached_property
    def needs_all_types(self) -> bool:
        """Whether the query may ask about a block type that the pipeline does not use."""
        for clause in self.written:
            blocks = [a for a in clause.atoms if a.relation == "block" and not a.negated]
            in_use = {atom.terms[-1] for atom in blocks} - {ANY}
            for atom in clause.conditions:
                if isinstance(atom, Atom) and atom.relation in self.book.seeing_unused_types:
                    return True
                if isinstance(atom, Atom) and atom.relation in self.book.static:
                    kinds = list(self.relations[atom.relation].columns.values())
                    if kinds[:1] != ["type"] or atom.terms[0] not in in_use:
                        return True
        return False


def is_public(relation: Relation) -> bool:
    """`kind` and `uses_network` are inputs, but users rely on them as on the public relations."""
    return relation.role == "public" or relation.name in ("kind", "uses_network")


def _with_file(relation: Relation) -> Relation:
    name = "File" if "File" not in relation.columns else "PipelineFile"
    return relation._replace(columns={name: "file", **relation.columns})


def _refuse_mixed_graphs(strata: Iterable[Stratum]) -> None:
    """Refuses a recursion that descends along a relation, as its graph would mix up the files."""
    for stratum in strata:
        edge = stratum.descent and stratum.descent.edge
        for atom in (atom for clause in stratum.clauses for atom in clause.atoms):
            if edge and atom.relation == edge.relation and len(atom.terms) > 2:
                reason = (
                    "a recursion that negates or aggregates along this relation must stay within "
                    "one file; define it without the file column, in a file for --rules"
                )
                raise RuleError(reason, atom.place)


def _keys_by_name(relations: Iterable[Relation]) -> dict[str, str]:
    """The relation that each name means. The user's own wins, and then a shared one."""

    def precedence(relation: Relation) -> tuple[bool, bool, bool]:
        own, shared = not is_built_in(relation.place.path), not relation.private
        return shared and (own or is_public(relation)), own, shared

    return {
        shown_name(each.name): each.name
        for each in sorted(relations, key=precedence)
        if not (each.private and shown_name(each.name) in BUILT_INS)
    }
