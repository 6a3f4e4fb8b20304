"""Asking Git about a repository."""

import os

from spade_logic.support.errors import UsageError


def repository_root(folder: str) -> str | None:
    """Found without running Git, which need not be installed."""
    folder = os.path.abspath(folder)
    while not os.path.lexists(os.path.join(folder, ".git")):
        folder, name = os.path.split(folder)
        if not name:
            return None
    return folder


def git(*arguments: str, folder: str = os.curdir, given: bytes = b"") -> bytes:
    import subprocess

    # A folder's own settings could name a file monitor, which Git would run.
    command = ["git", "-c", "core.fsmonitor=", "--literal-pathspecs", *arguments]
    try:
        done = subprocess.run(command, cwd=folder, input=given, capture_output=True, check=False)
    except OSError as error:
        raise UsageError(f"cannot run git: {error.strerror}") from None
    if done.returncode:
        cause = os.fsdecode(done.stderr).partition("\n")[0].removeprefix("fatal: ")
        raise UsageError(f"git {arguments[0]} failed: {cause}")
    return done.stdout


def git_lines(command: str, *arguments: str, folder: str = os.curdir) -> list[str]:
    """The records of a command that takes -z, so that no file name is quoted."""
    return os.fsdecode(git(command, "-z", *arguments, folder=folder)).split("\0")[:-1]
