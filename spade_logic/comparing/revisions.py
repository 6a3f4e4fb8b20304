"""The files of a Git revision, under the paths that they have in the working tree."""

import os
from collections.abc import Iterable, Iterator
from io import BytesIO

from spade_logic.checking.discovery import is_within
from spade_logic.documents.recognition import YAML_SUFFIXES
from spade_logic.support.errors import UsageError
from spade_logic.support.git import git, git_lines, repository_root

_LINK, _SUBMODULE = "120000", "160000"


def _object(root: str, name: str) -> str:
    try:
        return git("rev-parse", "--verify", "--end-of-options", name, folder=root).decode().strip()
    except UsageError as error:
        raise UsageError(f"no revision {name} in {root} ({error.reason})") from None


def _resolved(root: str, name: str) -> str:
    """As in `git diff`, "main..." is the commit at which this branch left main."""
    start, dots, end = name.partition("...")
    if not dots:
        return _object(root, name)
    head = _object(root, "HEAD")
    if end and _object(root, end) != head:
        raise UsageError(f"the new side is always the working tree; check out {end} first")
    other = _object(root, start or "HEAD")
    try:
        return git("merge-base", other, head, folder=root).decode().strip()
    except UsageError:
        remedy = "in a shallow clone, run git fetch --unshallow"
        raise UsageError(f"{start} and HEAD have no commit in common; {remedy}") from None


class Revision:
    def __init__(self, root: str, name: str, scratch: str) -> None:
        """`scratch` is a folder for copies. Neither the working tree nor the index is written."""
        self.root = root
        self._scratch = scratch
        self._objects: dict[str, tuple[str, str]] = {}
        """For each file, its repository and what Git calls it there."""
        self._changed: list[str] = []
        self._not_fetched: list[str] = []
        """The submodules that lack the commit which the revision names."""
        self.moved_from: dict[str, str] = {}
        """The old path of each file that Git sees as renamed."""
        self._add_tree(root, _resolved(root, name))

    def _add_tree(self, root: str, commit: str) -> None:
        def whole(path: str) -> str:
            return os.path.normpath(os.path.join(root, path))

        tree = _object(root, f"{commit}^{{tree}}")
        listed = git_lines(
            "ls-files", "-t", "--cached", "--others", "--exclude-standard", folder=root
        )
        self._changed += (whole(each[2:]) for each in listed if each[0] == "?")
        # A file that a sparse checkout leaves out must not count as deleted.
        sparse = {each[2:] for each in listed if each[0] == "S"}
        for record in git_lines("ls-tree", "-r", tree, folder=root):
            about, _, path = record.partition("\t")
            mode, _, name = about.split()
            if mode == _SUBMODULE:
                self._add_submodule(whole(path), name)
            elif path not in sparse or os.path.lexists(whole(path)):
                followed = mode == _LINK and "\n" not in path
                self._objects[whole(path)] = root, f"{tree}:{path}" if followed else name
        # Unlike `git diff`, this never refreshes the index.
        options = "--name-status", "-M", "--ignore-submodules"
        fields = iter(git_lines("diff-index", *options, tree, "--", folder=root))
        for status in fields:
            self._changed.append(whole(next(fields)))
            if status.startswith("R"):
                self._changed.append(whole(next(fields)))
                self.moved_from[self._changed[-1]] = self._changed[-2]

    def _add_submodule(self, root: str, commit: str) -> None:
        try:
            if repository_root(root) == root:
                self._add_tree(root, commit)
        except UsageError:
            self._not_fetched.append(root)

    def __contains__(self, path: str) -> bool:
        return path in self._objects

    def files_at(self, path: str) -> list[str]:
        return [each for each in self._objects if is_within(each, path)]

    def read(self, paths: Iterable[str]) -> dict[str, bytes]:
        """The old bytes of each path that was a file, or a link to a file in the repository."""
        by_repository: dict[str, list[str]] = {}
        for path in dict.fromkeys(paths):
            if path in self:
                by_repository.setdefault(self._objects[path][0], []).append(path)
            for root in (each for each in self._not_fetched if is_within(path, each)):
                raise UsageError(f"the submodule {root} lacks its old commit; run git fetch there")
        return dict(each for group in by_repository.items() for each in self._contents(*group))

    def _contents(self, root: str, paths: list[str]) -> Iterator[tuple[str, bytes]]:
        asked = os.fsencode("".join(f"{self._objects[path][1]}\n" for path in paths))
        answers = BytesIO(git("cat-file", "--batch", "--follow-symlinks", folder=root, given=asked))
        for path in paths:
            *_, kind, size = answers.readline().split()
            data = answers.read(int(size) + 1)[:-1] if size.isdigit() else b""
            if kind == b"blob":
                yield path, data

    def copy_of(self, path: str) -> str:
        """Where to find a snapshot, a rule file or a folder of either as it was.

        That is the path itself if nothing there has changed, or if the revision does not have it.
        """
        real = os.path.realpath(path)
        files = self.files_at(real)
        if not files or not any(is_within(each, real) for each in self._changed):
            return path
        copy = os.path.normpath(os.path.join(self._scratch, os.path.relpath(real, self.root)))
        read = self.read(
            each for each in files if each == real or each.endswith((*YAML_SUFFIXES, ".dl"))
        )
        for file in files:
            target = copy + file.removeprefix(real)
            if os.path.lexists(target) or not (file in read or os.path.isdir(file)):
                continue
            os.makedirs(os.path.dirname(target), exist_ok=True)
            if file in read:
                with open(target, "wb") as stream:
                    stream.write(read[file])
            else:  # A link to a folder, which may lie outside this repository.
                os.symlink(file, target, target_is_directory=True)
        return copy

    def without_copies(self, message: str) -> str:
        """Name each copied file by its path in the revision."""
        return message.replace(self._scratch + os.sep, "")
