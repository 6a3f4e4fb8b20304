"""Finds and checks the two versions of each pipeline, in two files or in Git."""

import gc
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from tempfile import TemporaryDirectory

from spade_logic.checking.checker import check_pipeline
from spade_logic.checking.discovery import (
    Candidate,
    Skipped,
    discover,
    in_real_folder,
    named,
    none_found,
    open_candidate,
    without_excluded,
)
from spade_logic.checking.project import Project, Workspace
from spade_logic.checking.settings import (
    FILE_NAME,
    Options,
    find_own_blocks,
    find_settings,
    nearby,
    read_settings,
    settings_of,
)
from spade_logic.checking.verdict import Verdict, unreadable
from spade_logic.comparing.comparison import FileDiff, compare
from spade_logic.comparing.revisions import Revision
from spade_logic.documents import uuids
from spade_logic.documents.lockfile import Lockfile, lockfile_path
from spade_logic.documents.recognition import is_yaml
from spade_logic.documents.source import Source
from spade_logic.support.errors import InputError, UsageError
from spade_logic.support.git import repository_root

_UUID = re.compile(uuids.CANONICAL.pattern.encode())


def compare_files(workspace: Workspace, old: str, new: str) -> list[FileDiff]:
    """Compare two files, each with its own lockfile and settings."""
    for path in filter(os.path.isdir, (old, new)):
        raise UsageError(f"{path} is a folder; name two pipelines, or use --git")
    if old == new == "-":
        raise UsageError("only one side can come from stdin")
    return [compare(_checked(workspace, named(old)), _checked(workspace, named(new)))]


def compare_with_revision(workspace: Workspace, name: str, paths: Sequence[str]) -> list[FileDiff]:
    paths = paths or [os.curdir]
    by_repository: dict[str, list[str]] = {}
    for path in paths:
        root = repository_root(os.path.realpath(path))
        if root is None or path == "-":
            raise UsageError(f"{path} is not in a Git repository")
        by_repository.setdefault(root, []).append(path)
    files: list[FileDiff] = []
    for root, inside in by_repository.items():
        with TemporaryDirectory() as scratch:
            files += _OldVersions(workspace, Revision(root, name, scratch), f"at {name}: ").diffs(
                inside
            )
    if not files:
        raise none_found(paths, ())
    return files


def _checked(workspace: Workspace, candidate: Candidate) -> Verdict | None:
    """The file's verdict, or None if it is not a pipeline."""
    try:
        opened = open_candidate(candidate, candidate.read())
        if isinstance(opened, Skipped):
            return None
        return check_pipeline(workspace.project_of(candidate.path), opened)
    except InputError as error:
        return unreadable(candidate.path, error)


