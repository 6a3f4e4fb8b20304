"""Advice for a code or a file that was renamed by hand, and so is about to lose its UUIDs."""

import functools
import os
import shlex
from contextlib import suppress

from spade_logic.documents.lockfile import SUFFIX, Lockfile
from spade_logic.documents.pipeline import Pipeline
from spade_logic.documents.reader import read_document
from spade_logic.documents.source import Source
from spade_logic.support.errors import InputError
from spade_logic.support.git import repository_root, stored_file


def ways_to_keep(pipeline: Pipeline, lockfile: Lockfile, run: object) -> list[str]:
    """Commands that would restore an old UUID, given the lockfile before its new bindings.

    `run` is a cache key: calls that pass the same object list each folder only once.
    """
    if lockfile.source.data:
        return _after_rename(pipeline, lockfile)
    return _after_move(pipeline, lockfile.source.path, run)


def _after_rename(pipeline: Pipeline, lockfile: Lockfile) -> list[str]:
    """Advice if one binding is unused and some code has none, as after a rename by hand.

    Replacing a block by one of another type looks the same, but leaves no cache to keep.
    """
    unused = lockfile.bindings.keys() - set(pipeline.codes)
    new = {name: type_name for _, name, type_name in pipeline.blocks if name[:1] == "@"}
    new = {code: type_name for code, type_name in new.items() if code not in lockfile.bindings}
    if len(unused) != 1 or not new:
        return []
    old = unused.pop()
    old_type = _type_in_git(pipeline.source.path, old)
    alike = [code for code, type_name in new.items() if old_type in (None, type_name)]
    if not alike:
        return []
    name = alike[0] if len(alike) == 1 else "@NEW"
    command = shlex.join(["spade-logic", "rename", pipeline.source.path, old, name])
    condition = "you renamed it" if old_type else "you only renamed it, and its type is the same"
    return [f"{old} is no longer used. If {condition}, keep its UUID and cache with: {command}"]


def _type_in_git(path: str, code: str) -> str | None:
    """A code's type in the staged or else the committed file. A lockfile does not record it."""
    for version in (":0", "HEAD") if repository_root(os.path.realpath(path)) else ():
        with suppress(InputError):
            document = read_document(Source(path, stored_file(path, version) or b""))
            for _, name, type_name in Pipeline(document).blocks:
                if name == code:
                    return type_name
    return None


def _after_move(pipeline: Pipeline, path: str, run: object) -> list[str]:
    """Advice if a lockfile with no pipeline has these codes, as after a file was renamed."""
    shared = {
        other: len(codes.intersection(pipeline.codes))
        for other, codes in _left_behind(os.path.dirname(path), run).items()
    }
    if not any(shared.values()):
        return []
    old = max(shared, key=shared.__getitem__)
    command = shlex.join(["mv", old, path])
    return [f"{old} has no pipeline. If you renamed that, keep its UUIDs and cache with: {command}"]


@functools.lru_cache(maxsize=4)
def _left_behind(folder: str, run: object) -> dict[str, set[str]]:
    """The lockfiles here that have no pipeline, with their codes."""
    found = {}
    names = sorted(os.listdir(folder or os.curdir))
    stems = {os.path.splitext(name)[0] for name in names}
    for name in names:
        if name.endswith(SUFFIX) and name.removesuffix(SUFFIX) not in stems:
            with suppress(InputError):
                path = os.path.join(folder, name)
                found[path] = set(Lockfile.read(path).bindings)
    return found
