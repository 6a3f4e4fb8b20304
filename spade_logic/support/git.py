"""Asking Git about a repository."""

import os

from spade_logic.support.errors import UsageError

# Git sets these for a hook. They describe the repository of the current folder, and no other.
_LOCATIONS = ("GIT_DIR", "GIT_WORK_TREE")
_PARTS = ("GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")


def repository_root(folder: str) -> str | None:
    """The top of the working tree that holds a folder. Finding it does not start Git."""
    return _top(folder, _named_work_tree())


def _top(folder: str, named: str | None) -> str | None:
    folder = os.path.abspath(folder)
    while folder != named and not os.path.lexists(os.path.join(folder, ".git")):
        folder, name = os.path.split(folder)
        if not name:
            return None
    return folder


def _named_work_tree() -> str | None:
    """The tree that goes with GIT_DIR: GIT_WORK_TREE, or this folder if no .git is above it."""
    if not os.environ.get("GIT_DIR"):
        return None
    named = os.environ.get("GIT_WORK_TREE")
    return os.path.realpath(named or os.curdir) if named or not _top(os.curdir, None) else None


def _environment(folder: str) -> dict[str, str]:
    """The environment in which Git finds the repository that holds `folder`.

    With GIT_DIR alone, Git would take whichever folder it runs in for the top of the tree.
    """
    root = repository_root(os.path.realpath(folder))
    environment = dict(os.environ)
    if root and root == _named_work_tree():
        return environment | {
            "GIT_DIR": os.path.abspath(environment["GIT_DIR"]),
            "GIT_WORK_TREE": root,
        }
    if root:
        for name in _LOCATIONS if root == repository_root(os.curdir) else (*_LOCATIONS, *_PARTS):
            environment.pop(name, None)
    return environment


def git(*arguments: str, folder: str = os.curdir, given: bytes = b"") -> bytes:
    """The output of a Git command, run in the repository that holds `folder`."""
    import subprocess

    # A folder's own settings could name a file monitor, which Git would run.
    command = ["git", "-c", "core.fsmonitor=", "--literal-pathspecs", *arguments]
    try:
        done = subprocess.run(
            command, cwd=folder, env=_environment(folder), input=given, capture_output=True
        )
    except OSError as error:
        raise UsageError(f"cannot run git: {error.strerror}") from None
    if done.returncode:
        cause = os.fsdecode(done.stderr).partition("\n")[0].removeprefix("fatal: ")
        raise UsageError(f"git {arguments[0]} failed" + f": {cause}" * bool(cause))
    return done.stdout


def git_lines(command: str, *arguments: str, folder: str = os.curdir) -> list[str]:
    """The records of a command that takes -z, so that no file name is quoted."""
    return os.fsdecode(git(command, "-z", *arguments, folder=folder)).split("\0")[:-1]


def stored_file(path: str, version: str = ":0") -> bytes | None:
    """A file as it is staged, or in another version such as "HEAD". None if Git has none."""
    folder, name = os.path.split(os.path.realpath(path))
    try:
        return git("cat-file", "blob", f"{version}:./{name}", folder=folder)
    except UsageError:
        return None
