"""The rules, blocks and selection that apply to a file."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property

from spade_logic.catalog.catalog import Catalog, Library, ManifestError, registry_path
from spade_logic.checking.settings import (
    Options,
    find_own_blocks,
    find_settings,
    folder_of,
    nearby,
    place_of_word,
    read_settings,
)
from spade_logic.datalog.engines.model import Model, Reader
from spade_logic.datalog.language.values import Rows
from spade_logic.documents.manifest import Manifest
from spade_logic.documents.source import Source
from spade_logic.facts.manifests import MANIFEST_FACTS, BlockTypes
from spade_logic.rulebook import interface
from spade_logic.rulebook.book import Rulebook
from spade_logic.rulebook.definitions import Rule
from spade_logic.rulebook.rule_files import open_rulebook
from spade_logic.support.errors import UsageError

_BLOCKS_OF_A_SMALL_MODEL = 30
_BLOCKS_WORTH_A_QUOTIENT = 300


class Project:
    def __init__(
        self,
        options: Options,
        book: Rulebook,
        catalog: Catalog | None = None,
        library: Library | None = None,
        one_file: bool = False,
    ) -> None:
        self.options = options
        self.book = book
        self._catalog = catalog
        self._library = library or Library()
        chosen = book.named(options.select) if options.select else set(book.rules)
        chosen -= book.named(options.ignore)
        if not chosen:
            raise UsageError("no rule is left to check: select and ignore cancel out")
        self.levels = {rule: to for name, to in options.levels for rule in book.named([name])}
        """The rules whose level the settings give."""
        self.rules: list[Rule] = [
            _at_level(rule, self.levels[name]) if name in self.levels else rule
            for name, rule in book.rules.items()
            if name in chosen
        ]
        self._ignored = {interface.IGNORED: [(name,) for name in book.rules if name not in chosen]}
        self.only_spade = all("spade" in rule.groups for rule in self.rules)
        self._static, self._dynamic = book.solvers(options.engine)
        self._batch_types: tuple[set[str], Model | None] = set(), None
        self.pipeline_rules = [rule for rule in self.rules if "collection" not in rule.groups]
        self.collection_rules = [rule for rule in self.rules if "collection" in rule.groups]
        findings = (form.relation for rule in self.rules for form in rule.forms)
        self.one_file = one_file and book.seeing_unused_types.isdisjoint(findings)
        """Whether to read only the manifests that a pipeline uses, as suits a single file."""

    @cached_property
    def verdict_relations(self) -> list[str]:
        """The relations that every pipeline's verdict reads from its model: the findings."""
        return [form.relation for rule in self.pipeline_rules for form in rule.forms]

    @property
    def relations_about_hits(self) -> list[str]:
        """The further relations that a verdict reads once some finding has a row."""
        selects_all = len(self.rules) == len(self.book.rules)
        return [interface.UNCONFIRMED, *[interface.HIDDEN, interface.BATCH_LINE] * selects_all]

    @property
    def has_blocks(self) -> bool:
        """Whether there is a source of manifests: an option, a collection or Spade's registry."""
        named = self._catalog or self.options.blocks or self._own_blocks
        return bool(named) or os.path.exists(registry_path())

    @property
    def _own_blocks(self) -> str:
        """The surrounding collection's blocks/ folder. Spade ignores it, so --select spade does."""
        return "" if self.only_spade else self.options.own_blocks

    @cached_property
    def catalog(self) -> Catalog:
        return self._catalog or self._library.catalog(self.options.blocks, self._own_blocks)

    @cached_property
    def all_types(self) -> Model:
        """The relations that rest on manifests alone, for every known type."""
        catalog = self.catalog  # Its manifests are read only when a relation needs them.
        return Model(
            self._static, lambda name: self._facts(catalog.everything, catalog.given)(name)
        )

    def types_model(self, manifests: Mapping[str, Manifest], given: bool = False) -> Model:
        return Model(self._static, self._facts(manifests, given))

    def _facts(self, manifests: Mapping[str, Manifest], given: bool) -> Reader:
        return MANIFEST_FACTS.reader(BlockTypes(manifests, given, self._editions))

    def types_for_batch(self, names: set[str], wanted: Sequence[str]) -> Model:
        """A model in which pipelines that use only these types get the right `wanted` rows.

        Findings need only the types in use. The model grows with them, and serves later batches.
        """
        read = [*wanted, *self.relations_about_hits]
        if wanted is not self.verdict_relations or self.book.seeing_unused_types.intersection(read):
            return self.all_types
        covered, model = self._batch_types
        if model is None or not names <= covered:
            manifests = {}
            for name in sorted(covered | names):
                with suppress(ManifestError):
                    manifests.update(self.catalog.some([name]))
            model = self.types_model(manifests, self.catalog.given)
            self._batch_types = covered | names, model
        return model

    def _editions(self) -> set[str]:
        """The versions of block types that facts describe, such as "gdal.slope@0.1.0"."""
        return {str(name) for name, _ in Model(self._static).rows(interface.BLOCK_SIGNATURE)}

    def deferred_types(self) -> Model:
        """A model that opens the catalog only if a rule asks for a manifest's facts."""
        return Model(self._static, lambda relation: self.all_types.rows(relation))

    def types_for(self, names: Iterable[str], whole: bool) -> Model:
        """The static model for these types, given in file order. With `whole`, for all types."""
        found: dict[str, Manifest] = {}
        unknown = False
        for name in names:
            try:
                manifest = self.catalog.find(name)
            except ManifestError:
                if not unknown:  # Spade stops at an unknown type before it opens a later manifest.
                    raise
                continue
            if manifest is None:
                unknown = True
            else:
                found[name] = manifest
        alone = self.one_file and not whole
        return self.types_model(found, self.catalog.given) if alone else self.all_types

    def model(self, read: Reader, types: Model | None) -> Model:
        def read_input(relation: str) -> Rows | None:
            if relation == interface.EXACT_FAULT and types is not None:
                return self._exact_faults(read, types)
            return read(relation)

        return Model(self._dynamic, read_input, types)

    def tune(self, model: Model, blocks: int, types: int) -> None:
        """Choose the shortcuts that pay for this many blocks and types. None changes a row."""
        model.small = blocks <= _BLOCKS_OF_A_SMALL_MODEL
        # The quotient may wire every type to every other, and must be much smaller than the model.
        enough = max(_BLOCKS_WORTH_A_QUOTIENT, 5 * types * types)
        if blocks >= enough and self.options.engine != "pydatalog":
            from spade_logic.datalog.engines.quotient import Quotient

            model.upper_bound = Quotient(self.book.quotient, model).rows_if_quick

    def _exact_faults(self, read: Reader, types: Model) -> Rows:
        """Evaluates the rules again, without the inputs that carry facts over to a new version."""
        carried = {name for name, _ in types.rows(interface.CARRIED)}
        if not carried or carried.isdisjoint(name for _, name in read(interface.HAS_TYPE) or ()):
            return ()
        return Model(self._dynamic, read, self.exact_types(types)).rows(interface.FAULT)

    def exact_types(self, types: Model) -> Model:
        """The same block types, with no fact carried over from another version."""
        if interface.EXACT_FAULT not in types.notes:
            left_out = dict.fromkeys((interface.DIGEST_AT, interface.PORT_DIGEST), ())
            types.notes[interface.EXACT_FAULT] = Model(types.solvers, left_out.get, types)
        exact: Model = types.notes[interface.EXACT_FAULT]
        return exact

    def with_selection(self, model: Model) -> Model:
        """The model as select and ignore change it: a rule that is left out hides no finding."""
        if len(self.rules) == len(self.book.rules):
            return model
        selective = self.book.selective & model.solvers.keys()
        solvers = {name: model.solvers[name] for name in selective}
        return Model(solvers, self._ignored.get, model, model.limits)


