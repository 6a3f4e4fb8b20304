"""What Git and the setting `exclude` keep out of a folder walk."""

import os
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from spade_logic.checking.settings import FILE_NAME, find_settings, read_exclude
from spade_logic.support.errors import UsageError
from spade_logic.support.git import git, git_lines, repository_root

if TYPE_CHECKING:
    from pathspec import RegexPattern


class _Pattern(NamedTuple):
    base: str
    """The folder that it is relative to, with a separator at the end."""
    pattern: "RegexPattern"
    folders_only: bool

    def names(self, path: str, is_folder: bool) -> bool:
        if self.folders_only and not is_folder:
            return False
        found = self.pattern.match_file(path.removeprefix(self.base).replace(os.sep, "/"))
        # pathspec sets a group if only a folder above the path matches. That was tested before.
        return found is not None and found.match.lastgroup is None


class Exclusions(NamedTuple):
    """What a walk leaves out in one folder. Paths are absolute."""

    by_git: frozenset[str] | None
    """The files and folders that Git ignores. None where Git cannot be asked."""
    gitignore: tuple[_Pattern, ...]
    """The patterns of the .gitignore files, which then stand in for Git."""
    excluded: tuple[_Pattern, ...]

    def inside(self, folder: str) -> "Exclusions":
        """The exclusions of a subfolder, with its own .gitignore and settings applied."""
        if os.path.lexists(os.path.join(folder, ".git")):
            return exclusions_in(folder)
        by_git, gitignore, excluded = self
        if by_git is None:
            gitignore += _gitignore(folder)
        if os.path.lexists(settings := os.path.join(folder, FILE_NAME)):
            excluded = _excluded_by(settings)
        return Exclusions(by_git, gitignore, excluded)

    def leave_out(self, path: str, is_folder: bool) -> bool:
        lists = self.gitignore, self.excluded
        return path in (self.by_git or ()) or any(_match(e, path, is_folder) for e in lists)


def exclusions_in(folder: str) -> Exclusions:
    """Without Git, the .gitignore files count from the repository's top or else the settings."""
    settings = find_settings(folder)
    excluded = _excluded_by(settings) if settings else ()
    if (by_git := _ignored_by_git(folder)) is not None:
        return Exclusions(by_git, (), excluded)
    top = repository_root(folder) or (os.path.dirname(settings) if settings else folder)
    folders = [folder]
    while folders[0] != top:
        folders.insert(0, os.path.dirname(folders[0]))
    return Exclusions(None, sum(map(_gitignore, folders), ()), excluded)


def _ignored_by_git(folder: str) -> frozenset[str] | None:
    """None outside a repository, and for an ignored folder, which its user wants checked."""
    real = os.path.realpath(folder)
    top = repository_root(real)
    if top is None:
        return None
    with suppress(UsageError):  # check-ignore fails for what is not ignored.
        if real != top:
            git("--no-literal-pathspecs", "check-ignore", "-q", "--no-index", ".", folder=folder)
            return None
    with suppress(UsageError):
        listing = "ls-files", "--others", "--ignored", "--exclude-standard"
        paths = git_lines(*listing, "--directory", folder=folder)
        if "./" in paths:  # All that it holds is ignored.
            paths = git_lines(*listing, folder=folder)
        return frozenset(os.path.normpath(os.path.join(folder, path)) for path in paths)
    return None


class Excluded:
    """Tests whether `exclude` names a file, or a folder above it, without walking any folder."""

    def __init__(self) -> None:
        self._by_folder: dict[str, tuple[_Pattern, ...] | None] = {}

    def __contains__(self, path: str) -> bool:
        path = os.path.abspath(path)
        patterns = self._patterns_in(os.path.dirname(path))
        return patterns is None or _match(patterns, path, is_folder=False)

    def _patterns_in(self, folder: str) -> tuple[_Pattern, ...] | None:
        """None if the folder is itself excluded."""
        if folder not in self._by_folder:
            parent = os.path.dirname(folder)
            patterns = self._patterns_in(parent) if parent != folder else ()
            if patterns is None or _match(patterns, folder, is_folder=True):
                patterns = None
            elif os.path.lexists(settings := os.path.join(folder, FILE_NAME)):
                patterns = _excluded_by(settings)
            self._by_folder[folder] = patterns
        return self._by_folder[folder]


def _match(patterns: tuple[_Pattern, ...], path: str, is_folder: bool) -> bool:
    """The last pattern that names the path decides."""
    for each in reversed(patterns):
        if each.names(path, is_folder):
            return bool(each.pattern.include)
    return False


def _gitignore(folder: str) -> tuple[_Pattern, ...]:
    path = os.path.join(folder, ".gitignore")
    if os.path.isfile(path):
        with suppress(OSError), open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
            return tuple(_patterns(folder, file.read().split("\n")))
    return ()


def _excluded_by(settings: str) -> tuple[_Pattern, ...]:
    return tuple(_patterns(os.path.dirname(settings), read_exclude(settings)))


def _patterns(folder: str, lines: Iterable[str]) -> Iterator[_Pattern]:
    for line in lines:
        from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

        folders_only = line.rstrip(" ").endswith("/")
        with suppress(ValueError, re.error):  # Git passes over a malformed pattern too.
            with warnings.catch_warnings(action="ignore", category=FutureWarning):
                pattern = GitIgnoreSpecPattern(line.rstrip(" ")[:-1] if folders_only else line)
            if pattern.include is not None:
                yield _Pattern(os.path.join(folder, ""), pattern, folders_only)
