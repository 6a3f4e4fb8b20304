"""The inputs that an audit runs the rules on: examples, given files and generated pipelines."""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from tempfile import TemporaryDirectory
from typing import NamedTuple

import yaml

from spade_logic.auditing.faults import selectable
from spade_logic.catalog.catalog import Catalog, of_manifests, open_catalog
from spade_logic.checking.loading import STRING
from spade_logic.checking.project import Project
from spade_logic.checking.settings import Options
from spade_logic.checking.subject import CollectionSubject, PipelineSubject, Subject
from spade_logic.datalog.engines.model import Reader
from spade_logic.documents.lockfile import Lockfile
from spade_logic.documents.manifest import read_manifest
from spade_logic.documents.pipeline import Pipeline
from spade_logic.documents.reader import as_mapping, as_text, read_document
from spade_logic.documents.source import Source
from spade_logic.facts.headers import Header
from spade_logic.facts.sources import SOURCE_FACTS
from spade_logic.querying.exports import MOST_BLOCKS_FOR_CLOSURES
from spade_logic.rulebook.examples import Example
from spade_logic.support.errors import InputError, RuleError, UsageError
from spade_logic.support.resources import BUILT_IN_RULES, shown_path
from spade_logic.support.workers import Result, spread

_CASES_WORTH_A_WORKER = 16


class Case(NamedTuple):
    name: str
    subject: Subject
    example: Example | None = None


def over_cases(work: Callable[[Case], Result], cases: Sequence[Case]) -> list[Result]:
    return spread(work, cases, _CASES_WORTH_A_WORKER, "input")


def too_large(subject: Subject) -> Collection[str]:
    """The relations with too many rows to compare: the transitive closures of a large pipeline."""
    blocks = len(subject.pipeline.blocks) if isinstance(subject, PipelineSubject) else 0
    return subject.project.book.closures if blocks > MOST_BLOCKS_FOR_CLOSURES else ()


class Examples:
    """Loads examples. A block type is looked up in the *.blocks.yaml files, then in the project."""

    def __init__(self, project: Project) -> None:
        self._project = project
        book = project.book
        built_in = os.path.join(BUILT_IN_RULES, "example.blocks.yaml")
        self._demo = open_catalog([*reversed(book.example_blocks), built_in])
        self.demo_project = self._variant(self._demo)
        self._selections: dict[tuple[Project, Options], Project] = {}

    @cached_property
    def _given_project(self) -> Project:
        return self._variant(of_manifests(self._demo.everything, given=True))

    @cached_property
    def _wider_project(self) -> Project:
        project = self._project
        return self._variant(self._demo.over(project.catalog) if project.has_blocks else self._demo)

    def _variant(self, catalog: Catalog) -> Project:
        # The user's selection and levels must not change what an example reports.
        options = self._project.options._replace(select=(), ignore=(), levels=(), inspect=False)
        return Project(options, self._project.book, catalog)

    def _selecting(self, project: Project, example: Example) -> Project:
        """The project with the example's selection. Unknown names are reported as static faults."""
        if not example.select and not example.ignore:
            return project
        known = selectable(project.book).__contains__
        select, ignore = (tuple(filter(known, names)) for names in (example.select, example.ignore))
        options = project.options._replace(select=select, ignore=ignore)
        if (project, options) not in self._selections:
            self._selections[project, options] = Project(options, project.book, project.catalog)
            self._selections[project, options].all_types = project.all_types
        return self._selections[project, options]

    def case(self, example: Example) -> Case:
        name = f"{shown_path(example.place.path)}:{example.place.line}"
        try:
            return Case(name, self._subject(example), example)
        except (InputError, UsageError) as error:
            raise RuleError(f"this example does not load: {error.reason}", example.place) from None

    def _subject(self, example: Example) -> Subject:
        files = _files(example)
        if not example.pipeline:
            with TemporaryDirectory() as folder:
                _lay_out(files, folder)
                return CollectionSubject(self._selecting(self.demo_project, example), folder)
        document = read_document(Source.of_text(STRING, example.pipeline))
        lockfile = Lockfile(Source.of_text("example.lock.yaml", example.lockfile))
        pipeline = Pipeline(document)
        used = {block[2] for block in pipeline.blocks}
        project = self._selecting(self._project_for(example, used, files), example)
        return PipelineSubject(project, pipeline, lockfile, project.all_types, _sources(example))

    def _project_for(self, example: Example, used: set[str], files: Mapping[str, str]) -> Project:
        project = self._given_project if example.manifests_given else self.demo_project
        others = used.difference(self._demo.names)
        if others and not others.isdisjoint(self._wider_project.catalog.names):
            project = self._wider_project
        if not files:
            return project
        manifests = (read_manifest(Source.of_text(*file)) for file in files.items())
        known = {**project.catalog.everything, **{each.id: each for each in manifests}}
        return self._variant(of_manifests(known, example.manifests_given))


def _files(example: Example) -> dict[str, str]:
    if not example.files:
        return {}
    source = Source.of_text(STRING, example.files)
    files = as_mapping(source, (), read_document(source).root)
    return {name: as_text(source, (name,), content) for name, content in files.items()}


def _sources(example: Example) -> Reader:
    """The facts of `--inspect`, from the example's `sources:`."""
    try:
        written = yaml.safe_load(example.sources) or {}
        sources = {
            uri: {file: Header(**fields) for file, fields in files.items()}
            for uri, files in written.items()
        }
        return {name: facts(sources) for name, facts in SOURCE_FACTS.relations.items()}.get
    except (yaml.YAMLError, TypeError, AttributeError):
        fields = ", ".join(Header._fields)
        raise InputError(f"sources: gives each URI its files, and each file its {fields}") from None


def _lay_out(files: Mapping[str, str], folder: str) -> None:
    for name, content in files.items():
        path = os.path.normpath(os.path.join(folder, name))
        if not path.startswith(folder + os.sep):
            raise InputError(f"the file {name} lies outside the example's folder")
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "w", encoding="utf-8") as stream:
            stream.write(content)
