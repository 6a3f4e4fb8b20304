"""The subject of a check. It has the model, and maps a row's values to names and places."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property

from spade_logic.catalog.catalog import ManifestError
from spade_logic.checking.project import Project
from spade_logic.datalog.engines.model import Model, Reader
from spade_logic.datalog.language.values import Value
from spade_logic.documents import uuids
from spade_logic.documents.lockfile import Lockfile
from spade_logic.documents.manifest import Manifest
from spade_logic.documents.pipeline import Pipeline, path_within
from spade_logic.documents.source import Path, Source
from spade_logic.facts.loaded import BlockNames, LoadedPipeline
from spade_logic.facts.pipelines import PIPELINE_FACTS
from spade_logic.rulebook import interface
from spade_logic.rulebook.definitions import Columns, Locator, Rule
from spade_logic.support.errors import Place

Values = Mapping[str, Value]
"""One row, by column name."""
_NAMING_BLOCKS = frozenset(("block", "position", "id"))


class Subject(ABC):
    """What is checked: a pipeline or a collection. The defaults here suit one with no blocks."""

    def __init__(self, project: Project, path: str, model: Model) -> None:
        self.project = project
        self.path = path
        self.model = model

    @property
    @abstractmethod
    def rules(self) -> list[Rule]: ...

    @abstractmethod
    def manifest(self, name: str) -> Manifest | None: ...

    @abstractmethod
    def sources(self) -> list[Source]: ...

    def model_for(self, relation: str) -> Model:
        """The model to ask for a hint's relation, which may need manifests that a check skips."""
        return self.model

    def block(self, kind: str, value: Value) -> tuple[int, str, str] | None:
        """The position, id as written and type of the block that a value stands for."""
        return None

    def uuid(self, written: str) -> str:
        return written

    def name(self, kind: str, value: Value) -> str:
        """The value as a message shows it. A block appears under the id that its author wrote."""
        return str(value)

    def address(self, at: Locator, values: Values, kinds: Columns) -> tuple[Source, Path] | None:
        """The file, and the path in it, that a rule's `at:` names for this row."""
        manifest = self.manifest(str(values[at.root])) if kinds.get(at.root) == "type" else None
        return (manifest.source, (*manifest.path, *steps(at, values))) if manifest else None

    def place(self, at: Locator | None, values: Values, kinds: Columns) -> Place:
        address = self.address(at, values, kinds) if at else None
        if at and address:
            return address[0].place(address[1], at.key)
        return Place(self.path)


def steps(at: Locator, values: Values) -> Path:
    """The locator's steps, with each column's name replaced by its value in the row."""
    found = map(values.get, at.steps, at.steps)
    return tuple([step if isinstance(step, str | int) else str(step) for step in found])


