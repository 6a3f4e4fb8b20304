"""The pipelines that a commit affects, for the pre-commit hook."""

import os
from collections.abc import Iterator, Sequence
from functools import cache

from spade_logic.catalog.folders import manifest_files
from spade_logic.checking.discovery import Candidate, Entry, is_within, without_excluded
from spade_logic.checking.settings import (
    FILE_NAME,
    Options,
    find_own_blocks,
    find_settings,
    read_settings,
)
from spade_logic.documents.lockfile import SUFFIX, Lockfile, lockfile_path
from spade_logic.documents.recognition import has_lockfile, is_yaml, pipelines_of
from spade_logic.documents.source import Source
from spade_logic.support.errors import InputError, UsageError
from spade_logic.support.git import git_lines, repository_root, stored_file


class Commit:
    def __init__(self, paths: Sequence[str]) -> None:
        """`paths` are the added and changed files, from pre-commit. Git names the deleted ones."""
        self._tracked = dict.fromkeys(map(os.path.normpath, git_lines("ls-files")))
        self._changed = [os.path.normpath(path) for path in (*paths, *_deleted())]
        self._real = {os.path.realpath(path) for path in self._changed}
        self._settings_folders = [
            os.path.dirname(os.path.abspath(path))
            for path in self._changed
            if os.path.basename(path) == FILE_NAME
        ]

    def pipelines(self, options: Options) -> list[Entry]:
        """The pipelines that changed, or whose lockfile, settings, blocks or rules did."""
        affects_project = cache(self._affects_project)

        @cache
        def affects_folder(folder: str) -> bool:
            settings = find_settings(folder)
            own_blocks = find_own_blocks(folder)
            if own_blocks and self._changes_blocks(own_blocks):
                return True
            return affects_project(settings, options) or self._lost_settings(folder, settings)

        paths = {path for path in self._changed if _may_be_pipeline(path)}
        for path in self._changed:
            paths.update(pipelines_of(path) if path.endswith(SUFFIX) else ())
        for path in self._tracked:
            if _may_be_pipeline(path) and affects_folder(os.path.dirname(path)):
                paths.add(path)
        return without_excluded(Candidate(path, "offered") for path in sorted(paths))

    def _affects_project(self, settings: str | None, options: Options) -> bool:
        if settings and os.path.realpath(settings) in self._real:
            return True
        try:
            options = options.over(read_settings(settings)) if settings else options
        except UsageError:
            return False  # The settings were broken before this commit.
        return any(map(self._changes_blocks, options.blocks)) or any(
            path.endswith(".dl") or is_within(os.path.realpath(root), path)
            for root in options.rules
            for path in self._changes_at(root)
        )

    def _changes_blocks(self, root: str) -> bool:
        changes = self._changes_at(root)
        if not changes or not os.path.isdir(root):
            return bool(changes)
        manifests = set(map(os.path.realpath, manifest_files(root)))
        return any(
            path in manifests or os.path.isdir(path) or (is_yaml(path) and not os.path.exists(path))
            for path in changes
        )

    def _changes_at(self, root: str) -> list[str]:
        """Changes to a path, to what is inside it, or to the submodule that holds it."""
        root = os.path.realpath(root)
        return [path for path in self._real if is_within(path, root) or is_within(root, path)]

    def _lost_settings(self, folder: str, settings: str | None) -> bool:
        """Whether the commit deletes a settings file that was nearer than the present one."""
        folder = os.path.abspath(folder)
        return any(
            is_within(folder, each)
            and (settings is None or is_within(each, os.path.dirname(settings)))
            for each in self._settings_folders
        )


def lockfiles_to_stage(entries: Sequence[Entry]) -> Iterator[str]:
    """A message for each lockfile that is untracked, or has bindings that are not staged."""
    paths = list(filter(os.path.isfile, {lockfile_path(entry.path): None for entry in entries}))
    top = repository_root(os.curdir) or os.curdir
    tracked, modified = (
        {
            os.path.abspath(os.path.join(top, path))
            for path in git_lines("ls-files", which, folder=top)
        }
        for which in ("--cached", "--modified")
    )
    for path in paths:
        real = os.path.realpath(path)
        if os.path.abspath(path) not in tracked and real not in tracked:
            yield f"Git does not track {path}"
        elif real in modified and not _has_staged_bindings(path):
            yield f"{path} has bindings that are not staged"


def _has_staged_bindings(path: str) -> bool:
    try:
        staged = Lockfile(Source(path, stored_file(path) or b""))
        return staged.bindings == Lockfile.read(path).bindings
    except InputError:
        return False


def _deleted() -> list[str]:
    only_deleted = "diff", "--name-only", "--relative", "--no-renames", "--diff-filter=D"
    # pre-commit sets these before a push, and for its --from-ref and --to-ref.
    start, end = (os.environ.get(f"PRE_COMMIT_{each}_REF") for each in ("FROM", "TO"))
    if not (start and end):
        return git_lines(*only_deleted, "--cached", "--")
    try:
        return git_lines(*only_deleted, "--end-of-options", f"{start}...{end}", "--")
    except UsageError:  # A shallow clone may lack the merge base. pre-commit then does the same.
        return git_lines(*only_deleted, "--end-of-options", f"{start}..{end}", "--")


def _may_be_pipeline(path: str) -> bool:
    if is_yaml(path):
        return os.path.isfile(path)
    return (
        path.endswith(".json") and has_lockfile(path) and path in pipelines_of(lockfile_path(path))
    )
