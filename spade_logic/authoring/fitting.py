"""Asks the clauses of rules/shared/fitting.dl which blocks can feed which types, and how."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from spade_logic.authoring.block_types import BlockType
from spade_logic.checking.project import Project
from spade_logic.checking.subject import PipelineSubject
from spade_logic.datalog.engines.model import Model, Reader
from spade_logic.datalog.language.dependencies import reached, successors
from spade_logic.datalog.language.values import Row, Rows, in_order
from spade_logic.documents.manifest import Port
from spade_logic.rulebook import interface
from spade_logic.support.text import quote


class Wire(NamedTuple):
    """A source's output, and the input that it feeds. In a request, either port may be ""."""

    source: str
    output: str = ""
    input: str = ""
    exact: bool = False
    """Whether the output has the very format that the input declares."""
    chosen: bool = False
    """Whether it is one of the wires that `add` would write."""


class Fits:
    """Whether these sources can feed these types.

    It adds a trial block of each type, which lists every source, to the subject's facts. The
    subject may be another Fits, whose trial blocks can then be sources. With no subject, each
    source names a block type, and stands for a block of that type with no args.
    """

    def __init__(
        self,
        project: Project,
        subject: "PipelineSubject | Fits | None",
        sources: Iterable[str | Wire],
        types: Collection[str],
        all_types: bool = False,
    ) -> None:
        wanted = [Wire(each) if isinstance(each, str) else each for each in sources]
        self._sources = {each.source for each in wanted}
        # No id holds a space, so the new blocks' names are free.
        prefix = "next" if isinstance(subject, Fits) else "new"
        self.blocks = {name: f"{prefix} {name}" for name in types}
        listed = [(new, *each) for new in self.blocks.values() for each in enumerate(wanted, 1)]
        added: dict[str, list[Row]] = {
            interface.HAS_TYPE: [(block, name) for name, block in self.blocks.items()],
            interface.REFERENCE: [(new, at, each.source) for new, at, each in listed],
            interface.EXPLICIT: [(new, at, each.output) for new, at, each in listed if each.output],
            interface.AIMED: [(new, at, each.input) for new, at, each in listed if each.input],
        }
        alone: Reader = {interface.HAS_TYPE: [(name, name) for name in self._sources]}.get
        existing = (subject and subject.model.read) or alone
        # Only the sources and what lies upstream bear on the answer, so other blocks are left out.
        edges = ((str(row[0]), str(row[2])) for row in existing(interface.REFERENCE) or ())
        needed = reached(self._sources, successors(edges))
        own = {
            relation: [row for row in existing(relation) or () if row[0] in needed] + rows
            for relation, rows in added.items()
        }

        def read(relation: str) -> Rows | None:
            return own[relation] if relation in own else existing(relation)

        used = {str(row[1]): None for row in own[interface.HAS_TYPE]}
        self.model: Model = project.model(read, project.types_for(used, whole=all_types))

    def wires(self, target: BlockType) -> list[Wire]:
        """Every way to feed an input: those of its own format first, then in manifest order."""
        exact = set(self.rows(interface.MADE_FOR, target.name))
        inputs = [port.name for port in target.manifest.inputs]
        rows = self.rows(interface.SUITS, target.name)
        rows.sort(key=lambda row: (row not in exact, inputs.index(str(row[3]))))
        chosen = self.model.matching(interface.CHOSEN_WIRE, {0: self.blocks[target.name]})
        ports = {row: (str(row[0]), str(row[1]), str(row[3])) for row in rows}
        written = {row[1:] for row in chosen}
        return [Wire(*ports[row], row in exact, ports[row] in written) for row in rows]

    def rows(self, relation: str, type_name: str) -> list[Row]:
        """The rows about these sources and this type, in a relation (Source, Output, Type, ...)."""
        rows = self.model.matching(relation, {2: type_name})
        return in_order(row for row in rows if row[0] in self._sources)


def obstacles(subject: PipelineSubject, source: str, target: BlockType) -> Iterator[str]:
    """Why a source does not suit a type, and which blocks would connect the two."""
    fits = Fits(subject.project, subject, [source], [target.name], all_types=True)
    masked = subject.source.mask.text
    for _, output, _, name, trait, value in fits.rows(interface.UNFIT_BY_DATA, target.name):
        shown = quote(masked(str(value)))
        yield f"{source}.{output} has {trait} {shown}, which input {name} cannot take"
    for port in outputs_of(subject, source):
        if not fits.model.matching(interface.ACCEPTS, {2: port.type}):
            yield f"{source}.{port.name} is of type {port.type}, which no installed block takes"
    bridges = in_order(fits.model.matching(interface.BRIDGES, {1: fits.blocks[target.name]}))
    for name in target.inputs:
        if found := [str(row[0]) for row in bridges if row[3] == name]:
            yield f"to connect {source} to input {name}, first add {' or '.join(found)}"
    if target.inputs and not bridges:
        yield f"no single installed block connects {source} to {target.name}"


def outputs_of(subject: PipelineSubject, source: str) -> tuple[Port, ...]:
    block = subject.block("block", source)
    manifest = block and subject.manifest(block[2])
    return manifest.outputs if manifest else ()
