"""Writing a file so that a crash or a second process leaves either the old or the new one."""

import errno
import os
import stat
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress


@contextmanager
def exclusively(*paths: str) -> Iterator[None]:
    """Keep other spade-logic processes from rewriting these files meanwhile."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    # Locking the folder leaves no lock file behind, and works before the file exists.
    with ExitStack() as held:
        for name in sorted({os.path.dirname(os.path.realpath(path)) for path in paths}):
            folder = os.open(name, os.O_RDONLY)
            held.callback(os.close, folder)
            fcntl.flock(folder, fcntl.LOCK_EX)
        yield


@contextmanager
def replacing(path: str) -> Iterator[str]:
    """Yield an empty draft that replaces `path` on success. Call it inside `exclusively`."""
    with _drafted(path) as draft:
        yield draft
        _finish(draft, path)
        os.replace(draft, os.path.realpath(path))


@contextmanager
def _drafted(path: str) -> Iterator[str]:
    """Yield an empty draft beside `path`, with the same owners. It is deleted unless renamed."""
    target = os.path.realpath(path)
    folder, name = os.path.split(target)
    # One name per target, so that the next write clears away what a killed one left.
    draft = os.path.join(folder, f".{name[-200:]}.spade-logic-draft")
    before = os.stat(target) if os.path.exists(target) else None
    if before and not stat.S_ISREG(before.st_mode):
        raise OSError(errno.EINVAL, "not a regular file", path)
    # A rename ignores the file's permissions. The mode is tested too, as root may write anything.
    if before and not (before.st_mode & 0o222 and os.access(target, os.W_OK)):
        raise OSError(errno.EACCES, "the file is read-only", path)
    with suppress(FileNotFoundError):
        os.unlink(draft)
    os.close(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if before else 0o666))
    try:
        if before:
            _keep_owners(draft, before, path)
        yield draft
    finally:
        with suppress(OSError):
            os.unlink(draft)


def _finish(draft: str, path: str) -> None:
    """Put the draft's bytes on the disk, and give it the mode of the file that it will replace."""
    with open(draft, "r+b") as stream:
        os.fsync(stream.fileno())
    if os.path.exists(path):
        os.chmod(draft, stat.S_IMODE(os.stat(path).st_mode))


def _keep_owners(draft: str, before: os.stat_result, path: str) -> None:
    """Give the draft the file's owner and group or, as only root may do that, just its group."""
    if sys.platform == "win32":
        return
    for owner in before.st_uid, -1:
        with suppress(OSError):
            os.chown(draft, owner, before.st_gid)
            return
    group_matters = (before.st_mode >> 3 ^ before.st_mode) & 0o7
    if group_matters and os.stat(draft).st_gid != before.st_gid:
        raise OSError(errno.EPERM, "the file would lose its group, which you are not in", path)


def write_whole(path: str, content: bytes) -> None:
    """Replace `path`, keeping its mode and owners. Call it inside `exclusively`."""
    write_in_order({path: content})


def write_in_order(contents: Mapping[str, bytes]) -> None:
    """Replace these files one after the other, and none until all their drafts are on the disk.

    An OSError has the path of the file that it is about.
    """
    with ExitStack() as held:
        try:
            drafts = {}
            for path, content in contents.items():
                drafts[path] = held.enter_context(_drafted(path))
                with open(drafts[path], "wb") as stream:
                    stream.write(content)
                _finish(drafts[path], path)
            for path, draft in drafts.items():
                os.replace(draft, os.path.realpath(path))
        except OSError as error:
            raise OSError(error.errno, error.strerror, path) from None
