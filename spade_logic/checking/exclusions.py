"""What Git and the setting `exclude` keep out of a folder walk."""

import os
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from spade_logic.checking.settings import FILE_NAME, find_settings, read_exclude
from spade_logic.support.errors import UsageError
from spade_logic.support.git import git, git_lines, repository_root


class _Pattern(NamedTuple):
    """One line of a .gitignore file, or one item of `exclude`."""

    base: str
    """The folder that it is relative to, with a separator at the end."""
    regex: re.Pattern[str]
    excludes: bool
    folders_only: bool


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
    """The exclusions where a walk starts.

    If Git cannot be asked, each .gitignore counts from the repository's top, or else from the
    folder of the settings, down.
    """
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
    """What Git ignores below a folder. None outside a repository, or if the folder is ignored."""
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
        if "./" in paths:  # Everything in the folder is ignored, so list its files one by one.
            paths = git_lines(*listing, folder=folder)
        return frozenset(os.path.normpath(os.path.join(folder, path)) for path in paths)
    return None


def exclude_test() -> Callable[[str], bool]:
    """A test of whether `exclude` names an absolute path, or a folder above it, with no walk."""
    settings_of, patterns_of = cache(find_settings), cache(_excluded_by)

    @cache
    def is_excluded(path: str, is_folder: bool = False) -> bool:
        parent = os.path.dirname(path)
        settings = settings_of(parent) if parent != path else None
        if settings is None:
            return False
        return is_excluded(parent, True) or _match(patterns_of(settings), path, is_folder)

    return is_excluded


def _match(patterns: tuple[_Pattern, ...], path: str, is_folder: bool) -> bool:
    """Whether the patterns leave the path out. The last one that matches it decides."""
    for each in reversed(patterns):
        found = each.regex.search(path.removeprefix(each.base).replace(os.sep, "/"))
        # pathspec sets a group if only a folder above the path matches. That was tested before.
        if found and found.lastgroup is None and (is_folder or not each.folders_only):
            return each.excludes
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
    base = os.path.join(folder, "")
    for line in lines:
        from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

        folders_only = line.rstrip(" ").endswith("/")
        with suppress(ValueError, re.error):  # Git passes over a malformed pattern too.
            with warnings.catch_warnings(action="ignore", category=FutureWarning):
                pattern = GitIgnoreSpecPattern(line.rstrip(" ")[:-1] if folders_only else line)
            if pattern.regex and pattern.include is not None:
                yield _Pattern(base, pattern.regex, pattern.include, folders_only)
