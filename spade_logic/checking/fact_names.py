"""Finds the facts in a user's rule files that name no known block type, port, form or other word.

Such a fact never applies, and nothing else would show it.
"""

from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache

from spade_logic.catalog.catalog import ManifestError, open_catalog
from spade_logic.checking.findings import UNKNOWN_NAME, Finding
from spade_logic.checking.project import Project
from spade_logic.rulebook import interface
from spade_logic.rulebook.definitions import Relation
from spade_logic.support.nearest import did_you_mean
from spade_logic.support.text import quote

_TYPE_COLUMNS = ("Type", "Edition", "Model")
_PORT_COLUMNS = ("Port", "Input", "Output")
_NOUNS = {"Form": "form", "Trait": "trait"}
_MOST_LISTED = 12


@lru_cache(maxsize=8)
def misnamed_facts(project: Project) -> list[Finding]:
    names = _Names(project)
    return [
        Finding(UNKNOWN_NAME, "warning", message, message, place)
        for table, row, place in project.book.users_facts
        if table.name != interface.BLOCK_SIGNATURE  # That table declares editions.
        for fault in names.faults(table, [str(value) for value in row])
        for message in [f"in this fact for {table.name}, {fault}"]
    ]


class _Names:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._tables = project.types_model({})

    def faults(self, table: Relation, row: list[str]) -> Iterator[str]:
        """A message for each unknown name. An arg or port is sought in the last type before it."""
        owner = ""
        for (column, kind), name in zip(table.columns.items(), row, strict=True):
            if column in _TYPE_COLUMNS:
                owner = name
                if not self._is_type(name, column):
                    known = [*self._project.catalog.names, *self._types(column)]
                    yield f"no block type is called {quote(name)}{did_you_mean(name, known)}"
            elif kind == "arg" or column in _PORT_COLUMNS:
                ports = self._ports(owner, column)
                if ports is not None and name not in ports:
                    noun = column.lower() if column in _PORT_COLUMNS else "arg"
                    yield f"{owner} has no {noun} {quote(name)}{self._advice(name, ports)}"
            elif words := [str(w) for _, w in self._tables.matching(interface.WORD, {0: column})]:
                for word in (each for each in name.split(", ") if each not in words):
                    noun = _NOUNS.get(column, "word")
                    yield f"{quote(word)} is no known {noun}{self._advice(word, words)}"

    def _is_type(self, name: str, column: str) -> bool:
        installed = name in self._project.catalog.names
        return installed or name in self._types(column) or name in self._example_types

    @cached_property
    def _example_types(self) -> set[str]:
        """The types that exist only for the examples of rules. Facts may name them too."""
        paths = self._project.book.example_blocks
        return set(open_catalog(paths).names if paths else ())

    def _types(self, column: str) -> set[str]:
        """The type names that are known without being installed: editions and models.

        An edition is one version of a type, such as gdal.slope@0.1.0. A model is a name whose
        facts some arg_like or block_like copies.
        """
        signed = {str(edition) for edition, _ in self._tables.rows(interface.BLOCK_SIGNATURE)}
        named = self._named["Edition" if column == "Model" else "Model"]
        return signed | {edition.partition("@")[0] for edition in signed} | named

    @cached_property
    def _named(self) -> dict[str, set[str]]:
        """The values in the Edition and the Model columns of all open tables."""
        named: dict[str, set[str]] = {"Edition": set(), "Model": set()}
        for table in (
            each for each in self._project.book.relations.values() if each.role == "open"
        ):
            for at, column in enumerate(table.columns):
                if column in named:
                    named[column].update(str(row[at]) for row in self._tables.rows(table.name))
        return named

    def _ports(self, owner: str, column: str) -> list[str] | None:
        """The names that the column allows. None if the owner's manifest is not installed."""
        name, _, version = owner.partition("@")
        with suppress(ManifestError):
            manifest = self._project.catalog.find(name)
            if manifest and version in ("", manifest.version):
                sides = {"Output": manifest.outputs, "Port": manifest.inputs + manifest.outputs}
                return [port.name for port in sides.get(column, manifest.inputs)]
        return None

    def _advice(self, name: str, known: Collection[str]) -> str:
        for _, meant in self._tables.matching(interface.SYNONYM, {0: name.lower()}):
            if meant in known:
                return f"; did you mean {meant}?"
        listed = ", ".join(sorted(known)[:_MOST_LISTED]) + ", ..." * (len(known) > _MOST_LISTED)
        return did_you_mean(name, known) or (listed and f"; there are {listed}")
