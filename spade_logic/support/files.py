"""Writing a file so that a crash or a rival process leaves either the old or the new one."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress


@contextmanager
def exclusively(path: str) -> Iterator[None]:
    """Keep other spade-logic processes from rewriting `path` meanwhile."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    # Locking the folder leaves no lock file behind, and works before the file exists.
    folder = os.open(os.path.dirname(os.path.realpath(path)), os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        yield
    finally:
        os.close(folder)


@contextmanager
def replacing(path: str) -> Iterator[str]:
    """Yield an empty draft that replaces `path` on success. Call it inside `exclusively`."""
    target = os.path.realpath(path)
    folder, name = os.path.split(target)
    # One name per target, so that the next write clears away what a killed one left.
    draft = os.path.join(folder, f".{name[-200:]}.spade-logic-draft")
    before = os.stat(target) if os.path.exists(target) else None
    if before and not stat.S_ISREG(before.st_mode):
        raise OSError(0, "not a regular file", path)
    with suppress(FileNotFoundError):
        os.unlink(draft)
    descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if before else 0o666)
    try:
        try:
            yield draft
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
        if before:
            if sys.platform != "win32":
                with suppress(PermissionError):
                    os.chown(draft, before.st_uid, before.st_gid)
            os.chmod(draft, stat.S_IMODE(before.st_mode))
        os.replace(draft, target)
    except BaseException:
        with suppress(OSError):
            os.unlink(draft)
        raise


def write_whole(path: str, content: bytes) -> None:
    """Replace `path` with `content`, keeping its mode. Call it inside `exclusively`."""
    with replacing(path) as draft, open(draft, "wb") as stream:
        stream.write(content)