def _at_level(rule: Rule, level: str) -> Rule:
    return rule._replace(level=level, forms=[form._replace(level="") for form in rule.forms])


class Workspace:
    """Gives each folder the project of its nearest settings file, under the caller's options.

    Settings files that say the same share one project, and all share the files that they name.
    """

    def __init__(
        self,
        options: Options,
        catalog: Catalog | None = None,
        for_queries: bool = False,
        one_file: bool = False,
    ) -> None:
        self._one_file = one_file
        self.options = options
        self._catalog = catalog
        self._for_queries = for_queries
        self._by_folder: dict[str, Project] = {}
        self._by_settings: dict[tuple[str | None, str], Project] = {}
        self._by_options: dict[Options, Project] = {}
        self._books: dict[tuple[str, ...], Rulebook] = {}
        self._library = Library()

    def project_of(self, path: str) -> Project:
        return self.project_in(folder_of(path))

    def project_in(self, folder: str) -> Project:
        if folder not in self._by_folder:
            found = find_settings(folder), find_own_blocks(folder)
            if found not in self._by_settings:
                self._by_settings[found] = self._open(*found)
            self._by_folder[folder] = self._by_settings[found]
        return self._by_folder[folder]

    def _open(self, settings_path: str | None, own_blocks: str) -> Project:
        settings = read_settings(settings_path) if settings_path else Options()
        options = self.options.over(settings)._replace(own_blocks=own_blocks)
        if settings_path:
            _check_names(settings, nearby(settings_path), self._book(options))
        return self.project_with(options)

    def project_with(self, options: Options) -> Project:
        real = options._replace(blocks=_real(options.blocks), rules=_real(options.rules))
        if real not in self._by_options:
            book = self._book(options)
            project = Project(options, book, self._catalog, self._library, self._one_file)
            self._by_options[real] = project
        return self._by_options[real]

    def _book(self, options: Options) -> Rulebook:
        real = _real(options.rules)
        if real not in self._books:
            self._books[real] = open_rulebook(options.rules, undeclared=self._for_queries)
        return self._books[real]


def _real(paths: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(map(os.path.realpath, paths))


def _check_names(settings: Options, path: str, book: Rulebook) -> None:
    levels = dict(settings.levels)
    for name in *settings.select, *settings.ignore, *levels:
        try:
            rules = [book.rules[each] for each in book.named([name])]
            if levels.get(name) == "warning" and any("spade" in rule.groups for rule in rules):
                raise UsageError(f"{name} fails in Spade, so it cannot be a warning; ignore it")
        except UsageError as error:
            raise UsageError(error.reason, place_of_word(Source.read(path), name)) from None
