"""Writing rewritten files back."""

import os

from spade_logic.checking.loading import WriteError
from spade_logic.documents.edits import Rewrite
from spade_logic.documents.source import Source
from spade_logic.support.errors import Place
from spade_logic.support.files import exclusively, write_in_order


def save(*rewrites: Rewrite) -> list[str]:
    """Write those that change, in this order, or none of them. Returns their paths.

    Put first the file that gains a UUID, so that a crash between two writes loses none.
    """
    paths = [each.before.path for each in rewrites]
    changed = {each.before.path: each.after.data for each in rewrites if each.changes}
    if not changed:
        return []
    try:
        with exclusively(*paths):
            for path, (before, after, _) in zip(paths, rewrites, strict=True):
                if _content(path) not in (before.data, after.data):
                    raise WriteError("not written: the file changed meanwhile", Place(path))
            write_in_order(changed)
    except OSError as error:
        path = error.filename if error.filename in paths else next(iter(changed))
        reason = f"cannot write {path}: {error.strerror}"
        if done := [each for each, data in changed.items() if _content(each) == data]:
            reason += f"; {' and '.join(done)} is written, so run the command again to finish"
        raise WriteError(reason, Place(path)) from None
    return list(changed)


def _content(path: str) -> bytes:
    return Source.read_regular(path).data if os.path.exists(path) else b""
