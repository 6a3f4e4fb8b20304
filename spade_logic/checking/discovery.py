"""Finding the pipelines that paths stand for."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple, cast

from spade_logic.checking.loading import STDIN
from spade_logic.documents import recognition
from spade_logic.documents.lockfile import SUFFIX
from spade_logic.documents.reader import Document, read_document
from spade_logic.documents.source import Source
from spade_logic.support.errors import InputError

Origin = Literal["named", "walked", "offered"]
"""How a file came to be checked. One that the user "named" is always taken for a pipeline. One that
a folder walk found, or that a tool such as pre-commit "offered", is skipped unless it looks like
one. In a walk, YAML that does not parse is reported too."""


class Candidate(NamedTuple):
    path: str
    origin: Origin
    piped: bool = False
    """Its text comes from stdin."""

    def read(self) -> Source:
        if not self.piped:
            return Source.read(self.path)
        from io import BufferedIOBase

        return Source.of_stream(self.path, cast(BufferedIOBase, sys.stdin.buffer))


class Skipped(NamedTuple):
    path: str
    reason: str = ""
    """Empty if the user need not be told, as for a manifest."""
    excluded: bool = False

    def __str__(self) -> str:
        return f"Skipped {self.path}: {self.reason}"


Entry = Candidate | Skipped


def named(path: str, origin: Origin = "named", stdin_name: str | None = None) -> Candidate:
    return Candidate(stdin_name or STDIN, origin, True) if path == "-" else Candidate(path, origin)


def discover(
    paths: Sequence[str], trust_names: bool = True, stdin_name: str | None = None
) -> list[Entry]:
    """The files at these paths, each once. Without `trust_names`, a named file may be skipped."""
    found: dict[str, Entry] = {}
    lockfiles = []
    for path in paths:
        entries: Iterable[Entry] = ()
        if path != "-" and os.path.isdir(path):
            entries = _walk(path)
        elif path.endswith(SUFFIX) and (len(paths) > 1 or not trust_names) and os.path.isfile(path):
            lockfiles.append(path)  # A shell's *.yaml includes them.
        else:
            entries = [named(path, "named" if trust_names else "offered", stdin_name)]
        for entry in entries:
            earlier = found.setdefault(os.path.abspath(entry.path), entry)
            if earlier is not entry and isinstance(entry, Candidate) and entry.origin == "named":
                found[os.path.abspath(entry.path)] = entry
    for entry in (entry for path in lockfiles for entry in _locked_by(path)):
        found.setdefault(os.path.abspath(entry.path), entry)
    return list(found.values()) if trust_names else without_excluded(found.values())


def without_excluded(entries: Iterable[Entry]) -> list[Entry]:
    from spade_logic.checking.exclusions import exclude_test

    is_excluded = exclude_test()
    return [entry for entry in entries if not is_excluded(os.path.abspath(entry.path))]


def _locked_by(lockfile: str) -> Sequence[Entry]:
    """The pipelines that are checked in place of a lockfile."""
    pipelines = [Candidate(path, "offered") for path in recognition.pipelines_of(lockfile)]
    return pipelines or [Skipped(lockfile, "a lockfile with no pipeline beside it")]


def collections_among(paths: Sequence[str], entries: Sequence[Entry]) -> list[str]:
    """The named folders that are block collections.

    A folder with manifests and other YAML, but no source code, only keeps copies of manifests.
    """
    folders = {os.path.abspath(path): path for path in paths if path != "-"}

    def has_other_yaml(folder: str) -> bool:
        return any(is_in(entry, folder) for entry in without_manifests(entries, folder))

    return [
        folder
        for folder in filter(os.path.isdir, folders.values())
        if recognition.is_collection(folder)
        and (recognition.has_code(folder) or not has_other_yaml(folder))
    ]


def without_manifests(entries: Sequence[Entry], collection: str) -> list[Entry]:
    blocks = os.path.abspath(os.path.join(collection, "blocks"))
    return [entry for entry in entries if os.path.dirname(os.path.abspath(entry.path)) != blocks]


def is_in(entry: Entry, folder: str) -> bool:
    return is_within(os.path.abspath(entry.path), os.path.abspath(folder))


def is_within(path: str, folder: str) -> bool:
    """Whether the path is the folder itself or lies below it."""
    return path == folder or path.startswith(os.path.join(folder, ""))


def in_real_folder(path: str) -> str:
    """The path as Git knows it: links to folders are resolved, and a link to a file is not."""
    folder, name = os.path.split(path)
    return os.path.join(os.path.realpath(folder), name)


def means_several(paths: Sequence[str]) -> bool:
    """Whether results must name their files. A folder counts, however few files it holds."""
    return len(paths) > 1 or any(map(os.path.isdir, paths))


def none_found(paths: Sequence[str], entries: Iterable[Entry]) -> InputError:
    some_left_out = any(isinstance(entry, Skipped) and entry.excluded for entry in entries)
    cause = ", but for what .gitignore or the setting exclude leaves out" if some_left_out else ""
    return InputError(f"no pipeline found in {', '.join(paths) or 'no path'}{cause}")


def _walk(root: str) -> Iterator[Entry]:
    from spade_logic.checking.exclusions import exclusions_in

    waiting = [(root, os.path.abspath(root), exclusions_in(os.path.abspath(root)))]
    while waiting:
        folder, absolute, exclusions = waiting.pop()
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError:
            yield Candidate(folder, "named")  # Reading it reports the cause, as a failure.
            continue
        subfolders = []
        for entry in entries:
            path = entry.name if folder == os.curdir else entry.path
            is_folder = entry.is_dir(follow_symlinks=False)
            leads_to_folder = is_folder or (entry.is_symlink() and os.path.isdir(path))
            if entry.name[0] == "." if leads_to_folder else not recognition.is_yaml(entry.name):
                continue
            if exclusions.leave_out(whole := os.path.join(absolute, entry.name), is_folder):
                yield Skipped(path, excluded=True)
            elif is_folder:
                subfolders.append((path, whole, exclusions.inside(whole)))
            elif leads_to_folder:
                yield Skipped(path, "a link to a folder")
            elif entry.is_file(follow_symlinks=False) or os.path.isfile(path):
                yield Candidate(path, "walked")
            elif os.path.exists(path) or entry.name.startswith(".#"):  # Emacs's lock on a file.
                yield Skipped(path, "not a regular file")
            else:
                yield Candidate(path, "named")  # A broken link, which reading reports.
        waiting += reversed(subfolders)


def open_candidate(candidate: Candidate, source: Source) -> Document | Skipped:
    """The document, unless it was not named and is something other than a pipeline."""
    if candidate.origin == "named":
        return read_document(source)
    try:
        document = read_document(source)
    except InputError:
        if recognition.resembles_pipeline(source) or recognition.has_lockfile(source.path):
            raise
        if candidate.origin == "offered":
            return Skipped(source.path)
        if recognition.is_template(source):
            return Skipped(source.path, "a template, it seems, that is not yet YAML")
        if recognition.is_manifest(source) and recognition.in_blocks_folder(source.path):
            return Skipped(source.path, "a manifest, it seems, that does not load")
        raise
    if recognition.is_pipeline(document.root) or recognition.has_lockfile(source.path):
        return document
    if candidate.origin == "offered" or recognition.is_manifest(source, document):
        return Skipped(source.path)
    has_blocks = isinstance(document.root, dict) and "blocks" in document.root
    why = "its blocks are not Spade's" if has_blocks else "it has no blocks"
    return Skipped(source.path, f"not a pipeline, as {why}")


def open_entry(entry: Entry) -> Document | Skipped:
    return entry if isinstance(entry, Skipped) else open_candidate(entry, entry.read())
