"""What the choices range over. It depends on the rules and the goal, but on no size or slice."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cached_property

from spade_logic.checking.project import Project
from spade_logic.datalog.language.syntax import ANY, Atom, Clause, variables
from spade_logic.datalog.language.values import Rows, Value, in_order
from spade_logic.datalog.passes.guards import with_guards
from spade_logic.facts.pipelines import PIPELINE_FACTS
from spade_logic.rulebook.interface import ARGUMENT, EXPLICIT, HAS_TYPE
from spade_logic.searching import arguments
from spade_logic.searching.bounds import Bounds
from spade_logic.searching.drafts import Block, Draft, loaded
from spade_logic.searching.mentions import Mentions
from spade_logic.searching.programs import Program
from spade_logic.searching.samples import samples
from spade_logic.searching.slicing import Slice, sliced
from spade_logic.support.errors import UsageError
from spade_logic.support.nearest import did_you_mean

UNKNOWN_TYPE = "unknown.type"
OTHER = "other"
DANGLING = ("@missing", "@missing_too")
PROBE = "@probe"
_CAN_HAVE = "_can_have"


def chosen_types(project: Project, patterns: Sequence[str]) -> list[str]:
    known = project.catalog.everything
    for pattern in patterns:
        if not any(fnmatchcase(name, pattern) for name in known):
            advice = did_you_mean(pattern, known) or "; write a pattern such as 'gdal.*'"
            raise UsageError(f"no block type matches {pattern}{advice}")
    if not known:
        raise UsageError("there are no block types to make pipelines of")
    return [name for name in known if any(fnmatchcase(name, each) for each in patterns or ["*"])]


class Domains:
    def __init__(self, program: Program, bounds: Bounds, any_type: bool) -> None:
        """With `any_type`, a block of an unknown type is within the space."""
        self.project = project = program.project
        self.references = bounds.references
        self.any_type = any_type
        self._program = program
        types = chosen_types(project, bounds.types)
        self.all_args = arguments.good_values(project)
        self.good = {name: self.all_args[name] for name in types}
        self._manifests = [project.catalog.everything[name] for name in types]
        self.most_outputs = max(len(each.outputs) for each in self._manifests)
        self.plain = loaded(project, Draft([Block(PROBE, types[0], (), {})]).text()).model
        """The facts of a pipeline of one block. All that is not chosen is as it is here."""

    def slice(self) -> Slice:
        """Says in each clause which args a type can have, or clingo would ground every pair."""

        def table(relation: str) -> Rows | None:
            if relation != _CAN_HAVE:
                return self._program.table(relation)
            args = {**self.good, UNKNOWN_TYPE: {}}.items()
            return [(name, arg) for name, own in args for arg in (*own, *self.strays)]

        clauses = with_guards(list(map(self._with_arg_names, self._program.clauses)))
        return sliced(self._program.goal.head, clauses, PIPELINE_FACTS.relations, table)

    def _with_arg_names(self, clause: Clause) -> Clause:
        atoms = [atom for atom in clause.atoms if not atom.negated]
        pairs = [
            Atom(_CAN_HAVE, (typed.terms[1], arg.terms[1]), arg.place)
            for typed in atoms
            if typed.relation == HAS_TYPE and ANY not in typed.terms
            for arg in atoms
            if arg.relation in PIPELINE_FACTS.relations and self.is_about_args(arg.relation)
            if arg.terms[0] == typed.terms[0] and arg.terms[1] in variables(arg)
        ]
        return clause._replace(body=(*clause.body, *pairs))

    def kinds(self, relation: str) -> list[str]:
        return list(self.project.book.relations[relation].columns.values())

    def is_about_args(self, relation: str) -> bool:
        return self.kinds(relation)[:2] == ["block", "arg"]

    @cached_property
    def _mentions(self) -> Mentions:
        program = self._program
        return Mentions(program.clauses, program.relations, PIPELINE_FACTS.relations, program.table)

    def mentioned(self, relation: str, column: int) -> list[Value]:
        return [value for (value,) in in_order(zip(samples(self._mentions.of(relation, column))))]

    def port_names(self, relation: str) -> list[str]:
        """For `explicit` or `aimed`. Of what is mentioned, tables only repeat the manifests."""
        sides = (each.outputs if relation == EXPLICIT else each.inputs for each in self._manifests)
        mentions = [each for each in self._mentions.of(relation, 2) if each.is_constant]
        texts = (each for each in samples(mentions) if isinstance(each, str))
        return sorted({OTHER, *(port.name for ports in sides for port in ports), *texts} - {""})

    def _arg_columns(self, first: int, last: int | None = None) -> Iterator[tuple[str, int]]:
        declared = self.project.book.relations.keys() & PIPELINE_FACTS.relations
        for relation in filter(self.is_about_args, declared):
            yield from ((relation, at) for at in range(len(self.kinds(relation)))[first:last])

    @cached_property
    def strays(self) -> list[str]:
        """The args that a block may have though its type does not take them."""
        mentions = (each for c in self._arg_columns(1, 2) for each in self._mentions.of(*c))
        named = samples([each for each in mentions if each.is_constant])
        return sorted({arguments.STRAY_ARG, *(each for each in named if isinstance(each, str))})

    @cached_property
    def values(self) -> dict[str, list[str]]:
        """For each arg's name."""
        # What is compared with an arg's kind is no value. One of each kind is tried anyway.
        columns = set(self._arg_columns(2)) - {(ARGUMENT, 2)}
        mentions = {each for column in columns for each in self._mentions.of(*column)}
        examples = arguments.example_settings(self.project, self._program.named_rules())
        return arguments.settings(self.good.values(), self.strays, mentions, examples)

    @cached_property
    def arg_facts(self) -> arguments.ArgFacts:
        return arguments.ArgFacts(self.project, self.values)
