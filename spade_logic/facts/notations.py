"""The facts about how a file is written, which its values do not show."""

from collections.abc import Mapping
from typing import Protocol

from spade_logic.datalog.language.values import Rows
from spade_logic.documents.lockfile import Lockfile
from spade_logic.documents.manifest import Manifest
from spade_logic.documents.pipeline import Pipeline
from spade_logic.documents.reader import Writing
from spade_logic.facts.table import FactTable


class _Files(Protocol):
    @property
    def pipeline(self) -> Pipeline: ...
    @property
    def lockfile(self) -> Lockfile: ...


class _Types(Protocol):
    @property
    def manifests(self) -> Mapping[str, Manifest]: ...


FILE_NOTATIONS = FactTable[_Files]()
MANIFEST_NOTATIONS = FactTable[_Types]()


def _writings(files: _Files) -> list[tuple[str, Writing]]:
    return [("pipeline", files.pipeline.writing), ("lockfile", files.lockfile.writing)]


@FILE_NOTATIONS
def pipeline_id(files: _Files) -> Rows:
    return [(files.pipeline.id,)] if files.pipeline.id else []


@FILE_NOTATIONS
def notation(files: _Files) -> Rows:
    return [(file, *row) for file, writing in _writings(files) for row in writing.notations]


@FILE_NOTATIONS
def aliasing(files: _Files) -> Rows:
    return [(file, *row) for file, writing in _writings(files) for row in writing.aliasing]


@MANIFEST_NOTATIONS
def manifest_notation(types: _Types) -> Rows:
    manifests = types.manifests.items()
    return [(name, *row) for name, each in manifests for row in each.writing.notations]


@MANIFEST_NOTATIONS
def manifest_aliasing(types: _Types) -> Rows:
    manifests = types.manifests.items()
    return [(name, *row) for name, each in manifests for row in each.writing.aliasing]


@MANIFEST_NOTATIONS
def manifest_line(types: _Types) -> Rows:
    return {
        (name, start, each.source.position(start)[0])
        for name, each in types.manifests.items()
        for start in [row[0] for row in each.writing.notations]
        + [row[0] for row in each.writing.aliasing]
    }
