"""The facts of `--inspect`: the local files that a pipeline fetches, and their headers."""

import os
import stat
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from importlib.util import find_spec
from urllib.parse import quote, urlsplit

from spade_logic.datalog.engines.model import Reader
from spade_logic.datalog.language.values import Rows
from spade_logic.documents.pipeline import Pipeline
from spade_logic.facts import FactTable
from spade_logic.facts.headers import Header, read_header
from spade_logic.support.errors import UsageError

MOST_FILES = 1000
"""The most headers that are read for one URI."""
_READERS = ("rasterio", "pyogrio", "pyarrow", "jiter")

Sources = Mapping[str, Mapping[str, Header]]
"""For each local URI, the header of each file that it covers."""


SOURCE_FACTS = fact = FactTable[Sources]()


def inspect_sources(pipeline: Pipeline, fetching_args: Rows) -> Reader:
    """Each row of `fetching_args` is a type, its arg, and whether that names a file or a folder."""
    _require_readers()
    uris = {
        uri: what
        for position, _, name in pipeline.blocks
        for fetching, arg, what in fetching_args
        if name == fetching and isinstance(uri := pipeline.args[position].get(str(arg)), str)
    }
    paths = ((uri, _local_path(uri), what) for uri, what in uris.items())
    return fact.reader({uri: _files(path, what == "folder") for uri, path, what in paths if path})


@cache
def _require_readers() -> None:
    if not all(map(find_spec, _READERS)):
        remedy = 'run pip install ".[data]" in a clone of spade-logic'
        raise UsageError(f"--inspect needs the data extra; {remedy}")


def _files(path: str, is_pattern: bool) -> dict[str, Header]:
    try:
        files = list(filter(_is_file, _listed(path) if is_pattern else [path]))
        if len(files) > MOST_FILES:
            return {path: Header(fault=f"it covers more than {MOST_FILES:,} files")}
        # A layer may be named after its file, and the files of a collection get other names.
        unknown = ["layer"] if is_pattern else []
        return {file: _header(file, _stamp(file)).without(*unknown) for file in files}
    except OSError as error:
        return {path: Header(fault=str(error.strerror))}


def _is_file(path: str) -> bool:
    """Unlike `os.path.isfile`, it raises where a folder may not be entered."""
    try:
        return stat.S_ISREG(os.stat(path).st_mode)
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return False


def _local_path(uri: str) -> str | None:
    if uri[:7].lower() == "file://":
        # Spade escapes the path of a URL, and looks for the file under that escaped name.
        return quote(urlsplit(f"file:///{uri[7:].partition('/')[2]}").path, "/%!$&'()*+,:;=@[]^|")
    return uri if uri.startswith("/") else None


def _listed(path: str) -> list[str]:
    """The paths that a pattern covers in Spade. `*` is the only wildcard; none means a prefix."""
    folder, pattern = os.path.split(path if "*" in os.path.basename(path) else f"{path}*")
    shell = pattern.replace("[", "[[]").replace("?", "[?]")
    names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    return [os.path.join(folder, name) for name in names if fnmatchcase(name, shell)]


def _stamp(path: str) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_ctime_ns, status.st_size


@lru_cache(maxsize=10 * MOST_FILES)
def _header(path: str, _stamp: tuple[int, int]) -> Header:
    return read_header(path)


def _headers(sources: Sources) -> Iterable[tuple[str, Header]]:
    return {file: header for each in sources.values() for file, header in each.items()}.items()


@fact
def inspected(sources: Sources) -> Rows:
    return [(uri,) for uri in sources]


@fact
def local_file(sources: Sources) -> Rows:
    return [(uri, file) for uri, files in sources.items() for file in files]


@fact
def header_trait(sources: Sources) -> Rows:
    return [(file, *trait) for file, header in _headers(sources) for trait in header.traits.items()]


@fact
def header_column(sources: Sources) -> Rows:
    return [(file, *each) for file, header in _headers(sources) for each in header.columns.items()]


@fact
def header_has_all_columns(sources: Sources) -> Rows:
    return [(file,) for file, header in _headers(sources) if header.all_columns]


@fact
def header_fault(sources: Sources) -> Rows:
    return [(file, header.fault) for file, header in _headers(sources) if header.fault]
