"""A block collection under development, as the subject of a check."""

from collections.abc import Iterable

from spade_logic.checking.project import Project
from spade_logic.checking.subject import Subject, Values
from spade_logic.documents.manifest import Manifest
from spade_logic.documents.source import Source
from spade_logic.facts.collections import COLLECTION_FACTS, Collection
from spade_logic.rulebook.definitions import Columns, Locator, Rule
from spade_logic.support.errors import Place


class CollectionSubject(Subject):
    """An `unsaved` manifest takes the place of the file at its path."""

    def __init__(self, project: Project, folder: str, unsaved: Iterable[Source] = ()) -> None:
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
