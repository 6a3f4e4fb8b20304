"""The files of a Git revision, under the paths that they have in the working tree."""

import os
from collections.abc import Iterable, Iterator
from io import BytesIO

from spade_logic.checking.discovery import is_inside
from spade_logic.checking.recognition import YAML_SUFFIXES
from spade_logic.support.errors import UsageError
from spade_logic.support.git import git, git_lines

_LINK = "120000"


class Revision:
    def __init__(self, root: str, name: str, scratch: str) -> None:
        """`scratch` is a folder for copies. Neither the working tree nor the index is written."""
        self.root = root
        self._scratch = scratch
        try:
            verified = git("rev-parse", "--verify", "--end-of-options", name, folder=root)
            tree = f"{verified.decode().strip()}^{{tree}}"
            self._tree = git("rev-parse", "--verify", tree, folder=root).decode().strip()
        except UsageError as error:
            raise UsageError(f"no revision {name} in {root} ({error.reason})") from None
        self._objects: dict[str, str] = {}
        for record in git_lines("ls-tree", "-r", self._tree, folder=root):
            about, _, path = record.partition("\t")
            mode, _, blob = about.split()
            followed = mode == _LINK and "\n" not in path
            self._objects[self._whole(path)] = f"{self._tree}:{path}" if followed else blob
        self._changed: list[str] = []
        self.moved_from: dict[str, str] = {}
        """The old path of each file that Git sees as renamed."""
        self._read_changes()

    def _read_changes(self) -> None:
        fields = iter(git_lines("diff", "--name-status", "-M", self._tree, "--", folder=self.root))
        for status in fields:
            self._changed.append(self._whole(next(fields)))
            if status.startswith("R"):
                self._changed.append(self._whole(next(fields)))
                self.moved_from[self._changed[-1]] = self._changed[-2]
        untracked = git_lines("ls-files", "--others", "--exclude-standard", folder=self.root)
        self._changed += map(self._whole, untracked)

    def _whole(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.root, path))

    def __contains__(self, path: str) -> bool:
        return path in self._objects

    def files_at(self, path: str) -> list[str]:
        return _at(path, self._objects)

    def read(self, paths: Iterable[str]) -> dict[str, bytes]:
        """What each of these held, if it was a file or a link to one in the repository."""
        return dict(self._contents([path for path in dict.fromkeys(paths) if path in self]))

    def _contents(self, paths: list[str]) -> Iterator[tuple[str, bytes]]:
        asked = os.fsencode("".join(f"{self._objects[path]}\n" for path in paths))
        answers = BytesIO(
            git("cat-file", "--batch", "--follow-symlinks", folder=self.root, given=asked)
            if paths
            else b""
        )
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
        if not files or not _at(real, self._changed):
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
            else:  # A submodule or a linked folder, whose past this repository does not hold.
                os.symlink(file, target, target_is_directory=True)
        return copy

    def without_copies(self, message: str) -> str:
        """Name each copied file by its path in the revision."""
        return message.replace(self._scratch + os.sep, "")


def _at(path: str, files: Iterable[str]) -> list[str]:
    return [each for each in files if each == path or is_inside(each, path)]