class PipelineSubject(Subject):
    def __init__(
        self,
        project: Project,
        pipeline: Pipeline,
        lockfile: Lockfile,
        types: Model | None,
        inspected: Reader | None = None,
    ) -> None:
        """`inspected` gives the facts of `--inspect`, in place of those on the disk."""
        self.pipeline = pipeline
        self.lockfile = lockfile
        self.source = pipeline.source
        bindings = lockfile.bindings
        self.unbound = [code for code in pipeline.codes if code not in bindings]
        self.ids = {**bindings, **pipeline.uuids} if pipeline.uuids or self.unbound else bindings
        self.ids.update({code: uuids.provisional(code) for code in self.unbound})
        self.names = BlockNames(pipeline, self.ids)
        read = PIPELINE_FACTS.reader(LoadedPipeline(pipeline, lockfile, self.names))
        if project.options.inspect and types is not None:
            from spade_logic.facts.sources import inspect_sources

            inspected = inspect_sources(pipeline, types.rows(interface.FETCHING_ARG))
        both: Reader = (lambda name: inspected(name) or read(name)) if inspected else read
        super().__init__(project, self.source.path, project.model(both, types))
        project.tune(self.model, len(pipeline.blocks), len(pipeline.types))

    @property
    def rules(self) -> list[Rule]:
        return self.project.pipeline_rules

    def manifest(self, name: str) -> Manifest | None:
        with suppress(ManifestError):
            return self.project.catalog.find(name)
        return None

    def model_for(self, relation: str) -> Model:
        project = self.project
        if project.one_file and relation in project.book.seeing_unused_types:
            return self._model_with_all_types
        return self.model

    @cached_property
    def _model_with_all_types(self) -> Model:
        assert self.model.read is not None
        model, book = self.project.model(self.model.read, self.project.all_types), self.project.book
        unaffected = self.model.keys() - book.static - book.seeing_unused_types
        model.update({name: self.model[name] for name in unaffected if isinstance(name, str)})
        return model

    @cached_property
    def _blocks(self) -> dict[Value, tuple[int, str, str]]:
        """Each block under its name, position, written id and UUID. On a clash, the first wins."""
        blocks: dict[Value, tuple[int, str, str]] = {}
        for block in reversed(self.pipeline.blocks):
            position, written, _ = block
            blocks[position] = blocks[written] = blocks[self.ids[written]] = block
            blocks[self.names.at[position]] = block
        return blocks

    @cached_property
    def _first_mentions(self) -> dict[str, tuple[str, Path]]:
        mentions = reversed(list(self.pipeline.mentions()))
        return {key: (name, path) for name, path in mentions for key in (name, self.ids[name])}

    def block(self, kind: str, value: Value) -> tuple[int, str, str] | None:
        return self._blocks.get(value) if kind in _NAMING_BLOCKS else None

    def uuid(self, written: str) -> str:
        return self.ids.get(written, written or uuids.NIL)

    def name(self, kind: str, value: Value) -> str:
        if kind not in _NAMING_BLOCKS:
            return str(value)
        block = self._blocks.get(value)
        if block:
            return f"block {block[0]}" if block[1] == uuids.NIL else block[1]
        mention = self._first_mentions.get(str(value)) if kind == "id" else None
        return mention[0] if mention else str(value)

    def sources(self) -> list[Source]:
        return [self.source, self.lockfile.source]

    def address(self, at: Locator, values: Values, kinds: Columns) -> tuple[Source, Path] | None:
        file = values[at.root] if kinds.get(at.root) == "text" else at.root
        if file in ("pipeline", "lockfile"):
            return self.source if file == "pipeline" else self.lockfile.source, steps(at, values)
        kind, value = kinds.get(at.root, ""), values.get(at.root, "")
        block = self.block(kind, value)
        if block:
            path = steps(at, values) or ("id",)
            if len(path) == 3 and path[0] == "args" and kinds.get(at.steps[-1]) == "pointer":
                arg = self.pipeline.args.get(block[0], {}).get(str(path[1]))
                path = (*path[:2], *path_within(arg, str(path[2])))
            return self.source, ("blocks", block[0], *path)
        if kind in ("block", "id") and value in self._first_mentions:
            return self.source, self._first_mentions[str(value)][1]
        return super().address(at, values, kinds)

    def place(self, at: Locator | None, values: Values, kinds: Columns) -> Place:
        if at and at.root == "span":
            return self.source.span(
                *(max(0, each) if type(each) is int else 0 for each in steps(at, values))
            )
        if at and kinds.get(at.root) == "type" and not at.steps:
            for user, _ in self.model.matching(interface.HAS_TYPE, {1: values[at.root]}):
                return self.source.place(("blocks", self._blocks[user][0], "name"))
        return super().place(at, values, kinds)


class CollectionSubject(Subject):
    """A block collection. An `unsaved` manifest takes the place of the file at its path."""

    def __init__(self, project: Project, folder: str, unsaved: Iterable[Source] = ()) -> None:
        from spade_logic.facts.collections import COLLECTION_FACTS, Collection

        collection = Collection(folder, unsaved)
        self.manifests = collection.manifests
        self._unread = {stem: error.place for stem, error in collection.failures.items()}
        self._unread |= {name: Place(path) for name, path in collection.other_manifests.items()}
        types = project.types_model(collection.manifests)
        model = project.model(COLLECTION_FACTS.reader(collection), types)
        super().__init__(project, collection.path, model)

    @property
    def rules(self) -> list[Rule]:
        return self.project.collection_rules

    def manifest(self, name: str) -> Manifest | None:
        return self.manifests.get(name)

    def sources(self) -> list[Source]:
        return [manifest.source for manifest in self.manifests.values()]

    def place(self, at: Locator | None, values: Values, kinds: Columns) -> Place:
        unread = at and self._unread.get(str(values.get(at.root)))
        return unread or super().place(at, values, kinds)
