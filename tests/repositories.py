"""Git repositories for tests, in the current folder."""

import os
import subprocess


def environment():
    """Without the user's Git settings, or those of a hook that runs these tests."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    who = {f"GIT_{role}_{part}": "test" for role in ("AUTHOR", "COMMITTER") for part in _PARTS}
    return {**kept, **who, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


_PARTS = ("NAME", "EMAIL")


def git(*arguments, check=True):
    command = ["git", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=check, env=environment())


def commit_everything():
    """Makes the repository if there is none, and runs no hook."""
    git("init", "-q")
    git("add", "-A")
    git("commit", "-q", "--no-verify", "--allow-empty", "-m", "Save")
