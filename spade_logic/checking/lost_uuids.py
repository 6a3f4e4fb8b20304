"""Advice for a code or a file that was renamed by hand, and so is about to lose its UUIDs."""

import functools
import json
import os
import shlex
from contextlib import suppress

from spade_logic.documents.lockfile import SUFFIX, Lockfile
from spade_logic.documents.pipeline import Pipeline
from spade_logic.documents.reader import read_document
from spade_logic.documents.source import Source
from spade_logic.support.cache import recall, remember
from spade_logic.support.errors import InputError
from spade_logic.support.git import stored_file


def ways_to_keep(pipeline: Pipeline, lockfile: Lockfile, run: object) -> list[str]:
    """Commands that would restore an old UUID, given the lockfile before its new bindings.

    Calls with the same `run`, which is any object, list each folder only once.
    """
    types = _remembered_types(pipeline)
    if lockfile.source.data:
        return _after_rename(pipeline, lockfile, types)
    return _after_move(pipeline, lockfile.source.path, run)


def _after_rename(pipeline: Pipeline, lockfile: Lockfile, types: dict[str, str]) -> list[str]:
    """A code that is renamed by hand leaves one binding unused, and needs a new one.

    A block that has been replaced by one of another type does so too, and has no cache to keep.
    """
    unused = lockfile.bindings.keys() - set(pipeline.codes)
    new = {name: type_name for _, name, type_name in pipeline.blocks if name[:1] == "@"}
    new = {code: type_name for code, type_name in new.items() if code not in lockfile.bindings}
    if len(unused) != 1 or not new:
        return []
    old = unused.pop()
    old_type = types.get(old) or _committed_types(pipeline.source.path).get(old)
    alike = [code for code, type_name in new.items() if old_type in (None, type_name)]
    if not alike:
        return []
    name = alike[0] if len(alike) == 1 else "@NEW"
    command = shlex.join(["spade-logic", "rename", pipeline.source.path, old, name])
    return [f"{old} is no longer used. If you renamed it, keep its UUID and cache with: {command}"]


def _remembered_types(pipeline: Pipeline) -> dict[str, str]:
    """The type that each code last had. A lockfile does not say, so the user's cache keeps it."""
    path = os.path.realpath(pipeline.source.path)
    types: dict[str, str] = json.loads(recall(path, "block types") or "{}")
    types |= {name: type_name for _, name, type_name in pipeline.blocks}
    remember(path, "block types", json.dumps(types).encode())
    return types


def _committed_types(path: str) -> dict[str, str]:
    """The same from Git's index, for codes that were bound on another machine."""
    with suppress(InputError):
        text = stored_file(path) or b""
        return {each[1]: each[2] for each in Pipeline(read_document(Source(path, text))).blocks}
    return {}


def _after_move(pipeline: Pipeline, path: str, run: object) -> list[str]:
    """A pipeline that is renamed leaves its lockfile behind."""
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
