"""Finding the pipelines that paths stand for."""

import os
import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

from spade_logic.checking.loading import STDIN
from spade_logic.documents.lockfile import SUFFIX
from spade_logic.documents.reader import Document, read_document
from spade_logic.documents.source import Source
from spade_logic.support.errors import InputError


class Candidate(NamedTuple):
    path: str
    named: bool
    """A file that was asked for by name is a pipeline, whatever is in it."""


class Skipped(NamedTuple):
    path: str
    reason: str
    """Empty for what is always skipped, and so not worth a mention."""

    def __str__(self) -> str:
        return f"Skipped {self.path}: {self.reason}"


def discover(paths: Sequence[str], trust_names: bool = True) -> list[Candidate | Skipped]:
    """Each file once, in the order given, and a folder's files in name order."""
    found: dict[str, Candidate | Skipped] = {}
    for path in paths:
        entries: Iterator[Candidate | Skipped]
        if path != "-" and os.path.isdir(path):
            entries = _walk(path)
        elif path.endswith(SUFFIX) and (len(paths) > 1 or not trust_names):
            entries = iter([Skipped(path, "")])  # As from *.yaml.
        else:
            entries = iter([Candidate(STDIN if path == "-" else path, trust_names)])
        for entry in entries:
            found.setdefault(os.path.abspath(entry.path), entry)
    return list(found.values())


def means_several(paths: Sequence[str]) -> bool:
    """Whether results must name their files. A folder counts, however few files it holds."""
    return len(paths) > 1 or any(map(os.path.isdir, paths))


def _walk(root: str) -> Iterator[Candidate | Skipped]:
    waiting = [root]
    while waiting:
        folder = waiting.pop()
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError:
            yield Candidate(folder, named=True)  # Reading it reports the cause, as a failure.
            continue
        subfolders = []
        for entry in entries:
            path = entry.name if folder == os.curdir else entry.path
            is_yaml = entry.name.lower().endswith((".yaml", ".yml"))
            if entry.is_dir(follow_symlinks=False):
                subfolders += [] if entry.name.startswith(".") else [path]
            elif entry.is_symlink() and os.path.isdir(path):
                yield Skipped(path, "" if entry.name[0] == "." else "a link to a folder")
            elif is_yaml and not entry.name.endswith(SUFFIX):
                regular = entry.is_file(follow_symlinks=False) or os.path.isfile(path)
                yield Candidate(path, False) if regular else Skipped(path, "not a regular file")
        waiting += reversed(subfolders)


def read_source(path: str) -> Source:
    if path == STDIN:
        from io import BufferedIOBase

        return Source.of_stream(STDIN, cast(BufferedIOBase, sys.stdin.buffer))
    return Source.read(path)


def open_candidate(candidate: Candidate, source: Source) -> Document | Skipped:
    """The document, unless a walk came upon it and it is something other than a pipeline."""
    try:
        document = read_document(source)
    except InputError:
        if not candidate.named and os.path.basename(os.path.dirname(source.path)) == "blocks":
            return Skipped(source.path, "a manifest, it seems, that does not load")
        raise
    keys = document.root if isinstance(document.root, dict) else {}
    if candidate.named or "blocks" in keys or any(map(_lists_blocks, keys.values())):
        return document
    is_manifest = "id" in keys and ("inputs" in keys or "outputs" in keys)
    return Skipped(source.path, "" if is_manifest else "not a pipeline, as it has no blocks")


def _lists_blocks(value: object) -> bool:
    """A pipeline that says `steps:` is a pipeline with a fault, not another tool's file."""
    first = value[0] if isinstance(value, list) and value else None
    if not isinstance(first, dict) or "name" not in first:
        return False
    name = first.get("id")
    return isinstance(name, str) and (name[:1] == "@" or {"inputs", "args"} <= first.keys())


def open_entry(entry: Candidate | Skipped) -> Document | Skipped:
    return entry if isinstance(entry, Skipped) else open_candidate(entry, read_source(entry.path))