class _OldVersions:
    """Pipelines as they were at a revision, with its lockfiles, settings, blocks and rules."""

    def __init__(self, workspace: Workspace, revision: Revision, label: str) -> None:
        self._workspace = workspace
        self._revision = revision
        self._label = label
        self._projects: dict[tuple[str | None, str | None, str], Project] = {}
        self._contents: dict[str, bytes] = {}

    def diffs(self, paths: Sequence[str]) -> Iterator[FileDiff]:
        present = {in_real_folder(each.path): each for each in self._present(paths)}
        was = {path: self._revision.moved_from.get(path, path) for path in present}
        deleted = sorted({*self._deleted(paths)} - {*was.values()})
        old_paths = [*was.values(), *deleted]
        self._contents = self._revision.read([*old_paths, *map(lockfile_path, old_paths)])
        was |= self._moves_by_uuid(
            [path for path in was if was[path] not in self._revision], deleted
        )
        was |= {path: path for path in sorted({*deleted} - {*was.values()})}
        for path, old_path in was.items():
            if found := self._diff(present.get(path), old_path, moved=path != old_path):
                yield found
            gc.collect(0)  # Commands disable the collector, and each model is a reference cycle.

    def _moves_by_uuid(self, added: list[str], deleted: list[str]) -> dict[str, str]:
        """The old path of each added file that has a UUID of a deleted one.

        Git sees no move that is unstaged or much edited, but Spade's cache follows the UUIDs.
        """
        owners: dict[bytes, str] = {}
        moves: dict[str, str] = {}
        for path in deleted:
            for file in path, lockfile_path(path):
                owners.update(dict.fromkeys(_UUID.findall(self._contents.get(file, b"")), path))
        for path in added if owners else ():
            for file in path, lockfile_path(path):
                with suppress(InputError):
                    found = _UUID.findall(Source.read_regular(file).data)
                    moves.update((path, owners[uuid]) for uuid in found if uuid in owners)
        return moves

    def _diff(self, present: Candidate | None, old_path: str, moved: bool) -> FileDiff | None:
        new = _checked(self._workspace, present) if present else None
        old = self._old(old_path, present.path if present and not moved else nearby(old_path), new)
        found = compare(old, new, self._label) if old or new else None
        if found and found.error:
            return found._replace(error=self._revision.without_copies(found.error))
        return found

    def _present(self, paths: Sequence[str]) -> Iterator[Candidate]:
        for path in paths:
            if not os.path.lexists(path) and not self._revision.files_at(in_real_folder(path)):
                raise UsageError(f"{path} is neither here nor {self._label.rstrip(': ')}")
        for entry in discover([path for path in paths if os.path.lexists(path)]):
            if isinstance(entry, Candidate):
                # A named snapshot or settings file is skipped, like other YAML in a folder.
                sure = entry.origin == "named" and is_yaml(entry.path)
                yield entry if sure else entry._replace(origin="offered")

    def _deleted(self, paths: Sequence[str]) -> Iterator[str]:
        gone = []
        for root in map(os.path.realpath, paths):
            for path in self._revision.files_at(root):
                in_dot_folder = f"{os.sep}." in os.path.dirname(path).removeprefix(root)
                if is_yaml(path) and not in_dot_folder and not os.path.lexists(path):
                    gone.append(Candidate(path, "offered"))
        return (entry.path for entry in without_excluded(gone))

    def _old(self, path: str, shown: str, new: Verdict | None) -> Verdict | None:
        if path not in self._contents:
            return None
        try:
            source = Source(shown, self._contents[path])
            bindings = Source(lockfile_path(shown), self._contents.get(lockfile_path(path), b""))
            if new and new.subject and new.subject.project is self._project(path):
                read = [(each.path, each.data) for each in new.subject.sources()]
                if read == [(each.path, each.data) for each in (source, bindings)]:
                    return new  # The same files under the same rules and blocks.
            opened = open_candidate(Candidate(shown, "named" if new else "offered"), source)
            if isinstance(opened, Skipped):
                return None
            return check_pipeline(self._project(path), opened, lockfile=Lockfile(bindings))
        except InputError as error:
            return unreadable(shown, error)
        except UsageError as error:
            raise UsageError(self._revision.without_copies(f"{self._label}{error}")) from None

    def _project(self, pipeline: str) -> Project:
        folder = os.path.dirname(pipeline)
        key = self._settings_path(folder), find_settings(folder), find_own_blocks(folder)
        if key not in self._projects:
            options = self._workspace.options.over(self._settings(*key[:2]))
            blocks, rules = (
                tuple(map(self._revision.copy_of, paths))
                for paths in (options.blocks, options.rules)
            )
            own_blocks = key[2] and self._revision.copy_of(key[2])
            options = options._replace(blocks=blocks, rules=rules, own_blocks=own_blocks)
            self._projects[key] = self._workspace.project_with(options)
        return self._projects[key]

    def _settings_path(self, folder: str) -> str | None:
        while os.path.join(folder, FILE_NAME) not in self._revision:
            if folder == self._revision.root:
                return find_settings(os.path.dirname(folder))
            folder = os.path.dirname(folder)
        return os.path.join(folder, FILE_NAME)

    def _settings(self, then: str | None, now: str | None) -> Options:
        if then is None:  # The revision had no settings, so it borrows today's blocks.
            return Options(blocks=read_settings(now).blocks) if now else Options()
        data = self._revision.read([then]).get(then)
        return read_settings(then) if data is None else settings_of(Source(nearby(then), data))
